//! A todo as replies show it.

use jiff::Timestamp;
use loopx_generated::support::duration_text;
use loopx_generated::*;
use serde::Serialize;
use serde_with::{As, OneOrMany, Same, skip_serializing_none};

use super::finish::audit_declared_end;
use crate::Result;
use crate::board::Board;
use crate::check::public_name;
use crate::output::Reply;
use crate::project::Project;
use crate::screen::*;
use crate::state::{DecisionScope, ResumeWhen, Todo};
use crate::text::{clip, one_line};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct TodoRow {
    pub todo_id: String,
    role: Role,
    pub text: String,
    text_truncated: Option<bool>,
    priority: Priority,
    pub status: TodoStatus,
    standing: Standing,
    task_class: TaskClass,
    #[serialize_always]
    pub claimed_by: Option<String>,
    #[serialize_always]
    superseded_by: Option<String>,
    action_kind: Option<String>,
    target_key: Option<String>,
    capability_binding_ref: Option<String>,
    required_capabilities: Option<Vec<String>>,
    required_decision_scopes: Option<Vec<DecisionScope>>,
    required_write_scopes: Option<Vec<String>>,
    validator: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", with = "As::<OneOrMany<Same>>")]
    resume_when: Vec<ResumeWhen>,
    reason: Option<String>,
    note: Option<String>,
    no_followup: Option<bool>,
    successor_todo_ids: Option<Vec<String>>,
    reach: Option<Reach>,
    blocks_agent: Option<String>,
    decision_scope: Option<DecisionScope>,
    unblocks_todo_id: Option<String>,
    decision_outcome: Option<GateOutcome>,
    /// The agent that closed the gate for the owner.
    relayed_by: Option<String>,
    cadence: Option<String>,
    next_due_at: Option<Timestamp>,
    expires_at: Option<Timestamp>,
    watch_only: Option<bool>,
    result_hash: Option<String>,
    evidence: Option<String>,
    completed_at: Option<Timestamp>,
}

impl TodoRow {
    pub fn brief(todo: Todo) -> TodoRow {
        TodoRow::new(todo, ROW_TEXT_MAX_BYTES as usize)
    }

    pub fn new(todo: Todo, text_bytes: usize) -> TodoRow {
        fn any<T>(list: Vec<T>) -> Option<Vec<T>> {
            Some(list).filter(|list| !list.is_empty())
        }
        let short = |text: Option<&String>| text.map(|text| clip(text, text_bytes).into_owned());
        let (text, gate, monitor, end) =
            (todo.text(), todo.gate.as_ref(), todo.monitor.as_ref(), todo.completion.as_ref());
        TodoRow {
            role: todo.class.role(),
            text: clip(&text, text_bytes).into_owned(),
            text_truncated: (text.len() > text_bytes).then_some(true),
            priority: todo.priority,
            status: todo.status,
            standing: todo.standing,
            task_class: todo.class,
            superseded_by: end.and_then(|end| end.superseded_by.clone()),
            validator: todo.validator.as_deref().map(public_name),
            reason: short(todo.reason.as_ref()),
            note: short(todo.note.as_ref()),
            no_followup: todo.no_followup.then_some(true),
            reach: gate.map(|gate| gate.reach),
            blocks_agent: gate.and_then(|gate| gate.blocks_agent.clone()),
            decision_scope: gate.and_then(|gate| gate.scope.clone()),
            unblocks_todo_id: gate.and_then(|gate| gate.todo_id.clone()),
            decision_outcome: end.and_then(|end| end.outcome),
            relayed_by: todo.relayed_by().map(str::to_owned),
            cadence: monitor.map(|monitor| duration_text(monitor.cadence)),
            next_due_at: monitor.map(|monitor| monitor.next_due_at),
            expires_at: monitor.and_then(|monitor| monitor.expires_at),
            watch_only: monitor.map(|monitor| monitor.watch_only),
            result_hash: monitor.and_then(|monitor| monitor.last_result_hash.clone()),
            evidence: short(end.and_then(|end| end.evidence.as_ref())),
            completed_at: end.map(|end| end.at),
            todo_id: todo.id,
            claimed_by: todo.claimed_by,
            action_kind: todo.action_kind,
            target_key: todo.target_key,
            capability_binding_ref: todo.capability_binding_ref,
            required_capabilities: any(todo.required_capabilities),
            required_decision_scopes: any(todo.required_scopes),
            required_write_scopes: any(todo.required_write_scopes),
            resume_when: todo.resume_when,
            successor_todo_ids: any(todo.successor_ids),
        }
    }

    pub fn state(&self) -> Cell {
        let style = match self.standing {
            standing if SHOWN_TO_OWNER.contains(&standing) => WARN,
            standing if standing.offered() => GOOD,
            standing if standing.live() => PLAIN,
            _ => DIM,
        };
        let ended = self.decision_outcome.map(|outcome| format!("done: {outcome}"));
        let ended = ended.or(self.superseded_by.as_ref().map(|_| "superseded".to_owned()));
        (style, ended.unwrap_or_else(|| self.standing.words().to_owned()) + &self.relay())
    }

    fn relay(&self) -> String {
        self.relayed_by.as_ref().map(|agent| format!(" (relayed by {agent})")).unwrap_or_default()
    }

    pub fn line(&self) -> String {
        format!("{} {}", self.todo_id, one_line(&self.text))
    }
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Changed {
    goal_id: String,
    todo_id: String,
    changed: bool,
    status: TodoStatus,
    successor_todo_ids: Vec<String>,
    todo: TodoRow,
    /// Why a goal that was declared over has not ended.
    audit_failed: Option<String>,
}

impl Changed {
    pub fn of(board: &Board, todo: Todo, changed: bool) -> Changed {
        let (todo_id, status, successor_todo_ids) = (todo.id.clone(), todo.status, todo.successor_ids.clone());
        Changed {
            goal_id: board.goal.id.clone(),
            todo_id,
            changed,
            status,
            successor_todo_ids,
            todo: TodoRow::brief(todo),
            audit_failed: None,
        }
    }

    pub fn audited(self, project: &Project, passed: &[Vec<String>]) -> Result<Changed> {
        Ok(Changed { audit_failed: audit_declared_end(project, &self.goal_id, passed)?, ..self })
    }
}

impl Reply for Changed {
    fn markdown(&self) -> String {
        let what = if self.changed { "Now" } else { "Unchanged, and" };
        let mut text = format!("{what} {}{}: {}", self.status, self.todo.relay(), self.todo.line());
        text.extend(self.successor_todo_ids.iter().map(|id| format!("\nIts successor: {id}")));
        text.extend(self.audit_failed.iter().map(|why| format!("\nThe goal has not ended: {why}")));
        text
    }
}
