//! `loopxc build` keeps its files fresh, and nobody else's are harmed.

use loopx_tests::{cargo, repository};

use crate::project::{Project, Run, loopxc_in};

const SPEC: &str = "enum Light { red, green }\nrecord Old { light: Light }\n";

#[test]
fn the_project_is_fresh() {
    loopxc_in(repository(), "build --check").succeeds();
}

#[test]
fn check_names_stale_files_and_build_touches_only_those() {
    let project = Project::new(SPEC);
    assert!(project.loopxc("build --check").fails(1).contains("run `cargo run -p loopxc -- build`"));
    assert!(!project.root().join("generated").exists());
    project.loopxc("build").succeeds();
    project.loopxc("build --check").succeeds();

    project.write("generated/src/mine.rs", "// my own\n");
    project.write("spec/main.loopx", &SPEC.replace("Old", "New"));
    assert!(project.loopxc("build --check").fails(1).contains("generated/src/records.rs"));
    let report = project.loopxc("build").succeeds();
    assert!(report.contains("removed generated/schemas/old.json") && !report.contains("enums.rs"), "{report}");
    assert_eq!(project.read("generated/src/mine.rs"), "// my own\n");

    project.write("generated/src/enums.rs", &project.read("generated/src/enums.rs").replace("Red", "Blue"));
    assert!(project.loopxc("build --check").fails(1).contains("generated/src/enums.rs"));
}

#[test]
fn a_reader_that_has_gone_stops_nothing() {
    let (project, (reader, writer)) = (Project::new(SPEC), std::io::pipe().unwrap());
    drop(reader);
    project.loopxc("build").stdout(writer).succeeds();
    project.loopxc("build --check").succeeds();
}

#[test]
fn a_files_name_cannot_steer_the_terminal() {
    let project = Project::new(SPEC);
    std::fs::write(project.root().join("spec/\x1b[2J.loopx"), b"\xff").unwrap();
    assert!(project.loopxc("build").fails(1).contains(r"`spec/\u{1b}[2J.loopx` is not UTF-8"));
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let project = Project::awkward();
    project.loopxc("build").succeeds();
    for path in ["spec/names.loopx", "spec/wire.loopx", "generated/src/lib.rs"] {
        project.write(path, &format!("\u{feff}{}", project.read(path).replace('\n', "\r\n")));
    }
    project.loopxc("build --check").succeeds();
}

#[test]
fn a_handwritten_file_is_never_replaced() {
    let project = Project::new(SPEC);
    project.write("generated/src/lib.rs", "// my own\n");
    assert!(project.loopxc("build").fails(1).contains("`generated/src/lib.rs` was not written by loopxc"));
    assert_eq!(project.read("generated/src/lib.rs"), "// my own\n");
    assert!(!project.root().join("generated/src/enums.rs").exists());
}

#[test]
fn output_goes_beside_the_folder_that_is_named() {
    let project = Project::new(SPEC);
    project.write("other/my rules/a.loopx", SPEC);
    project.loopxc("build").arg("other/my rules/").succeeds();
    assert!(project.read("other/generated/build.rs").contains("cargo run -p loopxc -- build 'my rules'"));
    assert!(!project.root().join("generated").exists() && !project.root().join("docs").exists());
}

#[test]
fn a_folder_that_holds_no_spec_is_named() {
    let project = Project::new(SPEC);
    project.write("empty/notes.md", "");
    assert!(project.loopxc("build nowhere").fails(1).contains("there is no folder `nowhere`"));
    assert!(project.loopxc("build empty").fails(1).contains("`empty` holds no .loopx file"));
    std::fs::write(project.root().join("spec/latin.loopx"), b"// caf\xe9").unwrap();
    assert!(project.loopxc("build").fails(1).contains("latin.loopx` is not UTF-8"));
}

#[test]
fn cargo_refuses_a_stale_crate() {
    let project = Project::new(SPEC);
    project.loopxc("build").succeeds();
    // An empty library, so that only the build script is compiled.
    let manifest = "[package]\nname = 'stale'\nedition = '2024'\n[lib]\npath = 'empty.rs'\n[workspace]\n";
    project.write("generated/Cargo.toml", manifest);
    project.write("generated/empty.rs", "");
    let build = || {
        let mut cargo = cargo();
        cargo.current_dir(project.root().join("generated")).args(["build", "--offline", "--target-dir=target"]);
        cargo
    };
    build().succeeds();
    project.write("spec/main.loopx", &format!("\u{feff}{}", SPEC.replace('\n', "\r\n")));
    build().succeeds();
    project.write("spec/more.loopx", "const added = 1");
    assert!(build().fails(101).contains("run `cargo run -p loopxc -- build`"));
    std::fs::remove_dir_all(project.root().join("spec")).unwrap();
    build().succeeds();
}

#[test]
fn a_chain_of_any_length_is_built() {
    let [all, any, sum] = ["a and ", "b or ", "n - "].map(|link| link.repeat(10_000));
    let project = Project::new(&format!("facts F {{ a: bool, b: bool, n: int, c = {all} {any} a, d = {sum} 1 < 3 }}"));
    project.loopxc("build").succeeds();
    let code = project.read("generated/src/facts.rs");
    assert_eq!(["self.a", "self.b", "self.n"].map(|fact| code.matches(fact).count()), [10_001, 10_000, 10_000]);
}
