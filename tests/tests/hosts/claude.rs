use loopx_tests::Reply;
use serde_json::{Value, json};

use crate::stand_in::*;

fn agent() -> StandIn {
    StandIn::new("claude-code")
}

/// The subtype is `success` even so.
fn api_error(name: &str, status: Value, before: &[Value]) -> String {
    let fields =
        json!({ "is_error": true, "api_error_status": status, "total_cost_usd": 0, "usage": {}, "modelUsage": {} });
    let ending = [json!({ "type": "assistant", "error": name }), claude_result("s1", fields)];
    print(&[before, &ending].concat()) + "exit 1"
}

fn totals(input: i64, usd: f64) -> Value {
    let tokens = json!({
        "inputTokens": input, "cacheCreationInputTokens": 7, "cacheReadInputTokens": 90_000, "outputTokens": 3,
    });
    json!({ "structured_output": progress(), "total_cost_usd": usd, "modelUsage": { "m": tokens } })
}

#[test]
fn it_may_edit_the_workspace_and_run_the_checks_and_no_more() {
    let agent = agent();
    agent.project.ok(r#"configure-goal --check "true 2>&1 && echo 'a;(b)*' | cat" --done-when false --execute"#);
    agent.settle(progress());
    agent.settle(progress());
    for start in [1, 2] {
        assert_eq!(agent.value_of("--permission-mode", start).unwrap(), "acceptEdits");
        assert_eq!(agent.value_of("--disallowedTools", start).unwrap(), "Edit(.loopx/**)");
        let settings: Value = serde_json::from_str(&agent.value_of("--settings", start).unwrap()).unwrap();
        let commands = ["true", r"echo 'a;\(b\)\*'", r"echo 'a;\(b\)\*' *", "cat", "false", "false *"];
        let rules = commands.map(|command| format!("Bash({command})"));
        assert_eq!(settings, json!({ "permissions": { "allow": rules } }));
    }
    assert_eq!(agent.value_of("--resume", 2).unwrap(), "s1");
}

#[test]
fn each_attempt_is_charged_its_part_of_the_totals_and_told_what_remains() {
    let agent = agent();
    agent.project.ok("configure-goal --max-cost-usd 1 --execute");
    agent.then(claude("s1", totals(100, 0.25))).turn("");
    agent.then(api_error("rate_limit", json!(429), &[])).turn("");
    let mut over = totals(250, 1.1);
    (over["is_error"], over["subtype"]) = (true.into(), "error_max_budget_usd".into());
    assert_eq!(agent.then(claude("s1", over) + "exit 1").turn("")["host_failure.kind"], "output_budget_exhausted");
    assert_eq!([1, 2, 3].map(|start| agent.value_of("--max-budget-usd", start).unwrap()), ["1", "0.75", "0.75"]);
    assert_eq!(agent.usage(), json!({ "attempts": 3, "unreported": 0, "tokens": 260, "cost_usd": 1.1 }));
}

#[test]
fn a_lost_conversation_starts_afresh_in_the_same_attempt() {
    let agent = agent();
    agent.then(claude("s1", totals(100, 0.25))).turn("");
    let lost = json!({
        "is_error": true, "subtype": "error_during_execution", "errors": ["No conversation found with session ID: s1"],
    });
    agent.then(print(&[claude_result("s9", lost)]) + "exit 1");
    assert_eq!(agent.then(claude("s2", totals(200, 0.5))).turn("")["status"], "committed");
    assert_eq!(agent.usage(), json!({ "attempts": 2, "unreported": 0, "tokens": 320, "cost_usd": 0.75 }));
    agent.settle(progress());
    assert_eq!([3, 4].map(|start| agent.value_of("--resume", start)), [None, Some("s2".to_owned())]);
}

#[test]
fn a_resumed_conversation_that_the_provider_refuses_is_given_up() {
    let agent = agent();
    agent.settle(progress());
    agent.then(api_error("invalid_request", json!(400), &[])).turn("");
    agent.settle(progress());
    assert_eq!([2, 3].map(|start| agent.value_of("--resume", start).is_some()), [true, false]);
}

#[test]
fn failures_are_typed_from_its_error_fields() {
    let agent = agent();
    let echo = json!({ "result": "API Error: 401 authentication_failed rate_limit" });
    for (part, kind) in [
        (api_error("authentication_failed", json!(401), &[]), "auth_failed"),
        (api_error("authentication_failed", Value::Null, &[]), "auth_failed"),
        (api_error("oauth_org_not_allowed", json!(403), &[]), "auth_failed"),
        (api_error("account_on_hold", json!(400), &[]), "auth_failed"),
        (api_error("cloud_credential_error", Value::Null, &[]), "auth_failed"),
        (api_error("max_output_tokens", Value::Null, &[]), "output_budget_exhausted"),
        (api_error("rate_limit", json!(429), &[]), "rate_limited"),
        (api_error("billing_error", json!(400), &[]), "quota_exhausted"),
        (api_error("server_error", json!(529), &[]), "provider_overloaded"),
        (api_error("unknown", json!(400), &[]), "contract_rejected"),
        (claude("s1", echo), "contract_rejected"),
        ("echo 'unknown option, status 429' >&2; exit 1".to_owned(), "unknown"),
    ] {
        assert_eq!(agent.then(&part).turn("--iteration-context fresh")["host_failure.kind"], kind, "{part}");
    }
}

#[test]
fn its_reason_for_failing_is_passed_on() {
    let agent = agent();
    for (field, reason, said) in [
        ("startup_failure_reason", "bypass_root", "--host-access workspace"),
        ("terminal_reason", "prompt_too_long", "context window"),
    ] {
        let failed = print(&[claude_result("s1", json!({ "is_error": true, field: reason }))]) + "exit 1";
        assert!(agent.then(failed).turn("--iteration-context fresh").text("reason").contains(said));
    }
    assert!(agent.seen("env", 1).contains("CLAUDE_CODE_STARTUP_FAILURE_RESULTS=1"));
}

#[test]
fn a_word_on_late_background_work_leaves_the_result_standing() {
    let agent = agent();
    let part = agent.answer(progress()) + &claude("s1", json!({ "result": "Noted." }));
    assert_eq!(agent.then(part).turn("")["status"], "committed");
}

#[test]
fn a_bad_key_stops_the_loop_at_once_and_says_what_to_do() {
    let agent = agent();
    agent.then(api_error("authentication_failed", json!(401), &[]));
    let stopped = agent.project.attempt("run --agent-id a --wait");
    assert_eq!((stopped.text("stop_reason").as_str(), agent.starts()), ("blocked", 1));
    assert!(stopped.text("reason").contains("claude auth login"));
    assert!(agent.seen("env", 1).contains("CLAUDE_CODE_MAX_RETRIES=2"));
}

fn limited_until(second: i64) -> String {
    let info = json!({ "status": "rejected", "resetsAt": second, "rateLimitType": "five_hour" });
    api_error("rate_limit", json!(429), &[json!({ "type": "rate_limit_event", "rate_limit_info": info })])
}

/// The clock stands still, a tenth of a second before the second 1,900,000,000.
fn just_before_a_reset() -> StandIn {
    let mut agent = agent();
    agent.project.env.push(("LOOPX_NOW".into(), "2030-03-17T17:46:39.9Z".into()));
    agent
}

#[test]
fn the_loop_waits_out_a_limit_and_counts_no_idle_turn() {
    let agent = just_before_a_reset();
    (0..4).for_each(|_| _ = agent.then(limited_until(1_900_000_000)));
    agent.then(agent.answer(json!({ "result_kind": "validated_completion", "continuation": "no_followup" })));
    let ended = agent.project.ok("run --agent-id a");
    assert_eq!((&ended["turns"], &ended["slots_spent"]), (&json!(5), &json!(1)));
    assert!(ended.stderr.contains("trying again at 2030-03-17T17:46:40Z"), "{ended:?}");
}

#[test]
fn a_limit_that_outlasts_the_loops_patience_is_a_wait() {
    let agent = just_before_a_reset();
    let stopped = agent.then(limited_until(1_900_000_000 + 7 * 3_600)).project.attempt("run --agent-id a");
    assert_eq!((stopped.text("stop_reason").as_str(), agent.starts()), ("wait", 1));
    assert_eq!(stopped["wake_at"], "2030-03-18T00:46:40Z");
}

#[test]
fn a_limits_reset_is_stored_shown_and_kept_by_the_next_run() {
    let agent = agent();
    let at = |time: &str, line| Reply::of(agent.project.command(line).env("LOOPX_NOW", time));
    let words = "API Error: 400 You have reached your specified API usage limits. \
                 You will regain access on 2030-02-01 at 00:00 UTC.";
    let refused = json!({ "is_error": true, "api_error_status": 400, "result": words, "usage": {}, "modelUsage": {} });
    agent.then(print(&[claude_result("s1", refused)]) + "exit 1").then(agent.answer(progress()));
    for _ in 0..2 {
        let stopped = at("2030-01-02", "run --agent-id a");
        assert_eq!([&stopped["stop_reason"], &stopped["wake_at"]], ["wait", "2030-02-01T00:00:00Z"]);
    }
    let status = at("2030-01-31", "status");
    assert!(status.stdout.contains(r#""waiting""#) && status.stdout.contains("2030-02-01T00:00:00Z"), "{status:?}");
    assert_eq!((&at("2030-02-01", "run --agent-id a --max-turns 1")["slots_spent"], agent.starts()), (&json!(1), 2));
}

#[test]
fn a_reset_belongs_to_the_limit_that_named_it() {
    for (overage, name, status) in
        [(true, "server_error", 529), (false, "server_error", 529), (true, "rate_limit", 429)]
    {
        let info = json!({ "status": "rejected", "resetsAt": 4_000_000_000_i64, "isUsingOverage": overage });
        let notice = json!({ "type": "rate_limit_event", "rate_limit_info": info });
        let failed = agent().then(api_error(name, json!(status), &[notice])).turn("");
        assert_eq!([&failed["host_failure.retryable"], &failed["host_failure.retry_at"]], [&json!(true), &Value::Null]);
    }
}

/// A message that calls a tool, with 100 tokens in and 20 out. Each of its two blocks repeats its usage.
fn tool_call(id: &str) -> String {
    let opening =
        json!({ "id": id, "content": [{ "name": "Bash" }], "usage": { "input_tokens": 100, "output_tokens": 1 } });
    let streamed = |event| json!({ "type": "stream_event", "event": event, "parent_tool_use_id": null });
    print(&[
        streamed(json!({ "type": "message_start", "message": opening })),
        json!({ "type": "assistant", "message": opening }),
        json!({ "type": "assistant", "message": opening }),
        streamed(json!({ "type": "message_delta", "usage": { "output_tokens": 20 } })),
    ])
}

#[test]
fn a_turn_that_times_out_is_charged_what_it_used() {
    let last_word = print(&[claude_result("s1", json!({ "is_error": true, "total_cost_usd": 0.5, "modelUsage": {} }))]);
    for (on_interrupt, cost) in [("", 0.0), (last_word.as_str(), 0.5)] {
        let agent = agent();
        let trap = format!("interrupted() {{\n{on_interrupt}exit\n}}\ntrap interrupted INT\n");
        agent.then(trap + &tool_call("m1") + &tool_call("m2") + "sleep 60 & wait");
        agent.project.attempt("run --agent-id a --max-turns 1 --timeout-seconds 1");
        assert_eq!([&agent.usage()["tokens"], &agent.usage()["cost_usd"]], [&json!(240), &json!(cost)]);
    }
}

#[test]
fn a_turn_is_ended_once_it_passes_the_cap_of_tokens() {
    let agent = agent();
    agent.then(tool_call("m1") + &tool_call("m2") + "sleep 60; touch went-on");
    let stopped = agent.project.attempt("run --agent-id a --max-tokens 230");
    assert_eq!((stopped.text("stop_reason").as_str(), &stopped["usage.tokens"]), ("budget", &json!(240)));
    assert!(!agent.project.dir.join("went-on").exists());
}
