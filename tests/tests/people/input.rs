use loopx_tests::{Project, Reply, bin, quote};
use serde_json::json;

use crate::turn;

fn saved_elsewhere(text: &str) -> [String; 3] {
    [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', "\r")]
}

#[test]
fn a_registry_and_a_state_file_read_the_same_however_they_were_saved() {
    let project = Project::with_agents(&["a"]);
    for name in ["registry.json", "goals/g/ACTIVE_GOAL_STATE.md"] {
        let path = project.dir.join(".loopx").join(name);
        for text in saved_elsewhere(&std::fs::read_to_string(&path).unwrap()) {
            std::fs::write(&path, &text).unwrap();
            let id = project.add(&format!("'Page {}'", fastrand::u64(..)));
            assert_eq!(project.decide("a")["state"], "eligible");
            let listing = std::fs::read_to_string(project.dir.join(".loopx/goals/g/ACTIVE_GOAL_STATE.md")).unwrap();
            assert_eq!(listing.matches(&id).count(), 1);
        }
    }
    let utf16: Vec<_> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(project.dir.join(".loopx/registry.json"), utf16).unwrap();
    project.refused("status", "it is not UTF-8");
}

#[test]
fn a_hand_edited_registry_takes_any_letter_case() {
    let project = Project::with_agents(&["a"]);
    project.edit_registry(|it| {
        it["goals"][0]["waiting_on"] = json!("External_Evidence");
        it["goals"][0]["settings"] = json!({ "host": "Generic-CLI", "timeout_seconds": "2h" });
    });
    let settings = project.ok("configure-goal")["settings"].clone();
    assert_eq!(settings, json!({ "host": "generic-cli", "timeout_seconds": 7200 }));
    assert_eq!(project.decide("a")["state"], "waiting");
    project.edit_registry(|it| it["goals"][0]["status"] = json!("STOPPED"));
    assert_eq!(project.decide("a")["state"], "paused");
    project.edit_registry(|it| it["goals"][0]["status"] = json!("stoped"));
    project.refused("status", "must be active or stopped");
}

#[test]
fn a_setting_past_its_limit_holds_the_goal_until_it_is_mended() {
    let project = Project::with_agents(&["a"]);
    for (name, value) in [("max_cost_usd", json!(-1)), ("check", json!("")), ("timeout_seconds", json!(0))] {
        project.edit_registry(|it| it["goals"][0]["settings"] = json!({ name: value }));
        let decision = project.decide("a");
        assert!(decision["state"] == "blocked_health" && decision.text("reason").contains(name), "{decision:?}");
        project.ok(&format!("configure-goal --unset {name} --execute"));
        assert_eq!(project.decide("a")["state"], "eligible");
    }
}

#[test]
fn priorities_durations_and_dates_take_their_usual_spellings() {
    let project = Project::with_agents(&[]);
    for words in ["'[p0] One'", "Two --priority p0"] {
        assert_eq!(project.todo(&project.add(words))["priority"], "P0");
    }
    let monitor = |cadence: &str, due: &str| {
        let (key, cadence, due) = (fastrand::u64(..), quote(cadence), quote(due));
        format!(
            "todo add {key} --task-class continuous_monitor --watch-only --target-key {key} --cadence {cadence} --next-due-at {due}"
        )
    };
    let dates =
        ["2099-01-31 09:30", "2099/01/31 09:30:00 UTC", "2099-01-31t10:30+01:00", "Sat, 31 Jan 2099 09:30:00 GMT"];
    for (cadence, due) in ["90m", "1H 30min", "PT1H30M", "1.5 hours"].into_iter().zip(dates) {
        let todo = project.todo(&project.ok(&monitor(cadence, due)).text("todo_id"));
        assert_eq!([&todo["cadence"], &todo["next_due_at"]], ["1h30m", "2099-01-31T09:30:00Z"]);
    }
    for (cadence, due) in [("1M", "2099-01-31"), ("1 month", "2099-01-31"), ("1h", "01/02/2099")] {
        project.refused(&monitor(cadence, due), "is ambiguous");
    }
}

#[test]
fn a_host_may_print_as_windows_does_but_not_in_utf16() {
    let project = Project::with_agents(&["a"]);
    project.add("Index");
    let reply = turn(&project, r"printf '\357\273\277\r\n'", "true", json!({ "delivery_outcome": "Outcome_Progress" }));
    assert_eq!(reply["status"], "committed");
    assert!(turn(&project, r"printf '\377\376'", "true", json!({})).text("reason").contains("UTF-8"));
}

#[test]
fn a_spec_builds_the_same_with_any_line_ends() {
    let spec = "/// One\n/// thing.\nconst words = \"a\nb \\\n  c\"\n\nenum Side { left, right }\nfacts Seen { up: bool }\n\
                decide side(Seen) -> Side {\n  // Why.\n  high: up => left,\n  low: otherwise => right,\n}\n";
    let built = |text: &str| {
        let project = Project::empty();
        std::fs::create_dir(project.dir.join("spec")).unwrap();
        std::fs::write(project.dir.join("spec/a.loopx"), text).unwrap();
        let reply = Reply::of(project.program(bin("loopxc")).arg("build"));
        assert_eq!(reply.code, Some(0), "{reply:?}");
        project.shell("find generated docs -type f | sort | xargs cat").stdout
    };
    let clean = built(spec);
    saved_elsewhere(spec).iter().for_each(|text| assert!(built(text) == clean, "{text:?}"));
}
