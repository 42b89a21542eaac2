//! The Rust for specs other than the project's compiles without a warning, and does what they say.

use std::collections::HashSet;
use std::process::Command;

use loopx_tests::{bin, cargo, repository};
use serde_json::Value;

use crate::project::{Project, Run, awkward_dir};

/// rustc with the workspace's own builds of the generated crate's dependencies, which saves building them again.
fn rustc(project: &Project) -> Command {
    let loopxc = bin("loopxc");
    let (debug, target) = (loopxc.parent().unwrap(), loopxc.ancestors().nth(2).unwrap());
    let build = ["build", "--workspace", "--bins", "--message-format=json", "--target-dir"];
    let messages = cargo().args(build).arg(target).succeeds();
    let mut rustc = Command::new(std::env::var_os("LOOPX_TEST_RUSTC").unwrap_or("rustc".into()));
    // A build script may use one of them too, in another version.
    let mut wanted = HashSet::from(["clap", "jiff", "regex_lite", "serde", "serde_json", "shlex"]);
    for message in messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let name = message["target"]["name"].as_str().unwrap_or_default();
        if wanted.remove(name) {
            rustc.arg(format!("--extern={name}={}", message["filenames"][0].as_str().unwrap()));
        }
    }
    rustc.args(["--edition=2024", "-Dwarnings", "-L"]).arg(debug.join("deps")).env("CARGO_PKG_VERSION", "1.2.3");
    rustc.arg("--out-dir").arg(project.root()).current_dir(repository());
    rustc
}

#[test]
fn awkward_names_compile_and_run() {
    let project = Project::awkward();
    project.loopxc("build").succeeds();
    let library = project.root().join("generated/src/lib.rs");
    rustc(&project).args(["--crate-type=lib", "--crate-name=awkward"]).arg(library).succeeds();
    let awkward = format!("--extern=awkward={}", project.root().join("libawkward.rlib").display());
    rustc(&project).args(["--test", &awkward]).arg(awkward_dir().join("probe.rs")).succeeds();
    let mut probe = Command::new(project.root().join("probe"));
    probe.env("AWKWARD_SECRET", "hunter2").env("AWKWARD_HOME", "").succeeds();
}

#[test]
fn the_smallest_specs_compile() {
    let bare_machine = "facts F {} machine M(F) { phase a { -> b } final b } program p {}";
    let whole_machine = "enum E { x } facts F { g: E, yes: bool } machine M(F) -> E {
        effect look recover readback  effect ask waits  effect undo recover readback  effect spare recover readback
        phase a { run look gives g recover readback fail g = x then c retry up to 2 times -> b }
        step b { wait ask \"Yes?\" gives yes -> d when yes and g == x -> d }
        cleanup c { run undo recover readback }
        final d => x
    }";
    for spec in ["", bare_machine, whole_machine] {
        let project = Project::new(spec);
        project.loopxc("build").succeeds();
        let library = project.root().join("generated/src/lib.rs");
        rustc(&project).args(["--crate-type=lib", "--emit=metadata"]).arg(library).succeeds();
    }
}

#[test]
fn the_project_command_line_is_sound() {
    <loopx_generated::cli::Cli as clap::CommandFactory>::command().debug_assert();
}

#[test]
fn what_rust_or_clap_cannot_hold_is_refused() {
    let cases = [
        ("record R {} setting r: R?", "add `json`"),
        ("program p { --version: bool }", "already has `--version`"),
        ("program p { <word>: text }", "no positional"),
        ("program p {} command c { <a>: text?, <b>: text }", "could belong to `<a>` or to `<b>`"),
        ("program p {} command c { --note: text? public }", "cannot be enforced"),
    ];
    for (spec, expected) in cases {
        let project = Project::new(spec);
        let error = project.loopxc("build").fails(1);
        assert!(error.contains(expected) && error.contains("main.loopx:1"), "{error}");
        assert!(!project.root().join("generated").exists());
    }
}
