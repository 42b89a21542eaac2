//! `loopxc eval`.

use serde_json::json;

use crate::{GOAL, Project};

#[test]
fn it_gives_the_value_the_rule_and_why_not_the_earlier_ones() {
    let project = Project::with(&[("a.loopx", GOAL)]);
    assert_eq!(
        project.run("eval --name mode stopped=false gate=none spent=3").stdout,
        "mode = skip, by rule `quiet` (a.loopx:14)\n\n\
         Earlier rules do not match, because:\n  shut  gate = none\n  work  has_slot = false\n\n\
         It reads:\n  free = true, by rule `yes`\n"
    );
    assert_eq!(
        project.run("eval spec --name mode stopped=false gate=none has_slot=true --format json").json(),
        json!({
            "value": "deliver",
            "rule": "work",
            "skipped": [{ "rule": "shut", "because": ["gate = none"] }],
            "uses": [{ "decision": "free", "value": true, "rule": "yes" }],
        })
    );
    let refused = project.run("eval --name mode --defaults gate=all stopped=true --format json").json();
    assert_eq!((&refused["value"], &refused["refused"]), (&json!(null), &json!("ask the owner")));
}

#[test]
fn it_works_on_a_spec_with_a_gap() {
    let project = Project::with(&[("a.loopx", &GOAL.replace("no: otherwise => false,", ""))]);
    assert_eq!(project.run("eval --name free --defaults").code, 0);
    let gap = project.run("eval --name free --defaults stopped=true");
    assert_eq!((gap.code, gap.stdout.lines().next()), (1, Some("free: no rule matches")));
}

#[test]
fn comparisons_that_are_given_agree_with_each_other_and_with_the_numbers() {
    let spec = "facts F { n: int, some = n > 0, many = n > 5 } decide few(F) = some and not many";
    let project = Project::with(&[("a.loopx", spec)]);
    assert!(project.run("eval --name few --defaults many=true").stdout.contains("yes  many = true"));
    for facts in ["some=false many=true", "n=3 many=true"] {
        let outcome = project.run(&format!("eval --name few {facts}"));
        assert_eq!(
            (outcome.code, outcome.stderr),
            (1, format!("error: no numbers give these facts together: {facts}\n"))
        );
    }
}

#[test]
fn wrong_facts_are_named_with_the_way_out() {
    let project = Project::with(&[("a.loopx", GOAL)]);
    for (line, code, message) in [
        ("--name mod", 2, "`mod` is not a decision; did you mean `mode`?"),
        ("--name free stoped=true", 2, "`stoped` is not a fact of `Goal`; did you mean `stopped`?"),
        ("--name free stopped=maybe", 2, "`maybe` is not a value of `stopped`; expected `false` or `true`"),
        ("--name mode spent=many", 2, "`many` is not a whole number"),
        ("--name free gate=none gate=total", 2, "`gate` is given twice"),
        ("--name free gate=none stopped", 2, "expected FACT=VALUE, found `stopped`"),
        ("--name mode gate=none", 2, "facts are missing; give them, or let --defaults add: stopped=false spent=0"),
        (
            "--name free gate=total stopped=false",
            1,
            "these facts break the assumption \"so\": stopped=false gate=total",
        ),
    ] {
        let outcome = project.run(&format!("eval {line}"));
        assert_eq!((outcome.code, outcome.stderr), (code, format!("error: {message}\n")));
    }
}
