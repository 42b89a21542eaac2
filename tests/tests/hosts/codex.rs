use serde_json::json;

use crate::stand_in::*;

fn agent() -> StandIn {
    StandIn::new("codex-cli")
}

fn totals(thread: &str, input: i64, cached: i64, output: i64) -> String {
    let usage = json!({ "input_tokens": input, "cached_input_tokens": cached, "output_tokens": output });
    codex(thread, &progress().to_string(), usage)
}

fn failure(worked: bool, message: &str) -> String {
    let work = json!({ "type": "item.completed", "item": { "type": "command_execution", "command": "status 401" } });
    let events = [
        Some(json!({ "type": "thread.started", "thread_id": "t1" })),
        worked.then_some(work),
        Some(json!({ "type": "turn.failed", "error": { "message": message } })),
    ];
    print(&events.into_iter().flatten().collect::<Vec<_>>()) + "exit 1"
}

#[test]
fn the_sandbox_is_given_again_before_resume() {
    let agent = agent();
    agent.settle(progress());
    agent.then(agent.answer(progress())).turn(r#"--model m1 --host-args-json '["--oss"]'"#);
    agent.then(agent.answer(progress())).turn("--host-access full");
    for args in [agent.args(1), agent.args(2)] {
        assert!(args.contains("sandbox_mode=workspace-write") && args.contains(r#"{".loopx"="read"}"#), "{args}");
    }
    assert!(agent.args(2).ends_with("--model m1 --oss resume t1 - "), "{}", agent.args(2));
    assert!(agent.args(3).ends_with("-s danger-full-access resume t1 - "), "{}", agent.args(3));
}

#[test]
fn usage_is_what_the_thread_added_less_cache_reads() {
    let agent = agent();
    agent.then(totals("t1", 1_000, 400, 50)).turn("");
    agent.then(totals("t1", 3_000, 2_000, 80)).turn("");
    assert_eq!(agent.usage()["tokens"], 1_080);
    // Asked for a thread that it does not know, it may begin another without a word.
    agent.then(totals("t2", 5_000, 0, 100)).turn("");
    assert_eq!(agent.usage()["tokens"], 6_180);
}

#[test]
fn being_turned_away_is_free_and_a_failure_after_work_is_not() {
    let agent = agent();
    agent.settle(progress());
    agent.then(failure(false, "exceeded retry limit, last status: 429 Too Many Requests")).turn("");
    assert_eq!(agent.usage(), json!({ "attempts": 2, "unreported": 0, "tokens": 120, "cost_usd": 0.0 }));
    agent.then(failure(true, "exceeded retry limit, last status: 429 Too Many Requests")).turn("");
    assert_eq!(agent.usage(), json!({ "attempts": 3, "unreported": 1, "tokens": 240, "cost_usd": 0.0 }));
}

#[test]
fn a_lost_thread_starts_afresh_in_the_same_attempt() {
    let agent = agent();
    agent.settle(progress());
    agent.then("echo 'Error: no rollout found for thread id t1' >&2; exit 1");
    assert_eq!(agent.then(totals("t2", 100, 0, 20)).turn("")["status"], "committed");
    assert!(!agent.args(3).contains("resume"));
    assert_eq!(agent.usage(), json!({ "attempts": 2, "unreported": 0, "tokens": 240, "cost_usd": 0.0 }));
}

#[test]
fn failures_are_typed_from_the_failed_turn_alone() {
    let agent = agent();
    for (message, kind) in [
        ("unexpected status 401 Unauthorized: bad key", "auth_failed"),
        ("Missing environment variable: `KEY`.", "auth_failed"),
        ("exceeded retry limit, last status: 429 Too Many Requests", "rate_limited"),
        ("rate limit exceeded: slow down", "rate_limited"),
        ("Quota exceeded. Check your plan and billing details.", "quota_exhausted"),
        ("You’ve hit your usage limit. Try again later.", "quota_exhausted"),
        ("Your workspace is out of credits. Add credits to continue.", "quota_exhausted"),
        ("You hit your spend cap set in your workspace.", "quota_exhausted"),
        ("To use Codex with your ChatGPT plan, upgrade to Plus", "auth_failed"),
        ("Policy-restricted capacity is unavailable.", "provider_capacity"),
        ("Codex ran out of room in the model's context window.", "contract_rejected"),
        ("We're currently experiencing high demand", "provider_overloaded"),
        ("unexpected status 503 Service Unavailable", "provider_overloaded"),
        ("Selected model is at capacity.", "provider_capacity"),
        (r#"{"type": "error", "error": {"code": "invalid_json_schema"}}"#, "contract_rejected"),
        ("stream disconnected before completion", "transport_lost"),
        ("something new", "unknown"),
    ] {
        assert_eq!(agent.then(failure(true, message)).turn("")["host_failure.kind"], kind, "{message}");
    }
}

#[test]
fn a_reset_is_read_in_local_time() {
    let mut agent = agent();
    agent.project.env.extend([("LOOPX_NOW".into(), "2030-03-17T20:00:00Z".into()), ("TZ".into(), "JST-9".into())]);
    for (named, at) in [("9:06 PM", "2030-03-18T12:06:59Z"), ("Apr 2nd, 2030 12:30 AM", "2030-04-01T15:30:59Z")] {
        let limit = failure(false, &format!("You’ve hit your usage limit. Try again at {named}."));
        assert_eq!(agent.then(limit).turn("")["host_failure.retry_at"], at);
    }
}

/// Begins the thread `t1`, whose file records that it has used 240 tokens, and a command in it.
fn at_work() -> String {
    let used = json!({ "thread_token_usage": { "input_tokens": 250, "cached_input_tokens": 50, "output_tokens": 40 } });
    let record = json!({ "type": "token_usage_record", "payload": used });
    let events = [json!({ "type": "thread.started", "thread_id": "t1" }), json!({ "type": "item.started" })];
    format!(
        "d=~/.codex/sessions/2030/01/02; mkdir -p $d; echo '{record}' > $d/rollout-now-t1.jsonl\n{}",
        print(&events)
    )
}

#[test]
fn a_turn_that_times_out_fails_or_passes_the_cap_is_charged_from_its_threads_file() {
    for (ending, flags) in
        [("sleep 60", "--timeout-seconds 1"), ("exit 1", ""), ("sleep 60; touch went-on", "--max-tokens 200")]
    {
        let agent = agent();
        agent.then(at_work() + ending);
        assert_eq!(agent.project.attempt(&format!("run --agent-id a --max-turns 1 {flags}"))["usage.tokens"], 240);
        assert!(!agent.project.dir.join("went-on").exists());
    }
}

#[test]
fn a_lost_connection_is_backed_off_and_is_no_idle_turn() {
    let agent = agent();
    let at = |minute, line| {
        let now = format!("2030-01-01T12:{minute}0:00Z");
        loopx_tests::Reply::of(agent.project.command(line).env("LOOPX_NOW", now))
    };
    for minute in 0..4 {
        agent.then(failure(false, "stream disconnected before completion: An error occurred"));
        assert_eq!(at(minute, "run --agent-id a --max-turns 1")["turns"], 1);
        assert!(at(minute, "status").stdout.contains("out of reach"));
    }
    agent.then(agent.answer(progress()));
    assert_eq!(at(5, "run --agent-id a --max-turns 1")["slots_spent"], 1);
}
