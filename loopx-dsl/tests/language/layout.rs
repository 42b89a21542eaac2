//! The formatter.

use fastrand::Rng;
use loopx_dsl::model::FileId;

use crate::random::pick;
use crate::{codes, source};

pub const SAMPLE: &str = include_str!("sample.loopx");

fn format(text: &str) -> String {
    loopx_dsl::format(FileId(0), &source(text)).unwrap_or_else(|errors| panic!("{text}\n{errors:?}"))
}

#[test]
fn the_sample_is_sound_and_already_laid_out() {
    assert_eq!(codes(SAMPLE), [""; 0]);
    assert_eq!(format(SAMPLE), SAMPLE);
}

#[test]
fn a_cramped_file_is_opened_up() {
    assert_eq!(
        format("\n\nenum E{x,y,}facts F{\n\n\te:E\n\n\n,b:bool}\n\n\n\ndecide d(F)->E{r:e==x=>y}  // Why.  "),
        "enum E { x, y }\nfacts F {\n  e: E,\n  b: bool,\n}\n\ndecide d(F) -> E {\n  r: e == x => y,\n} // Why.\n"
    );
    assert_eq!((format(" \n"), format("\n// Only this.")), (String::new(), "// Only this.\n".to_owned()));
}

#[test]
fn a_bom_and_crlf_are_kept() {
    let saved = format!("\u{feff}{}const two = \"a\r\n  b\"\r\n", SAMPLE.replace('\n', "\r\n"));
    assert_eq!(format(&saved), saved);
}

#[test]
fn any_spacing_and_comments_settle_after_one_pass() {
    let plain: String = SAMPLE.lines().flat_map(|line| [line.split("//").next().unwrap_or_default(), "\n"]).collect();
    for seed in 0..300 {
        let (rng, mut text, mut comments, mut in_text) = (&mut Rng::with_seed(seed), String::new(), Vec::new(), false);
        let rarity = rng.usize(2..60);
        for character in plain.chars() {
            in_text ^= character == '"' && !text.ends_with('\\');
            let is_boundary = !in_text && " \n,()[]{}:?".contains(character) && !text.ends_with(['\\', '"']);
            if is_boundary && rng.usize(..rarity) == 0 {
                comments.push(format!("{} note {}", pick(rng, &["//", "///"]), comments.len()));
                let (before, after) = (pick(rng, &[" ", "\n", "\n\n\n"]), pick(rng, &["\n", "\n\n", "  \n\t"]));
                text += &format!("{before}{}{after}", comments[comments.len() - 1]);
            }
            match character {
                ' ' | '\n' if is_boundary => text += pick(rng, &[" ", " ", " ", " ", "\t ", "\n", "\n\n"]),
                _ => text.push(character),
            }
        }
        let once = format(&text);
        assert_eq!(format(&once), once, "seed {seed}");
        assert_eq!(once.lines().filter_map(|line| Some(&line[line.find("//")?..])).collect::<Vec<_>>(), comments);
        assert!(once.lines().all(|line| line == line.trim_end()), "seed {seed}\n{once}");
        assert_eq!(codes(&once), [""; 0]);
    }
}
