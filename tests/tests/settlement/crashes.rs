//! The real binary is killed at every point of the generated machine, for every result that a host may return.

use loopx_generated::settlement::State;
use loopx_generated::support::Recover;
use loopx_generated::{Continuation, ResultClass, ResultKind};
use loopx_tests::{Project, Reply};
use serde_json::{Value, json};

use crate::*;

/// A result, and whether the goal has a todo for it.
fn cases() -> Vec<(Value, bool)> {
    let mut cases: Vec<_> =
        ResultKind::ALL.iter().filter(|kind| kind.class().from_host()).map(|it| (kind(it.as_str()), true)).collect();
    for continuation in Continuation::ALL {
        let next = if *continuation == Continuation::Successor { json!([{ "text": "Next" }]) } else { json!([]) };
        cases.push((
            json!({ "result_kind": "validated_completion", "continuation": continuation, "next_todos": next }),
            true,
        ));
    }
    cases.extend([
        (json!({ "result_kind": "replan_required", "continuation": "no_followup" }), false),
        (json!({ "result_kind": "user_action_required", "question": "May I?" }), true),
        (json!({ "result_kind": "wait", "wait_until": "2099-01-01T00:00:00Z" }), true),
        (json!({ "result_kind": "repair_required", "blocker": { "reason": "no access" } }), true),
    ]);
    cases
}

struct Trial {
    project: Project,
    line: String,
}

impl Trial {
    fn new((result, has_todo): &(Value, bool)) -> Trial {
        let project = Project::with_agents(&["a"]);
        project.ok(if *has_todo { "todo add Write" } else { "configure-goal --done-when true --execute" });
        Trial { line: turn("t1", &project.host("", result.clone()), "true"), project }
    }

    fn with_fault(&self, fault: &str) -> Reply {
        Reply::of(self.project.command(&self.line).env("LOOPX_FAULT", fault))
    }

    fn retry(&self) -> Reply {
        self.project.ok(&format!("{} --retry-failed-turn", self.line))
    }

    /// All that a turn leaves behind, less ids and times.
    fn effects(&self, turn: &Reply) -> Value {
        let todos: Vec<_> = self
            .project
            .ok("todo list")
            .list("todos")
            .iter()
            .map(|todo| json!([todo["text"], todo["standing"]]))
            .collect();
        let ledger: Vec<_> = self.project.ledger().iter().map(|run| run["kind"].clone()).collect();
        let decision = self.project.decide("a");
        json!([
            outcome(turn),
            turn["quota_slot_spend_count"],
            turn["todo_completion.continuation"],
            todos,
            ledger,
            decision["effective_action"],
            decision["quota"]
        ])
    }
}

/// Runs `trial` for each case and each state on that case's path, with what an undisturbed turn leaves.
fn for_every_state(trial: impl Fn(&(Value, bool), State, &Value) -> bool + Sync) {
    let of_case = |case: &(Value, bool)| {
        let clean = Trial::new(case);
        let reply = clean.project.ok(&clean.line);
        let pays =
            case.0["result_kind"].as_str().unwrap().parse::<ResultKind>().unwrap().class() == ResultClass::Material;
        assert_eq!(audit_ledger(&clean.project), (pays.into(), pays.into()));
        let expected = clean.effects(&reply);
        State::ALL
            .iter()
            .copied()
            .filter(|&state| !state.is_final() && trial(case, state, &expected))
            .collect::<Vec<_>>()
    };
    let cases = cases();
    let reached: Vec<State> = std::thread::scope(|scope| {
        let workers: Vec<_> = cases.iter().map(|case| scope.spawn(|| of_case(case))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let missed: Vec<_> = State::ALL.iter().filter(|state| !state.is_final() && !reached.contains(state)).collect();
    assert!(missed.is_empty(), "no case reaches {missed:?}");
}

#[test]
fn a_turn_killed_at_any_point_ends_as_if_undisturbed() {
    for_every_state(|case, state, expected| {
        ["before_effect", "after_effect", "after_checkpoint"].into_iter().all(|point| {
            let (trial, at) = (Trial::new(case), format!("{point}:{state}"));
            if trial.with_fault(&at).code.is_some() {
                return false;
            }
            audit_ledger(&trial.project);
            let hosts = trial.project.requests().len();
            let mut turn = trial.project.attempt(&trial.line);
            assert_eq!(trial.project.requests().len(), hosts, "{at}: a plain repeat starts no host");
            if turn["ok"] == false {
                let unrecorded = state.recover() == Some(Recover::Ask) && point != "after_checkpoint";
                assert!(unrecorded && turn["result_kind"] == "host_failure", "{at} {case:?}: {turn:?}");
                turn = trial.retry();
            }
            assert_eq!(trial.effects(&turn), *expected, "{at} {case:?}");
            true
        })
    });
}

#[test]
fn a_turn_whose_effect_fails_anywhere_is_finished_by_a_retry() {
    for_every_state(|case, state, expected| {
        let trial = Trial::new(case);
        let failed = trial.with_fault(&format!("fail:{state}"));
        if failed["ok"] == true {
            return false;
        }
        let (_, spends) = audit_ledger(&trial.project);
        if !state.failures().is_empty() {
            let kind: ResultKind = failed.text("result_kind").parse().unwrap();
            assert_eq!((kind.class(), kind.no_spend()), (ResultClass::Failure, spends == 0), "{state}");
            assert_eq!(trial.project.attempt(&trial.line)["replayed"], true, "{state}");
        }
        assert_eq!(trial.effects(&trial.retry()), *expected, "{state} {case:?}");
        assert_eq!(trial.project.requests().len(), 1, "{state}");
        true
    });
}

#[test]
fn a_failed_closeout_is_reported_as_spent_and_only_it_is_retried() {
    let trial = Trial::new(&(json!({ "result_kind": "validated_completion", "continuation": "no_followup" }), true));
    let failed = trial.with_fault("fail:terminal_closeout");
    assert_eq!(
        (outcome(&failed), &failed["quota_slot_spend_count"]),
        ("failed terminal_closeout_failed 5 terminal_closeout".into(), &1.into())
    );
    let finished = trial.retry();
    assert!(finished["effects"].as_object().unwrap().values().all(|effect| effect == false), "{finished:?}");
}

#[test]
fn a_new_turn_first_pays_for_what_a_killed_one_wrote_back() {
    let trial = Trial::new(&(json!({}), true));
    trial.with_fault("after_effect:durable_writeback");
    assert_eq!(audit_ledger(&trial.project), (1, 0));
    trial.project.ok(&trial.line.replace("--turn-instance-id t1", ""));
    assert_eq!(audit_ledger(&trial.project), (2, 2));
}

#[test]
fn abandoning_a_turn_still_pays_for_its_writeback() {
    let trial = Trial::new(&(json!({}), true));
    trial.with_fault("after_effect:durable_writeback");
    trial.project.ok("turn abandon --agent-id a --turn-instance-id t1 --execute");
    assert_eq!(audit_ledger(&trial.project), (1, 1));
    assert_eq!(trial.project.attempt(&trial.line)["status"], "abandoned");
}

#[test]
fn a_last_todo_whose_spend_was_refused_is_not_done_again() {
    let trial = Trial::new(&(json!({ "result_kind": "validated_completion", "continuation": "no_followup" }), true));
    trial.with_fault("fail:quota_spend");
    trial.project.refused(&trial.line.replace("-id t1", "-id t2"), "has ended");
    assert_eq!((audit_ledger(&trial.project), trial.project.requests().len()), ((1, 1), 1));
}
