//! A spec in subfolders, with scenarios beside their rules and defaults that they share.

use crate::Project;

const INNER: &str = "facts Quota { stopped: bool, low: bool }\n";
const OUTER: &str =
    "facts Goal { include Quota, busy: bool }\n\ndecide free(Goal) = not stopped and not low and not busy\n";
const DEFAULTS: &str = "Goal: {low: false, busy: true}\nQuota: {stopped: false, low: true}\n";
const SCENARIOS: &str = "\
- facts: Goal
  defaults: {busy: false}
  scenarios:
  - {name: usual, expect: {free: true}}
  - {name: stopped, given: {stopped: true}, expect: {free: false}}
- facts: Quota
  scenarios:
  - {name: inner, expect: {low: true}}
";

/// Each diagnostic as `file:line code`, once one more file is written.
fn faults(name: &str, text: &str) -> Vec<String> {
    let project = Project::with(&[
        ("a/quota.loopx", INNER),
        ("a/usual.defaults.yaml", DEFAULTS),
        ("b/c/goal.loopx", OUTER),
        ("b/c/goal.scenarios.yaml", SCENARIOS),
        (name, text),
    ]);
    let report = project.run("check --format json").json();
    let line = |it: &serde_json::Value| format!("{}:{} {}", it["file"], it["line"], it["code"]).replace('"', "");
    report["diagnostics"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn the_nearest_default_wins() {
    assert_eq!(faults("notes.md", ""), [""; 0]);
}

#[test]
fn every_suite_is_run_wherever_it_lies() {
    let wrong = SCENARIOS.replace("low: true", "low: false");
    for name in ["b/c/goal.scenarios.yaml", "b/scenarios/more.yaml"] {
        assert_eq!(faults(name, &wrong), [format!("spec/{name}:8 scenario-failed")]);
    }
}

#[test]
fn a_fault_in_the_defaults_is_reported_alone() {
    let name = "a/usual.defaults.yaml";
    assert_eq!(faults(name, &DEFAULTS.replace("Quota", "Qouta")), [format!("spec/{name}:2 unknown-name")]);
    assert_eq!(faults(name, &DEFAULTS.replace("stopped", "busy")), [format!("spec/{name}:2 unknown-name")]);
    assert_eq!(faults("b/more.defaults.yaml", "Goal: {}"), ["spec/b/more.defaults.yaml:1 duplicate-name"]);
}
