//! Enums from YAML catalogues, and texts from files.

use loopx_dsl::model::Value;

use crate::Project;

const SPEC: &str = r#"enum Size { small, very_large as "very-large" }
enum Editor(size: Size, modal: bool, greeting: text, waits: [duration] = []) from "editors.yaml"
const prompt = file "texts/hello.md"
facts Choice { editor: Editor }
prove "only one is modal" (Choice): editor.modal implies editor == big_one
"#;

const EDITORS: &str = "\
big-one:
  doc: The big one.
  aliases: [big]
  size: very-large
  modal: true
  greeting: {file: texts/hello.md}
  waits: [5s, 1m]
plain: {size: small, modal: false, greeting: Hi}
";

const HELLO: &str = "Hello,\n\"you\"\n";

fn project(editors: &str) -> Project {
    Project::with(&[("a.loopx", SPEC), ("editors.yaml", editors), ("texts/hello.md", HELLO)])
}

fn saved_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

/// Each diagnostic as `file:line code message`.
fn faults(project: &Project) -> Vec<String> {
    let report = project.run("check --format json").json();
    let line = |it: &serde_json::Value| {
        let [file, code, message] = ["file", "code", "message"].map(|key| it[key].as_str().unwrap());
        format!("{}:{} {code} {message}", file.trim_start_matches("spec/"), it["line"])
    };
    report["diagnostics"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn entries_become_variants_however_the_files_were_saved() {
    for saved in [str::to_owned, saved_on_windows] {
        let project = project(&saved(EDITORS));
        project.write("texts/hello.md", &saved(HELLO));
        assert_eq!(faults(&project), [""; 0]);
        let spec = loopx_dsl::compile(loopxc::sources::read(&project.path("")).unwrap()).spec.unwrap();
        let big = &spec.enums[1].variants[0];
        assert_eq!(
            [&big.name.text, &big.wire, &big.aliases[0], &big.name.doc],
            ["big_one", "big-one", "big", "The big one."]
        );
        let cells: Vec<_> = big.values.iter().map(|value| spec.value_text(value)).collect();
        assert_eq!(cells, ["very_large", "true", "file \"texts/hello.md\"", "[5s, 1m]"]);
        assert_eq!([&big.values[2], &spec.consts[0].value], [&Value::Text(HELLO.into()); 2]);
        assert_eq!(spec.place(spec.enums[1].variants[1].name.span), ("editors.yaml", 8));
    }
}

#[test]
fn each_fault_is_reported_once_at_its_line() {
    let cases = [
        ("  modal: true\n", "", "editors.yaml:1 type-mismatch `big-one` has no `modal`"),
        ("modal: true", "modle: true", "editors.yaml:5 unknown-name `modle` is not a column"),
        ("modal: true", "modal: 3", "editors.yaml:5 type-mismatch expected `bool`, found `3`"),
        ("very-large", "very-larg", "editors.yaml:4 unknown-name `very-larg` is not a variant of `Size`\ndid you mean"),
        ("hello.md", "helo.md", "editors.yaml:6 unknown-name `texts/helo.md` is not a file of the spec\ndid you mean"),
        ("texts/hello.md", "../a.md", "editors.yaml:6 unknown-name `../a.md` is not a file of the spec"),
        ("greeting: Hi", "greeting: 7", "editors.yaml:8 type-mismatch expected text"),
        ("[5s, 1m]", "[5s, soon]", "editors.yaml:7 type-mismatch expected `duration`, found `soon`"),
        ("[big]", "[plain]", "editors.yaml:8 duplicate-name the wire name \"plain\" is used twice"),
        ("plain:", "big_one:", "editors.yaml:8 duplicate-name the variant `big_one` is declared twice"),
        ("plain:", "two words:", "editors.yaml:8 syntax an entry's name is a letter"),
        ("  size: very-large", " size: very-large", "editors.yaml:4 syntax invalid YAML"),
        (EDITORS, "", "editors.yaml:1 syntax a catalogue needs at least one entry"),
        ("modal: false", "modal: true", "a.loopx:5 proof-failed"),
    ];
    for (sound, broken, expected) in cases {
        for saved in [str::to_owned, saved_on_windows] {
            let found = faults(&project(&saved(&EDITORS.replace(sound, broken))));
            assert!(matches!(&found[..], [only] if only.starts_with(expected)), "{broken}: {found:?}");
        }
    }
}

#[test]
fn a_missing_file_is_reported_where_it_is_named() {
    let found = faults(&Project::with(&[("a.loopx", SPEC)]));
    let places: Vec<_> = found.iter().map(|fault| fault.split(" is not").next().unwrap()).collect();
    assert_eq!(places, ["a.loopx:2 unknown-name `editors.yaml`", "a.loopx:3 unknown-name `texts/hello.md`"]);
}

#[test]
fn both_forms_are_laid_out() {
    let project = project(EDITORS);
    project.write("a.loopx", &SPEC.replace(" from ", "\n   from").replace("file ", "file   "));
    assert_eq!(project.run("fmt").code, 0);
    assert_eq!(project.read("a.loopx"), SPEC);
}

#[test]
fn a_diff_names_a_changed_cell_and_a_changed_text() {
    let (old, new) = (project(EDITORS), project(&EDITORS.replace("size: small", "size: very-large")));
    new.write("texts/hello.md", "Goodbye\n");
    let shown = new.run(&format!("diff {} spec", old.path("").display())).stdout;
    assert!(shown.contains("plain.size") && shown.contains("texts/hello.md") && !shown.contains("Goodbye"), "{shown}");
}
