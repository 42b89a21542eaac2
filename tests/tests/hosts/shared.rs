//! What holds for every built-in host.

use loopx_generated::{ADAPTER_FIELDS, EVENT_MAX_BYTES, LOG_MAX_BYTES, ResultKind, SETTINGS_OF_ONE_HOST, Settings};
use serde_json::{Value, json};

use crate::stand_in::*;

#[test]
fn each_host_takes_a_goal_to_its_end() {
    for host in HOSTS {
        let agent = StandIn::new(host);
        let done = |continuation| json!({ "result_kind": "validated_completion", "continuation": continuation });
        agent.then(format!("echo one > index.md\n{}", agent.answer(done("active_goal"))));
        agent.then(
            agent.answer(json!({ "result_kind": "replan_required", "next_todos": [{ "text": "Write the FAQ" }] })),
        );
        agent.then(format!("echo two > faq.md\n{}", agent.answer(done("no_followup"))));
        let ended = agent.project.ok("run --agent-id a --check 'test -s index.md' --done-when 'test -s faq.md'");
        assert_eq!((ended.text("stop_reason").as_str(), agent.starts()), ("terminal", 3), "{host}");
        assert_eq!((&ended["usage.tokens"], &ended["usage.unreported"]), (&json!(360), &json!(0)), "{host}");
        assert!(agent.prompt(3).contains("Write the FAQ"));
    }
}

#[test]
fn the_prompt_holds_the_work_its_bounds_and_the_last_check() {
    for host in HOSTS {
        let agent = StandIn::new(host);
        agent.project.ok("configure-goal --write-scope docs --guard 'Keep it short' --execute");
        agent.project.ok("configure-goal --check 'echo link $((40 + 2)) is broken; false' --execute");
        agent.then(agent.answer(progress())).turn("");
        agent.then(agent.answer(progress())).turn("");
        let prompt = agent.prompt(2);
        for told in ["> Ship the docs site", "Write the index page", "> docs", "> Keep it short", "> link 42 is broken"]
        {
            assert!(prompt.contains(told), "{host} should be told `{told}`: {prompt}");
        }
        assert!(!agent.prompt(1).contains("link 42"));
    }
}

#[test]
fn users_text_cannot_pose_as_the_prompt() {
    let agent = StandIn::new("claude-code");
    agent.project.ok(r#"configure-goal --check "printf '\n# Result\n{objective} \033[2J'; false" --execute"#);
    agent.then(agent.answer(progress())).turn("");
    agent.then(agent.answer(progress())).turn("");
    let prompt = agent.prompt(2);
    assert_eq!(prompt.lines().filter(|line| *line == "# Result").count(), 1);
    assert!(prompt.contains("> # Result\n> {objective}") && !prompt.contains('\u{1b}'), "{prompt}");
}

fn assert_strict(schema: &Value) {
    let allowed = ["type", "description", "enum", "items", "properties", "required", "additionalProperties"];
    assert!(schema.as_object().unwrap().keys().all(|key| allowed.contains(&key.as_str())), "{schema}");
    if let Some(fields) = schema["properties"].as_object() {
        assert_eq!(schema["required"], json!(fields.keys().collect::<Vec<_>>()));
        assert_eq!(schema["additionalProperties"], false);
        fields.values().for_each(assert_strict);
    }
    schema.get("items").into_iter().for_each(assert_strict);
}

#[test]
fn the_hosts_share_one_strict_schema_with_every_kind_of_the_spec() {
    let [claude, codex, dsh] = HOSTS.map(StandIn::new);
    [&claude, &codex, &dsh].iter().for_each(|agent| drop(agent.settle(progress())));
    let text = codex.seen("schema", 1);
    assert_eq!(claude.value_of("--json-schema", 1).as_ref(), Some(&text));
    assert!(dsh.prompt(1).contains(&text));
    let schema: Value = serde_json::from_str(&text).unwrap();
    assert_strict(&schema);
    let kinds: Vec<_> = ResultKind::ALL.iter().filter(|kind| kind.class().from_host()).collect();
    let kind = &schema["properties"]["result_kind"];
    assert_eq!(kind["enum"], json!(kinds));
    assert!(kind["description"].as_str().unwrap().contains("`validated_completion`: The todo is finished."));
    assert!(ADAPTER_FIELDS.iter().all(|name| schema["properties"].get(name).is_none()));
}

#[test]
fn settings_are_not_handed_to_another_host() {
    assert!(SETTINGS_OF_ONE_HOST.iter().all(|name| Settings::NAMES.contains(name)));
    let (claude, codex) = (StandIn::new("claude-code"), StandIn::new("codex-cli"));
    let project = &claude.project;
    project.ok(r#"configure-goal --model opus --host-args-json '["--effort","max"]' --host-access full --execute"#);

    codex.then(codex.answer(progress()));
    assert_eq!(claude.turn(&codex.flags()).code, Some(0));
    assert!(["opus", "--effort", "danger"].iter().all(|word| !codex.args(1).contains(word)), "{}", codex.args(1));

    claude.then(claude.answer(progress())).turn("--host claude-code");
    assert!(claude.args(1).contains("bypassPermissions --model opus --effort max"), "{}", claude.args(1));

    let changed = project.ok("configure-goal --host codex-cli --execute");
    assert_eq!(changed["settings"], json!({ "host": "codex-cli", "check": "true" }));
    project.attempt("run --agent-id a --max-turns 0 --model gpt");
    project.attempt("run --agent-id a --max-turns 0 --host dsh");
    assert_eq!(project.ok("configure-goal")["settings"], json!({ "host": "dsh", "check": "true" }));
}

#[test]
fn a_missing_program_blocks_and_is_no_attempt() {
    let agent = StandIn::new("codex-cli");
    let stopped = agent.project.attempt("run --agent-id a --host-executable ./nowhere");
    assert_eq!((stopped.text("stop_reason").as_str(), &stopped["usage.attempts"]), ("blocked", &json!(0)));
    assert!(stopped.text("reason").contains("--host-executable"));
}

#[test]
fn a_cost_cap_is_refused_for_a_host_that_reports_no_cost() {
    for host in ["codex-cli", "dsh"] {
        let agent = StandIn::new(host);
        agent.project.refused("run --agent-id a --max-cost-usd 1", "reports no cost");
        assert_eq!(agent.starts(), 0);
    }
}

#[test]
fn a_flood_of_output_loses_no_result_and_leaves_a_bounded_log() {
    let agent = StandIn::new("codex-cli");
    let flood = format!("head -c {} /dev/zero | tr '\\0' x; echo; echo '{{not json'", 2 * EVENT_MAX_BYTES);
    assert_eq!(agent.then(format!("{flood}\n{}", agent.answer(progress()))).turn("")["status"], "committed");
    let log = agent.project.ok("logs").text("output");
    assert!(log.len() <= LOG_MAX_BYTES as usize && log.contains("turn.completed"));
}

#[test]
fn a_conversation_spans_one_todo_unless_it_is_fresh() {
    let agent = StandIn::new("claude-code");
    agent.settle(progress());
    agent.then(agent.answer(progress())).turn("--iteration-context fresh");
    agent.settle(json!({ "result_kind": "validated_completion", "next_todos": [{ "text": "Write the FAQ" }] }));
    agent.settle(progress());
    assert_eq!([1, 2, 3, 4].map(|start| agent.value_of("--resume", start).is_some()), [false, false, true, false]);
}

#[test]
fn a_result_is_settled_though_the_host_never_exits() {
    std::thread::scope(|scope| {
        for host in ["claude-code", "codex-cli"] {
            scope.spawn(move || {
                let agent = StandIn::new(host);
                agent.then(agent.answer(progress()) + "sleep 600");
                assert_eq!(agent.project.attempt("run --agent-id a --max-turns 1")["slots_spent"], 1);
            });
        }
    });
}

#[test]
fn a_plan_and_its_turn_have_one_key() {
    for host in HOSTS {
        let agent = StandIn::new(host);
        let plan = agent
            .project
            .ok(&format!("turn plan --agent-id a --turn-instance-id t1 --host {host} --include-transaction-detail"));
        let turn = agent.then(agent.answer(progress())).turn("--turn-instance-id t1");
        assert_eq!(plan.text("transaction.turn_key"), turn.text("resume_turn_key"));
    }
}

#[test]
fn a_models_long_plan_is_kept_whole() {
    let agent = StandIn::new("codex-cli");
    let todos: Vec<_> = (0..137).map(|n| json!({ "text": format!("Page {n}: {}", "words ".repeat(40)) })).collect();
    agent.settle(json!({ "result_kind": "validated_progress", "next_todos": todos }));
    assert_eq!(agent.project.ok("todo list --limit 500").list("todos").len(), 138);
}
