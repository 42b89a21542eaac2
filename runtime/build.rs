//! Stops the build if the spec declares what no code acts on, and links `loopx` for a quick start.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

const OFFERS: &str = "../generated/offers.txt";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        // The unwinder is all that `libgcc_s` is needed for, and it probes the processor as it loads.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
    // A packaged crate has no spec beside it to edit.
    if !Path::new("../spec").exists() {
        return Ok(());
    }
    println!("cargo::rerun-if-changed={OFFERS}");
    let mut sources = Vec::new();
    read_sources(Path::new("src"), &mut sources)?;
    let files: Vec<_> = sources.iter().map(|source| names_in(source)).collect();
    for offer in fs::read_to_string(OFFERS)?.lines() {
        let [what, name, clues] = offer.split('\t').collect::<Vec<_>>()[..] else { continue };
        let is_about = |names: &HashSet<&str>| clues.is_empty() || clues.split(' ').any(|clue| names.contains(clue));
        if !files.iter().any(|names| names.contains(name) && is_about(names)) {
            println!(
                "cargo::error=nothing acts on {what}: read it in the spec, read `{name}` in runtime/src, or remove it"
            );
        }
    }
    Ok(())
}

fn read_sources(folder: &Path, sources: &mut Vec<String>) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            read_sources(&path, sources)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            sources.push(fs::read_to_string(path)?);
        }
    }
    Ok(())
}

fn names_in(source: &str) -> HashSet<&str> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| line.split(|mark: char| !mark.is_ascii_alphanumeric() && mark != '_')).collect()
}
