use std::fs;
use std::path::PathBuf;

use loopx_tests::{Reply, repository};
use serde_json::json;

use crate::stand_in::*;

fn agent() -> StandIn {
    StandIn::new("dsh")
}

#[test]
fn it_gets_a_home_a_sandbox_and_the_model() {
    let mut agent = agent();
    agent.project.env.push(("DSH_PERMISSION_MODE".into(), "danger-full-access".into()));
    agent.then(agent.answer(progress())).turn("--model deepseek-v4-pro");
    let (env, calls) = (agent.seen("env", 1), agent.calls(1));
    assert!(env.contains("DSH_PERMISSION_MODE=workspace-write") && env.contains("/.loopx/dsh\n"), "{env}");
    let patch = PathBuf::from(agent.value_of("--patch", 1).unwrap());
    assert!(fs::read_to_string(&patch).unwrap().contains("./dsh-guard.mjs"));
    assert!(patch.with_file_name("dsh-guard.mjs").exists() && patch.with_file_name("registry.json").exists());
    assert_eq!(calls[0]["params"]["model"], "deepseek-v4-pro");
    assert_eq!(calls.last().unwrap()["method"], "shutdown");

    agent.project.env.push(("DSH_HOME".into(), "/owners/own".into()));
    agent.then(agent.answer(progress())).turn("--host-access full");
    let env = agent.seen("env", 2);
    assert!(env.contains("DSH_PERMISSION_MODE=danger-full-access") && env.contains("DSH_HOME=/owners/own\n"), "{env}");
    assert_eq!(agent.value_of("--patch", 2), None);
}

#[test]
fn a_session_resumes_if_the_harness_still_has_it() {
    let agent = agent();
    let session = |start| {
        let prompt = agent.calls(start).into_iter().find(|call| call["method"] == "session/prompt").unwrap();
        prompt["params"]["sessionId"].as_str().unwrap().to_owned()
    };
    agent.settle(progress());
    agent.settle(progress());
    assert_eq!(session(1), session(2));
    fs::remove_file(agent.folder.join(session(1))).unwrap();
    agent.settle(progress());
    assert_ne!(session(1), session(3));
    assert_eq!(agent.usage()["tokens"], 360);
}

#[test]
fn a_session_that_had_full_access_is_not_resumed_without_it() {
    let agent = agent();
    for access in ["full", "full", "workspace"] {
        agent.then(agent.answer(progress())).turn(&format!("--host-access {access}"));
    }
    assert_eq!([2, 3].map(|start| agent.seen("input", start).contains("session/resume")), [true, false]);
}

#[test]
fn a_subagent_is_paid_for_and_does_not_answer() {
    let agent = agent();
    let events = [
        dsh_message(&progress().to_string()),
        dsh_step("child", json!({ "type": "text", "text": r#"{"result_kind":"wait"}"# })),
        dsh_event("child", "turn/end", json!({ "reason": { "kind": "error", "error": { "code": "AUTH" } } })),
    ];
    assert_eq!(agent.then(dsh(&events, json!({ "kind": "completed" }))).turn("")["status"], "committed");
    assert_eq!(agent.usage()["tokens"], 240);
}

#[test]
fn a_result_may_come_before_or_after_a_subagents_report() {
    let result = progress().to_string();
    for [first, later] in [["Waiting for it.", &result], [&result, "Noted."]] {
        let agent = agent();
        let turn = |text| dsh(&[dsh_message(text)], json!({ "kind": "completed" }));
        fs::write(agent.folder.join("later"), turn(later)).unwrap();
        let started = json!({ "method": "subagent.started", "params": { "childSessionId": "child" } });
        assert_eq!(agent.then(print(&[started]) + &turn(first)).turn("")["status"], "committed");
        assert_eq!(agent.usage()["tokens"], 240);
        let methods: Vec<_> = agent.calls(1).iter().map(|call| call["method"].clone()).collect();
        assert_eq!(methods, ["initialize", "session/prompt", "session/wait", "shutdown"]);
    }
}

#[test]
fn a_limit_lifts_when_the_provider_says() {
    let mut agent = agent();
    agent.project.env.push(("LOOPX_NOW".into(), "2030-03-17T20:00:00Z".into()));
    let error = json!({ "code": "RATE_LIMIT", "status": 429, "providerRetryAfterMs": 7_200_000 });
    let limited = agent.then(dsh(&[], json!({ "kind": "error", "error": error }))).turn("");
    assert!(limited.text("host_failure.retry_at").starts_with("2030-03-17T22:00:"), "{limited:?}");
}

#[test]
#[ignore = "needs Node; .ci/plugins runs it"]
fn its_guard_closes_the_state_folder() {
    let agent = agent();
    agent.settle(progress());
    let test = repository().join("tests/tests/hosts/dsh-guard.test.mjs");
    let reply = Reply::of(agent.project.program("node").arg("--test").arg(test));
    assert_eq!(reply.code, Some(0), "{reply:?}");
}

#[test]
fn failures_are_typed_from_the_turns_end_and_still_charged() {
    let agent = agent();
    let error = |code: &str, status: i64| json!({ "kind": "error", "error": { "code": code, "status": status } });
    for (reason, kind) in [
        (error("AUTH", 401), "auth_failed"),
        (error("RATE_LIMIT", 429), "rate_limited"),
        (error("QUOTA", 429), "quota_exhausted"),
        (error("SERVER", 503), "provider_overloaded"),
        (json!({ "kind": "max-tokens" }), "output_budget_exhausted"),
        (json!({ "kind": "error", "error": { "code": "STREAM_CLOSED" } }), "transport_lost"),
        (json!({ "kind": "aborted" }), "unknown"),
    ] {
        let part = dsh(&[dsh_message(&progress().to_string())], reason);
        assert_eq!(agent.then(part).turn("")["host_failure.kind"], kind);
    }
    assert_eq!(agent.usage()["tokens"], 7 * 120);
}

#[test]
fn it_is_stopped_before_a_request_past_the_cap_of_tokens() {
    let agent = agent();
    let step = dsh_step("SESSION", json!({ "type": "tool-call", "name": "write" }));
    agent.then(dsh(&vec![step; 5], json!({ "kind": "completed" })));
    let stopped = agent.project.attempt("run --agent-id a --max-tokens 200");
    assert_eq!((stopped.text("stop_reason").as_str(), &stopped["usage.tokens"]), ("budget", &json!(240)));
}
