//! Reads a host's result: whether it keeps the contract, and the facts that it gives the spec.

use loopx_generated::settlement::ReadResultGives;
use loopx_generated::*;
use serde_json::{Map, Value};

use super::engine::Engine;
use crate::board::{Board, split_priority};
use crate::privacy::{is_private, mask_json};
use crate::state::{HostAnswer, Journal, ResumeWhen, Todo};
use crate::{Error, Result};

/// The typed result with its secrets masked, or the reasons to reject it. No reason repeats a value.
pub fn screen(mut object: Map<String, Value>, turn_key: &str) -> Result<Box<HostResult>, Vec<String>> {
    // An adapter whose schema requires every field leaves those blank that it has nothing for.
    object.values_mut().filter(|value| value.as_str() == Some("")).for_each(|value| *value = Value::Null);
    object.values_mut().for_each(mask_json);
    let result = HostResult::from_json(Value::Object(object), &is_private);
    let result = result.map_err(|breaches| breaches.iter().map(ToString::to_string).collect::<Vec<_>>())?;
    let replans = |json: &String| {
        serde_json::from_str(json).is_ok_and(|vision| ReplanVision::from_json(vision, &|_| false).is_ok())
    };
    let is_json = |json: &String| serde_json::from_str::<Value>(json).is_ok();
    let resume_when = result.blocker.as_ref().and_then(|blocker| blocker.resume_when.as_ref());
    let demands = [
        (result.turn_key == turn_key, "turn_key: must be the request's".to_owned()),
        (result.completed_phases == HOST_PHASES, format!("completed_phases: must be {HOST_PHASES:?}")),
        (
            result.agent_vision_json.iter().chain(&result.progress_observation_json).all(is_json),
            "a *_json field: must hold JSON".to_owned(),
        ),
        (
            result.path_delta_mode == PathDelta::Unchanged || result.agent_vision_json.as_ref().is_some_and(replans),
            format!("agent_vision_json: its path_delta.outcome must be {}", ReplanDelta::OUTCOME),
        ),
        (
            resume_when.is_none_or(|condition| condition.parse::<ResumeWhen>().is_ok()),
            "blocker.resume_when: must be resume_at:TIME or todo_done:ID".to_owned(),
        ),
        (
            result.next_todos.iter().all(|next| split_priority(&next.text, next.priority).is_ok()),
            "next_todos: each needs text, and a [P0] before the text must agree with its priority".to_owned(),
        ),
    ];
    let reasons: Vec<_> = demands.into_iter().filter(|(met, _)| !met).map(|(_, reason)| reason).collect();
    if reasons.is_empty() { Ok(Box::new(result)) } else { Err(reasons) }
}

/// An accepted result beside its todo as that stands now.
pub struct Reading {
    pub result: HostResult,
    pub todo: Option<Todo>,
    pub facts: Answer,
}

impl Reading {
    pub fn of(board: &Board, journal: &Journal) -> Result<Reading> {
        let result = journal.result().ok_or_else(|| Error::Fault("the turn has no accepted result".into()))?.clone();
        let todo = journal.todo_id().map(|id| board.todo(id)).transpose()?;
        let facts = Answer {
            kind: result.result_kind,
            task: journal.plan.task,
            observed: result.observation.is_some(),
            material_change: result.observation.as_ref().is_some_and(|seen| seen.material_change),
            declares: result.continuation.is_some(),
            declared: result.continuation.unwrap_or(Continuation::ActiveGoal),
            proposes: !result.next_todos.is_empty(),
            todo_no_followup: todo.as_ref().is_some_and(|todo| todo.no_followup),
            todo_has_successors: todo.as_ref().is_some_and(|todo| !todo.successor_ids.is_empty()),
            edited: journal.changes.as_ref().is_some_and(|changes| changes.any),
        };
        facts.check()?;
        Ok(Reading { result, todo, facts })
    }

    pub fn drafts(&self, board: &Board) -> Result<Vec<Todo>> {
        self.result
            .next_todos
            .iter()
            .map(|next| board.draft(&next.text, next.priority, next.action_kind.as_deref()))
            .collect()
    }

    /// Whether its blocker holds the todo. One whose condition has already come does not.
    pub fn blocks(&self, board: &Board) -> Result<bool> {
        let (Some(_), Some(todo)) = (&self.result.blocker, &self.todo) else { return Ok(false) };
        Ok(!board.todo_facts(&Todo { resume_when: self.resume_when(board)?, ..todo.clone() })?.condition_met)
    }

    pub fn resume_when(&self, board: &Board) -> Result<Vec<ResumeWhen>> {
        let typed = self.result.blocker.as_ref().and_then(|blocker| blocker.resume_when.as_ref());
        let id = self.todo.as_ref().map_or("", |todo| &todo.id);
        board.conditions(typed.cloned().as_slice(), id)
    }
}

impl Engine<'_> {
    pub fn type_result(&mut self) -> Result<ReadResultGives> {
        self.see_changes_late()?;
        if self.journal.result().is_some() {
            let (facts, condition) = self.read(|board| {
                let reading = Reading::of(board, &self.journal)?;
                Ok((reading.facts, reading.resume_when(board)))
            })?;
            let reason = match (facts.hands_off().and(facts.continuation()), condition) {
                (Err(refusal), _) => refusal.why,
                (_, Err(Error::Refused(_))) => "blocker.resume_when: must name another todo that can still be done",
                (_, Err(fault)) => return Err(fault),
                (Ok(_), Ok(_)) => {
                    let (closes_goal, unchanged) = (facts.closes().value, facts.nothing_changed().value);
                    return Ok(ReadResultGives { kind: facts.kind, closes_goal, unchanged });
                }
            };
            self.journal.answer = Some(HostAnswer::Rejected(vec![reason.to_owned()]));
        }
        Ok(ReadResultGives { kind: MALFORMED_KIND, closes_goal: false, unchanged: false })
    }
}
