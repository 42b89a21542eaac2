//! `loopxc check`.
//!
//! Each `cases/CODE[.more].loopx`, with the scenarios of the same name if there are any, plants faults of one code.
//! What a user sees of them is pinned beside it; `INSTA_UPDATE=always` writes that anew.

use std::collections::BTreeSet;
use std::fs::read_to_string;

use loopx_dsl::Code;
use loopx_dsl::limits::MAX_FILE_BYTES;
use serde_json::json;

use crate::{GOAL, Project};

#[test]
fn each_code_has_a_case_that_pins_its_message() {
    let (folder, mut covered) = (loopx_tests::repository().join("tests/tests/compiler/cases"), BTreeSet::new());
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let Some(name) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".loopx") else { continue };
        let project = Project::with(&[("case.loopx", &read_to_string(&path).unwrap())]);
        if let Ok(scenarios) = read_to_string(path.with_extension("yaml")) {
            project.write("scenarios/case.yaml", &scenarios);
        }
        let (shown, code) = (project.run("check"), name.split('.').next().unwrap());
        assert!(shown.stderr.contains(&format!("[{code}]")), "{name}: {}", shown.stderr);
        assert_eq!(shown.code, i32::from(shown.stderr.contains("error[")), "{name}");
        insta::with_settings!({ snapshot_path => &folder, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, shown.stderr);
        });
        covered.insert(code.to_owned());
    }
    // Its case would be megabytes long, so it has a test of its own.
    covered.insert(Code::TooLarge.as_str().to_owned());
    assert_eq!(covered, Code::ALL.iter().map(|code| code.as_str().to_owned()).collect());
}

#[test]
fn a_huge_file_is_refused() {
    let report = Project::with(&[("a.loopx", &"\n".repeat(MAX_FILE_BYTES + 1))]).run("check --format json").json();
    assert_eq!(report["diagnostics"][0]["code"], "too-large");
    assert_eq!(report["diagnostics"][0]["message"], "the file is larger than the limit of 4 MiB\nsplit it");
}

#[test]
fn json_carries_the_place_and_the_counterexample() {
    let project = Project::with(&[("a.loopx", GOAL)]);
    let sound = project.run("check --format json");
    assert_eq!((sound.code, sound.json()), (0, json!({ "ok": true, "diagnostics": [] })));

    project.write("b.loopx", "// é\n  prove \"it rests\" (Goal): not free");
    let failed = project.run("check spec --format json");
    let message =
        "the proof \"it rests\" does not hold\nwhen stopped = false\nthen free = true, by its rule `yes` (a.loopx:7)";
    let diagnostic = json!({ "severity": "error", "code": "proof-failed", "file": "spec/b.loopx", "line": 2, "column": 3, "message": message });
    assert_eq!((failed.code, failed.json()), (1, json!({ "ok": false, "diagnostics": [diagnostic] })));
}

#[test]
fn a_bom_and_crlf_change_no_diagnostic() {
    let scenarios = "facts: Goal\nscenarios:\n  - {name: é, given: {stopped: true}, expect: {free: true}}\n";
    let spec = format!("prove \"first\" (Goal): free\n{GOAL}");
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let plain = Project::with(&[("a.loopx", &spec), ("scenarios/a.yaml", scenarios)]);
    let windows = Project::with(&[("a.loopx", &saved(&spec)), ("scenarios/a.yaml", &saved(scenarios))]);
    assert!(plain.run("check").stderr.ends_with("2 errors, 0 warnings\n"));
    assert_eq!(windows.run("check").stderr, plain.run("check").stderr);
    assert_eq!(windows.run("check --format json").stdout, plain.run("check --format json").stdout);
}

#[test]
fn text_from_a_spec_cannot_drive_the_terminal() {
    let scenarios = "facts: Goal\nscenarios: [{name: n, expect: {\"\\e[2J\": true}}]";
    let spec = format!("{GOAL}prove \"\u{1b}[2J\" (Goal): free");
    let shown = Project::with(&[("a.loopx", &spec), ("scenarios/a.yaml", scenarios)]).run("check").stderr;
    assert!(shown.ends_with("2 errors, 0 warnings\n") && !shown.contains('\u{1b}'), "{shown}");
}

#[test]
fn unsound_settlements_are_refused_with_a_counterexample() {
    let files = loopxc::sources::read(&loopx_tests::repository().join("spec")).unwrap();
    for (old, new, code, evidence) in [
        ("-> durable_writeback when", "-> quota_spend when", "phase-skip", "validation -> quota_spend"),
        (
            "-> durable_writeback when delivers",
            "-> durable_writeback when delivers or kind == wait",
            "proof-failed",
            "kind = wait",
        ),
        (
            "terminal_closeout_failed(failure, no_spend: false",
            "terminal_closeout_failed(failure, no_spend: true",
            "proof-failed",
            "fails with kind",
        ),
        ("run spend recover readback", "run spend recover repeat", "proof-failed", "a crash after its effect"),
    ] {
        let project = Project::with(&[]);
        assert!(files.iter().any(|file| file.text.contains(old)), "the spec no longer says `{old}`");
        files.iter().for_each(|file| project.write(&file.name, &file.text.replace(old, new)));
        let report = project.run("check --format json").json();
        let shows = |it: &serde_json::Value| it["code"] == code && it["message"].as_str().unwrap().contains(evidence);
        assert!(report["diagnostics"].as_array().unwrap().iter().any(shows), "{new}: {report:#}");
    }
}

#[test]
fn counterexamples_do_not_depend_on_the_other_scenario_files() {
    const WRONG: &str = "facts: Goal\nscenarios: [{name: wrong, expect: {mode: deliver, free: true}}]";
    let project = Project::with(&[("a.loopx", crate::GOAL), ("scenarios/z.yaml", WRONG)]);
    let last =
        || project.run("check --format json").json()["diagnostics"].as_array().unwrap().last_chunk::<2>().cloned();
    let alone = last().expect("both expectations fail");
    (0..20).for_each(|at| project.write(&format!("scenarios/{at}.yaml"), WRONG));
    assert_eq!(last(), Some(alone));
}
