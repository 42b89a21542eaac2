//! Reads a host's result: whether it keeps the contract, and the facts that it gives the spec.

use loopx_generated::{
    Answer, Continuation, Delivery, EVIDENCE_ACTION_KINDS, Form, HOST_PHASES, HostResult, Judges, ReplanVision,
};
use serde_json::{Map, Value};

use crate::model::{Code, Excused, Journal, Mask, Result, ResumeWhen, Todo, TurnKey, failure};
use crate::rules::board::Board;
use crate::rules::todos::{self, split_priority};
use crate::rules::{judges, standing};

/// The typed result with its secrets masked, or the reasons to reject it. No reason repeats a value.
pub fn screen(
    mut object: Map<String, Value>,
    turn_key: &TurnKey,
    mask: &dyn Mask,
) -> Result<Box<HostResult>, Vec<String>> {
    // An adapter whose schema requires every field leaves those blank that it has nothing for.
    object.values_mut().filter(|value| value.as_str() == Some("")).for_each(|value| *value = Value::Null);
    object.values_mut().for_each(|value| mask.mask_json(value));
    let result = HostResult::from_json(Value::Object(object), &|text| mask.is_private(text));
    let result = result.map_err(|breaches| breaches.iter().map(ToString::to_string).collect::<Vec<_>>())?;
    let replans = |json: &String| {
        serde_json::from_str(json).is_ok_and(|vision| ReplanVision::from_json(vision, &|_| false).is_ok())
    };
    let is_json = |json: &String| serde_json::from_str::<Value>(json).is_ok();
    let resume_when = result.blocker.as_ref().and_then(|blocker| blocker.resume_when.as_ref());
    let form = Form {
        same_key: *result.turn_key == **turn_key,
        lists_host_phases: result.completed_phases == HOST_PHASES,
        json_parses: result.agent_vision_json.iter().chain(&result.progress_observation_json).all(is_json),
        path_delta: result.path_delta_mode,
        says_replan: result.agent_vision_json.as_ref().is_some_and(replans),
        condition_parses: resume_when.is_none_or(|condition| condition.parse::<ResumeWhen>().is_ok()),
        todos_parse: result.next_todos.iter().all(|next| split_priority(&next.text, next.priority).is_ok()),
    };
    form.is_whole().map(|_| Box::new(result)).map_err(|refusal| vec![refusal.why.to_owned()])
}

/// An accepted result beside its todo as that stands now.
pub struct Accepted {
    pub result: HostResult,
    pub todo: Option<Todo>,
    pub facts: Answer,
}

impl Accepted {
    pub fn of(board: &Board, journal: &Journal) -> Result<Accepted> {
        let result = journal.result().ok_or_else(|| failure!(Fault, "the turn has no accepted result"))?.clone();
        let todo = journal.todo_id().map(|id| todos::get(board, id)).transpose()?;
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
            awaits_in_vain: awaited(board, &result, todo.as_ref()).except(Code::Refused)?.is_err(),
        };
        facts.check()?;
        Ok(Accepted { result, todo, facts })
    }

    pub fn drafts(&self, board: &Board) -> Result<Vec<Todo>> {
        self.result
            .next_todos
            .iter()
            .map(|next| todos::draft(board, &next.text, next.priority, next.action_kind.as_deref()))
            .collect()
    }

    /// Whether its blocker holds the todo. One whose condition has already come does not.
    pub fn blocks(&self, board: &Board) -> Result<bool> {
        let (Some(_), Some(todo)) = (&self.result.blocker, &self.todo) else { return Ok(false) };
        Ok(!standing::facts(board, &Todo { resume_when: self.resume_when(board)?, ..todo.clone() })?.condition_met)
    }

    /// The facts for its proof, and its todo's own validator. `has_check` is as it was when the turn began.
    pub fn delivery(
        self,
        board: &Board,
        journal: &Journal,
        strayed: bool,
        validator_given: bool,
        has_check: bool,
    ) -> Result<(Delivery, Option<Vec<String>>)> {
        let Accepted { result, todo, .. } = &self;
        let mut has_delta = result.agent_vision_json.is_some() || self.blocks(board)?;
        for draft in self.drafts(board)? {
            has_delta |= todos::twin_of(board, &draft)?.is_none();
        }
        let action_kind = todo.as_ref().and_then(|todo| todo.action_kind.as_deref()).unwrap_or_default();
        let changed_for = board.store.agent(&journal.plan.agent)?.changed_for;
        let facts = Delivery {
            answer: self.facts,
            strayed,
            has_delta,
            validator_given,
            judges: Judges { has_check, ..judges::facts(board, todo.as_ref()) },
            in_loop: journal.plan.in_loop,
            changed_workspace: self.facts.edited || changed_for.is_some_and(|id| Some(&id) == journal.todo_id()),
            wants_evidence: EVIDENCE_ACTION_KINDS.iter().any(|kind| kind.eq_ignore_ascii_case(action_kind)),
            gives_evidence: result.work_evidence.is_some() || result.validation_evidence.is_some(),
        };
        facts.check()?;
        Ok((facts, self.todo.and_then(|todo| todo.validator)))
    }

    pub fn resume_when(&self, board: &Board) -> Result<Vec<ResumeWhen>> {
        awaited(board, &self.result, self.todo.as_ref())
    }
}

fn awaited(board: &Board, result: &HostResult, todo: Option<&Todo>) -> Result<Vec<ResumeWhen>> {
    let typed = result.blocker.as_ref().and_then(|blocker| blocker.resume_when.clone());
    todos::conditions(board, typed.as_slice(), todo.map(|todo| &todo.id))
}
