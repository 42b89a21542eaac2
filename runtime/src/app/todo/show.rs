//! A todo as replies show it, and `todo list`.

use jiff::Timestamp;
use loopx_generated::support::duration_text;
use loopx_generated::{
    ADD_FIRST_TODO, GateOutcome, Priority, ROW_TEXT_MAX_BYTES, Reach, Role, Standing, TaskClass, TodoStatus, cli,
};
use serde::Serialize;
use serde_with::{As, OneOrMany, Same, skip_serializing_none};

use crate::app::history::Paging;
use crate::engine::closeout;
use crate::model::{AgentId, Argv, DecisionScope, GoalId, Result, ResumeWhen, Todo, TodoId, clip};
use crate::ports::{Context, Project};
use crate::rules::{Board, todos};

#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")])]
#[skip_serializing_none]
#[derive(Serialize)]
pub struct TodoRow {
    pub todo_id: TodoId,
    role: Role,
    pub text: String,
    text_truncated: Option<bool>,
    priority: Priority,
    pub status: TodoStatus,
    pub standing: Standing,
    task_class: TaskClass,
    #[serialize_always]
    pub claimed_by: Option<AgentId>,
    #[serialize_always]
    pub superseded_by: Option<TodoId>,
    action_kind: Option<String>,
    target_key: Option<String>,
    capability_binding_ref: Option<String>,
    required_capabilities: Vec<String>,
    required_decision_scopes: Vec<DecisionScope>,
    required_write_scopes: Vec<String>,
    validator: Option<String>,
    #[serde(with = "As::<OneOrMany<Same>>")]
    resume_when: Vec<ResumeWhen>,
    reason: Option<String>,
    note: Option<String>,
    no_followup: Option<bool>,
    successor_todo_ids: Vec<TodoId>,
    reach: Option<Reach>,
    blocks_agent: Option<AgentId>,
    decision_scope: Option<DecisionScope>,
    unblocks_todo_id: Option<TodoId>,
    pub decision_outcome: Option<GateOutcome>,
    /// The agent that closed the gate for the owner.
    pub relayed_by: Option<String>,
    cadence: Option<String>,
    next_due_at: Option<Timestamp>,
    expires_at: Option<Timestamp>,
    watch_only: Option<bool>,
    result_hash: Option<String>,
    evidence: Option<String>,
    completed_at: Option<Timestamp>,
}

impl TodoRow {
    pub fn brief(board: &Board, todo: Todo) -> TodoRow {
        TodoRow::new(board, todo, ROW_TEXT_MAX_BYTES as usize)
    }

    pub fn new(board: &Board, todo: Todo, text_bytes: usize) -> TodoRow {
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
            validator: todo.validator.as_deref().map(|argv| board.site.public_name(argv)),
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
            required_capabilities: todo.required_capabilities,
            required_decision_scopes: todo.required_scopes,
            required_write_scopes: todo.required_write_scopes,
            resume_when: todo.resume_when,
            successor_todo_ids: todo.successor_ids,
        }
    }
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Changed {
    goal_id: GoalId,
    todo_id: TodoId,
    pub changed: bool,
    pub status: TodoStatus,
    pub successor_todo_ids: Vec<TodoId>,
    pub todo: TodoRow,
    /// Why a goal that was declared over has not ended.
    pub audit_failed: Option<String>,
}

impl Changed {
    pub fn of(board: &Board, todo: Todo, changed: bool) -> Changed {
        let (todo_id, status, successor_todo_ids) = (todo.id.clone(), todo.status, todo.successor_ids.clone());
        let (goal_id, todo) = (board.goal.id.clone(), TodoRow::brief(board, todo));
        Changed { goal_id, todo_id, changed, status, successor_todo_ids, todo, audit_failed: None }
    }

    pub fn audited(self, project: &Project, passed: &[Argv]) -> Result<Changed> {
        Ok(Changed { audit_failed: closeout::if_declared(project, &self.goal_id, passed)?, ..self })
    }
}

#[derive(Serialize)]
pub struct Todos {
    goal_id: GoalId,
    pub todos: Vec<TodoRow>,
    #[serde(flatten)]
    pub paging: Paging,
    #[serde(skip)]
    pub in_full: bool,
    #[serde(skip)]
    pub filtered: bool,
    #[serde(skip)]
    pub adding: String,
}

pub fn list(context: &Context, args: cli::TodoList) -> Result<Todos> {
    Project::find(context)?.read(args.who.of_goal.goal_id.as_deref(), |board| {
        let roles = if args.role.is_some() { args.role.as_slice() } else { Role::ALL };
        let statuses = if args.status.is_some() { args.status.as_slice() } else { TodoStatus::ALL };
        let (todos, total) = match &args.todo_id {
            Some(id) => (vec![TodoRow::new(board, todos::get(board, id)?, usize::MAX)], 1),
            None => {
                let (page, total) = todos::list(board, roles, statuses, args.page.offset, args.page.limit)?;
                (page.into_iter().map(|todo| TodoRow::brief(board, todo)).collect(), total)
            }
        };
        let paging = Paging::of(&args.page, todos.len(), total);
        Ok(Todos {
            goal_id: board.goal.id.clone(),
            todos,
            paging,
            in_full: args.todo_id.is_some(),
            filtered: args.role.is_some() || args.status.is_some(),
            adding: ADD_FIRST_TODO.fill(&board.about().goal()),
        })
    })
}
