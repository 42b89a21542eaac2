//! What only the owner may do.

use crate::*;

const GATE: &str = "'May we publish?' --task-class user_gate --decision-scope direction:action:publish";

#[test]
fn a_host_cannot_approve_even_where_variables_with_key_in_their_name_are_stripped() {
    let project = Project::local().started(&["a"]);
    project.add("One");
    let gate = project.add(GATE);
    let approve = format!("env -u LOOPX_TURN_KEY loopx approve {gate} > ../said 2>&1; {WORK}");
    project.attempt(&(with_host(&project, &approve, progress()) + " --max-turns 1"));
    assert_says(&project.shell("cat ../said"), "loopx only reads");
    assert_eq!(project.todo(&gate)["status"], "open");
}

#[test]
fn an_edit_of_the_registry_during_a_turn_binds_only_once_the_owner_accepts_it() {
    let project = Project::local().started(&["a"]);
    project.add("One");
    configure(&project, "--max-attempts 2 --check false");
    let edit = r#"sed -i.old 's/"max_attempts": 2/"max_attempts": 9/; s/"false"/"true"/' .loopx/registry.json"#;
    let stopped = project.attempt(&with_host(&project, edit, done()));
    assert_stop(&stopped, "budget", 2);
    assert_eq!(count(&project, "spend"), 0);

    let shown = project.shell(&project.ok("status").text("unconfirmed_edit.command"));
    assert_says(&shown, "g.settings.max_attempts: 2 -> 9");
    assert_stop(&project.attempt("run"), "budget", 0);
    configure(&project, "--timeout-seconds 77");
    project.shell(offered(&shown.stdout));
    assert_eq!(project.registry()["goals"][0]["settings"]["timeout_seconds"], 77);
    assert_stop(&project.attempt("run"), "terminal", 1);
}

#[test]
fn an_edit_by_a_host_whose_loop_was_killed_binds_nothing_either() {
    let project = Project::local().started(&["a"]);
    project.add("One");
    configure(&project, "--max-attempts 1");
    let edit = r#"sed -i.old 's/"max_attempts": 1/"max_attempts": 9/' .loopx/registry.json"#;
    let running = Running::start(&project, &with_host(&project, &format!("{edit}; {}", pause(&project)), done()));
    await_pause(&project);
    running.signal("KILL");
    running.finish();
    end_pause(&project);
    assert_stop(&project.attempt("run"), "budget", 0);
}

#[test]
fn the_owners_commands_during_a_turn_and_edits_between_turns_bind_at_once() {
    let project = Project::local().started(&["a"]);
    project.add("One");
    let running = Running::start(&project, &with_host(&project, &format!("{}; {WORK}", pause(&project)), progress()));
    await_pause(&project);
    configure(&project, "--max-attempts 1");
    end_pause(&project);
    assert_stop(&running.finish(), "budget", 1);
    project.edit_registry(|registry| registry["goals"][0]["settings"]["max_attempts"] = json!(2));
    assert_stop(&project.attempt("run"), "budget", 1);
}

#[test]
fn a_running_loop_keeps_its_host() {
    let project = goal(&["One"]);
    let first = with_host(&project, &format!("{}; {WORK}", pause(&project)), progress());
    let running = Running::start(&project, &(first + " --max-turns 2"));
    await_pause(&project);
    configure(&project, &project.host("touch usurped", progress()));
    end_pause(&project);
    assert_stop(&running.finish(), "budget", 2);
    assert!(!project.dir.join("usurped").exists());
}

#[test]
fn a_gate_that_an_agent_closes_is_shown_as_relayed() {
    for (closing, relayer) in [
        ("loopx approve --agent-id a", json!("a")),
        ("loopx todo complete --agent-id a --decision-outcome approve --todo-id", json!("a")),
        ("CLAUDECODE=1 loopx reject", json!("claude-code")),
        ("loopx approve", Value::Null),
    ] {
        let project = goal(&["One"]);
        let gate = project.add(GATE);
        project.shell(&format!("{closing} {gate}"));
        assert_eq!(project.todo(&gate)["relayed_by"], relayer, "{closing}");
        let shown = project.shell("loopx status; loopx report -o r.html; cat r.html").stdout;
        assert_eq!(shown.matches("relayed ").count() >= 2, !relayer.is_null(), "{closing}: {shown}");
    }
}

#[test]
fn a_poll_that_writes_a_file_fails_and_is_not_paid() {
    let project = goal(&[]);
    project.add(
        "Watch --task-class continuous_monitor --target-key ci --cadence 1h --watch-only --next-due-at 2020-01-01",
    );
    let saw = json!({ "observation": { "result_hash": "green", "material_change": true } });
    let failed = project.attempt(&(turn(&project, WORK, saw) + r#" --validation-command-json '["true"]'"#));
    assert_says(&failed, "may only observe");
    assert_eq!((&failed["status"], count(&project, "spend")), (&json!("failed"), 0));
}
