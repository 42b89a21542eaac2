//! Facts that read settings and the past, the order of todos, and what nothing acts on, in a rebuilt binary.

use std::path::Path;

use loopx_tests::looping::{WORK, assert_stop, count, done, with_host};
use loopx_tests::{Project, Reply, bin};
use serde_json::json;

use crate::{Copy, turn};

#[test]
#[ignore = "builds loopx twice; .ci/run runs it"]
fn the_binary_reads_and_sorts_as_the_spec_says() {
    let copy = Copy::new();
    [8, 9, 10].into_iter().for_each(|section| copy.apply(section, "spec/"));
    let loopx = copy.project().loopx;

    a_cool_down_ends(&loopx);
    a_days_cap_lifts_as_turns_leave_the_window(&loopx);
    stored_todos_are_sorted_anew(&loopx);

    copy.replace("cli/commands-todo.loopx", "--clear-claim: bool,", "--clear-claim: bool, --snooze: bool,");
    copy.replace("cli/settings.loopx", "setting host: Host?", "setting host: Host?\nsetting max_minutes: int?");
    copy.replace(
        "protocol/modes.loopx",
        "  may_spend: bool = false,",
        "  may_spend: bool = false, pages: bool = false,",
    );
    copy.replace("protocol/quota.loopx", "const slots_per_hour", "const grace = 5m\nconst slots_per_hour");
    let built = copy.build();
    for what in ["flag `--snooze`", "setting `max_minutes`", "column `Mode.pages`", "constant `grace`"] {
        assert!(built.code != Some(0) && built.stderr.contains(&format!("nothing acts on the {what}")), "{built:?}");
    }
}

fn goal(loopx: &Path, settings: &str) -> Project {
    let mut project = Project::empty();
    project.loopx = loopx.to_owned();
    let project = project.started(&["a"]);
    project.ok(&format!("configure-goal {settings} --execute"));
    ["One", "Two", "Three"].into_iter().for_each(|text| drop(project.add(text)));
    project
}

fn at(project: &Project, time: &str, line: &str) -> Reply {
    Reply::of(project.command(line).env("LOOPX_NOW", format!("2030-01-{time}:00Z")))
}

fn mode(project: &Project, time: &str) -> String {
    at(project, time, "quota should-run --agent-id a").text("interaction_contract.mode")
}

fn a_cool_down_ends(loopx: &Path) {
    let project = goal(loopx, "--cool-down 10m");
    let stopped = at(&project, "01T12:00", &format!("{} --check true", with_host(&project, WORK, done())));
    assert_stop(&stopped, "wait", 1);
    assert!(stopped.text("wake_at").starts_with("2030-01-01T12:10:00"), "{stopped:?}");
    assert_eq!([mode(&project, "01T12:09"), mode(&project, "01T12:11")], ["cooling_down", "bounded_delivery"]);

    let project = goal(loopx, "--cool-down 300ms");
    let host = with_host(&project, WORK, done());
    assert_stop(&project.attempt(&format!("{host} --check true --wait --max-turns 3")), "terminal", 3);
    assert_eq!(count(&project, "spend"), 3);
}

fn a_days_cap_lifts_as_turns_leave_the_window(loopx: &Path) {
    let project = goal(loopx, "--max-daily-usd 1");
    let costly = |id| turn(&project, id, json!({ "usage": { "cost_usd": 0.6 } }));
    assert_eq!(at(&project, "01T10:00", &costly("t1"))["status"], "committed");
    assert_eq!(at(&project, "01T18:00", &costly("t2"))["status"], "committed");
    assert_eq!(at(&project, "01T19:00", &costly("t3"))["status"], "refused");
    assert_eq!([mode(&project, "02T09:59"), mode(&project, "02T10:01")], ["day_spent", "bounded_delivery"]);
    assert_eq!(project.requests().len(), 2);
    project.ok("configure-goal --unset max-daily-usd --execute");
    assert_eq!(mode(&project, "01T19:00"), "bounded_delivery");
}

fn stored_todos_are_sorted_anew(loopx: &Path) {
    let mut project = goal(&bin("loopx"), "--max-attempts 9");
    project.add("'[P2] Later'");
    let next = |project: &Project| project.decide("a").text("selected_todo.text");
    assert!(next(&project).ends_with("One"));
    project.loopx = loopx.to_owned();
    assert!(next(&project).ends_with("Three"));
    project.add("Four");
    assert!(next(&project).ends_with("Four"));
    let listed = project.ok("todo list");
    let texts: Vec<_> =
        listed.list("todos").iter().filter_map(|todo| todo["text"].as_str()?.rsplit(' ').next()).collect();
    assert_eq!(texts, ["Four", "Three", "Two", "One", "Later"]);
    project.ok("doctor");
}
