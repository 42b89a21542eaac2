use std::io::{BufRead, BufReader};
use std::process::Stdio;

use loopx_tests::{Project, Reply, eventually, quote};
use serde_json::{Value, json};

use crate::{shown, store, turn};

fn goal(project: &Project) -> Value {
    project.ok("status")["attention_queue.items.0"].clone()
}

#[test]
fn a_newcomer_is_shown_the_way_in() {
    let project = Project::empty();
    assert!(shown(&project, "").contains("loopx demo"));
    project.refused("status", "no LoopX project is here");
    project.refused("", "no LoopX project is here");
    assert!(!project.dir.join(".loopx").exists());
    let project = project.started(&[]);
    assert_eq!(shown(&project, ""), shown(&project, "status"));
}

#[test]
fn one_screen_tells_what_happened_what_it_cost_and_what_is_asked() {
    let project = Project::with_agents(&["a"]);
    project.add("'Write the index'");
    project.add("'Write the FAQ'");
    let usage = json!({ "input_tokens": 1200, "output_tokens": 34, "cost_usd": 0.25 });
    let done = json!({ "result_kind": "validated_completion", "summary": "Index written", "usage": usage });
    assert_eq!(turn(&project, "", "true", done)["status"], "committed");
    assert_eq!(turn(&project, "", "false", json!({ "usage": usage }))["status"], "failed");
    project.add("'May we publish?' --task-class user_gate --global-gate");
    project.add("Later --resume-when resume_at:2099-01-01");

    let text = shown(&project, "status");
    let facts = ["g  needs you", "1 of 3 done, 1 deferred", "1 of 1,440 spent", "$0.50 and 2,468 tokens in 2 turns"];
    for fact in facts.iter().chain(&["May we publish?", "Index written", "validation failed", "2099-01-01"]) {
        assert!(text.contains(fact), "{fact} in {text}");
    }
    assert!(text.lines().count() <= 24, "{text}");
    let asked = goal(&project);
    assert_eq!([&asked["quota"]["state"], &asked["waiting_on"]], ["operator_gate", "user_or_controller"]);
    project.shell(text.lines().find(|line| line.contains("loopx approve")).unwrap());
    assert_eq!(project.ok("quota status")["summary.states.eligible"], 1);
}

#[test]
fn a_running_turn_is_shown_and_once_its_process_is_dead_its_command_settles_it() {
    let project = Project::with_agents(&["a"]);
    project.add("'Write the index'");
    let host = project.host("touch started; sleep 60", json!({}));
    let line = format!("turn run-once --agent-id a {host} --validation-command-json '[\"true\"]' --execute");
    let mut child = project.command(&line).stdout(Stdio::null()).spawn().unwrap();
    eventually("the host starts", || project.dir.join("started").exists());
    assert!(shown(&project, "status").contains("a is in host_execute"));
    assert_eq!(goal(&project)["open_turns"][0]["command"], Value::Null);
    child.kill().unwrap();
    child.wait().unwrap();
    project.shell(goal(&project)["open_turns"][0]["command"].as_str().unwrap());
    assert_eq!(goal(&project)["open_turns"], json!([]));
}

#[test]
fn a_turn_that_died_in_its_validator_is_finished_without_its_host() {
    let project = Project::with_agents(&["a"]);
    project.add("'Write the index'");
    let validator = quote(&json!(["sh", "-c", "test -e checked || { touch checked; sleep 60; }"]).to_string());
    let host = project.host("", json!({}));
    let line = format!("turn run-once --agent-id a {host} --validation-command-json {validator} --execute");
    let mut child = project.command(&line).stdout(Stdio::null()).spawn().unwrap();
    eventually("the validator starts", || project.dir.join("checked").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    project.shell(goal(&project)["open_turns"][0]["command"].as_str().unwrap());
    let after = goal(&project);
    assert_eq!((&after["open_turns"], &after["quota"]["spent_slots"]), (&json!([]), &json!(1)));
    assert_eq!(project.requests().len(), 1);
}

#[test]
fn an_open_tick_is_settled_by_its_command() {
    let project = Project::with_agents(&["a"]);
    let todo = project.add("'Write the index'");
    for (instance, spent) in [("t1", 0), ("t2", 1)] {
        let tick = format!("--agent-id a --turn-instance-id {instance}");
        project.ok(&format!("quota should-run {tick}"));
        if spent > 0 {
            project.ok(&format!("refresh-state {tick} --todo-id {todo} --delivery-outcome outcome_progress"));
        }
        project.shell(goal(&project)["open_turns"][0]["command"].as_str().unwrap());
        let after = goal(&project);
        assert_eq!((&after["open_turns"], &after["quota"]["spent_slots"]), (&json!([]), &json!(spent)));
    }
}

#[test]
fn a_stalled_loop_is_shown_until_the_owner_acts() {
    let project = Project::with_agents(&["a"]);
    project.add("'Write the index'");
    let host = project.host("", json!({ "result_kind": "iteration_failed" }));
    assert_eq!(project.attempt(&format!("run --agent-id a {host}"))["stop_reason"], "no_progress");
    assert!(shown(&project, "status").starts_with("g  stalled"));
    let command = goal(&project)["stalled"]["command"].as_str().unwrap().to_owned();
    let before = project.requests().len();
    Reply::of(project.program("sh").args(["-c", &command]));
    assert!(project.requests().len() > before);
    project.add("'Try another way'");
    assert_eq!(goal(&project)["stalled"], Value::Null);
}

#[test]
fn a_goal_full_of_long_texts_stays_small() {
    let project = Project::empty();
    let long = |n: usize| format!("{n} {}", "長い\"\u{9b}".repeat(250));
    project.ok(&format!("bootstrap --goal-id g --objective {}", quote(&long(0))));
    project.ok("register-agent --agent-id a --execute");
    for batch in 0..10 {
        let todos: Vec<_> = (0..50).map(|n| format!("--next-agent-todo {}", quote(&long(batch * 50 + n)))).collect();
        let first = project.add(&quote(&long(1_000 + batch)));
        project.ok(&format!("todo complete --todo-id {first} {}", todos.join(" ")));
    }
    for n in 0..4 {
        turn(&project, "", "true", json!({ "summary": "é".repeat(400) }));
        project.add(&format!("{} --task-class user_action", quote(&long(n))));
    }
    project.ok("quota should-run --agent-id a --turn-instance-id t");
    let reply = project.ok("status");
    assert_eq!(reply["attention_queue.items.0.todos.open"], 500);
    assert!(reply.stdout.len() <= 4_096, "{}", reply.stdout.len());
}

#[test]
fn goals_that_are_unwell_or_stopped_hide_no_other() {
    let project = Project::with_agents(&[]);
    for id in ["missing", "damaged", "sharing", "shared", "stopped"] {
        project.ok(&format!("bootstrap --goal-id {id} --objective x"));
        project.add(&format!("x --goal-id {id}"));
    }
    project.ok("stop --goal-id stopped --reason 'Not now'");
    std::fs::remove_dir_all(project.dir.join(".loopx/goals/missing")).unwrap();
    store(&project).execute("UPDATE goals SET doc = '{' WHERE goal = 'damaged'", []).unwrap();
    project.edit_registry(|it| it["goals"][3]["state_file"] = it["goals"][4]["state_file"].clone());
    let reply = project.ok("status");
    let states: Vec<_> = reply.list("attention_queue.items").iter().map(|it| it["quota"]["state"].clone()).collect();
    assert_eq!(states, ["eligible", "blocked_health", "blocked_health", "blocked_health", "blocked_health"]);
    assert_eq!([&reply["summary.states.paused"], &reply["summary.states.blocked_health"]], [1, 4]);
    assert!(shown(&project, "status").contains("Not now"));
    project.shell(&reply.text("stopped.items.0.next_command"));
    assert_eq!(project.ok("status").list("attention_queue.items").len(), 6);
}

#[test]
fn watch_gives_a_reply_for_each_change_and_ends_with_its_reader() {
    let project = Project::with_agents(&[]);
    let mut child = project.command("status --watch").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for open in 0..2 {
        let reply: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        assert_eq!(reply["attention_queue"]["items"][0]["todos"]["open"], open);
        project.add("once");
    }
    drop(lines);
    assert!(child.wait().unwrap().success());
}
