//! `todo add`: turns the flags into a todo, a gate or a monitor.

use loopx_generated::{DEFAULT_MATERIAL_CHANGE_RULE, DEFAULT_TASK_CLASS, Reach, Role, TaskClass, TodoStatus, cli};
use serde::Serialize;

use super::show::TodoRow;
use super::{is_agent, mask_agents_words};
use crate::app::issue_fix::receipts::check_new_todo;
use crate::model::{GateTerms, GoalId, Monitor, Result, Todo, TodoId, WriteScope, failure, refuse, shell, time};
use crate::ports::{Context, Project};
use crate::rules::todos::{self, split_priority};
use crate::rules::{Added, Board};

#[derive(Serialize)]
pub struct TodoAdded {
    goal_id: GoalId,
    todo_id: TodoId,
    pub added: bool,
    already_exists: bool,
    pub todo: TodoRow,
}

pub fn add(context: &Context, mut args: cli::TodoAdd) -> Result<TodoAdded> {
    mask_agents_words(context, &args.who, [&mut args.text, &mut args.words, &mut args.note].into_iter().flatten());
    let text = match (&args.text, &args.words) {
        (Some(text), None) | (None, Some(text)) => text,
        _ => return Err(failure!(Usage, "give the todo's text once, as in: loopx todo add 'Write the index'")),
    };
    Project::find(context)?.write(args.who.of_goal.goal_id.as_deref(), |board| {
        board.agent_if_named(args.who.agent_id.as_deref())?;
        let Added { todo, new } = todos::add(board, draft(board, text, &args, is_agent(context, &args.who))?)?;
        Ok(TodoAdded {
            goal_id: board.goal.id.clone(),
            todo_id: todo.id.clone(),
            added: new,
            already_exists: !new,
            todo: TodoRow::brief(board, todo),
        })
    })
}

fn draft(board: &Board, text: &str, args: &cli::TodoAdd, by_agent: bool) -> Result<Todo> {
    let class = args.task_class.unwrap_or(DEFAULT_TASK_CLASS);
    let (title, priority) = split_priority(text, args.priority)?;
    let resume_when = todos::conditions(board, &args.resume_when, None)?;
    let unblocked = args.unblocks_todo_id.as_deref().map(|id| todos::get(board, id)).transpose()?;
    let capabilities = args.required_capability.iter().flat_map(|it| it.split(',')).map(|it| it.trim().to_lowercase());
    let write_scopes = args.required_write_scope.iter().map(|path| WriteScope::entry(path));
    let mut todo = Todo {
        priority: priority.unwrap_or(class.priority()),
        resume_when,
        claimed_by: board.agent_if_named(args.claimed_by.as_deref())?,
        action_kind: args.action_kind.clone(),
        target_key: args.target_key.clone(),
        capability_binding_ref: args.capability_binding_ref.clone(),
        required_capabilities: capabilities.filter(|name| !name.is_empty()).collect(),
        required_scopes: args.required_decision_scope.iter().map(|scope| scope.parse()).collect::<Result<_>>()?,
        required_write_scopes: write_scopes.collect::<Result<_>>()?,
        validator: validator(&args.own_validator)?,
        note: args.note.clone(),
        ..Todo::draft(title, class, board.now)
    };
    todo.validator_by_agent = todo.validator.is_some() && by_agent;
    todo.status = first_status(&todo, unblocked.as_ref(), args)?;
    todo.gate = (class == TaskClass::UserGate).then(|| gate(board, unblocked, args)).transpose()?;
    todo.monitor = monitor(board, args);
    check_new_todo(board, &todo)?;
    Ok(todo)
}

/// Refuses the flags that do not go together.
fn first_status(todo: &Todo, unblocked: Option<&Todo>, args: &cli::TodoAdd) -> Result<TodoStatus> {
    let (class, role, waits) = (todo.class, todo.class.role(), !todo.resume_when.is_empty());
    let (is_gate, is_monitor) = (class == TaskClass::UserGate, class == TaskClass::ContinuousMonitor);
    let guarded = todo.scopes().next().is_some() || !todo.required_write_scopes.is_empty() || todo.claimed_by.is_some();
    let gives_terms =
        args.global_gate || args.blocks_agent.is_some() || args.decision_scope.is_some() || unblocked.is_some();
    let gives_end = args.expires_at.is_some() || args.watch_only;
    let status = args.status.unwrap_or(if waits { TodoStatus::Deferred } else { todo.status });
    let needs_condition = status == TodoStatus::Deferred || is_gate && status != TodoStatus::Open;
    if args.role == Some(Role::User) && args.task_class.is_none() {
        refuse!("a user's todo needs --task-class user_gate, which blocks, or user_action, which notifies")
    } else if let Some(said) = args.role.filter(|&said| said != role) {
        refuse!("a {class} has the role {role}, not {said}")
    } else if role == Role::User && guarded {
        refuse!(
            "a {class} is the owner's: it has no claim and requires nothing; a gate names --decision-scope or --blocks-agent"
        )
    } else if gives_terms && !is_gate {
        refuse!("--global-gate, --blocks-agent, --decision-scope and --unblocks-todo-id need --task-class user_gate")
    } else if let Some(own) = unblocked.filter(|todo| todo.class.role() == Role::User) {
        refuse!("{} is the owner's own; --unblocks-todo-id names an agent's todo", own.id)
    } else if !is_monitor && (args.cadence.is_some() || args.next_due_at.is_some() || gives_end) {
        refuse!("--cadence, --next-due-at, --expires-at and --watch-only need --task-class continuous_monitor")
    } else if is_monitor && (args.target_key.is_none() || args.cadence.is_none()) {
        refuse!("a monitor needs --target-key and --cadence, such as --target-key ci --cadence 30m")
    } else if is_monitor && !gives_end {
        refuse!("a monitor needs an end: give --expires-at, or --watch-only to keep it without one")
    } else if if waits { status == TodoStatus::Open } else { needs_condition } {
        refuse!("--status deferred goes with --resume-when resume_at:TIME or --resume-when todo_done:ID")
    } else if args.global_gate && args.blocks_agent.is_some() {
        refuse!("--global-gate contradicts --blocks-agent; keep one of them")
    }
    Ok(status)
}

pub fn validator(flags: &cli::OwnValidator) -> Result<Option<Vec<String>>> {
    match (&flags.validation_command, &flags.validation_command_json) {
        (Some(_), Some(_)) => Err(failure!(Usage, "give --validation-command or --validation-command-json, not both")),
        (line, argv) => Ok(line.as_deref().map(shell).or(argv.clone())),
    }
}

fn gate(board: &Board, unblocked: Option<Todo>, args: &cli::TodoAdd) -> Result<GateTerms> {
    let blocks_agent = board.agent_if_named(args.blocks_agent.as_deref())?;
    let scope = args.decision_scope.as_deref().map(str::parse).transpose()?;
    let terms =
        GateTerms { reach: Reach::Goal, blocks_agent, scope, todo_id: unblocked.map(|todo| todo.id), turn: None };
    Ok(terms.reaching(args.global_gate, false, board.goal.agents().len())?.value)
}

fn monitor(board: &Board, args: &cli::TodoAdd) -> Option<Monitor> {
    let (target, cadence) = args.target_key.as_ref().zip(args.cadence)?;
    Some(Monitor {
        cadence,
        next_due_at: args.next_due_at.unwrap_or(time::after(board.now, cadence)),
        expires_at: args.expires_at,
        watch_only: args.watch_only,
        handle: args.observation_handle.as_ref().unwrap_or(target).clone(),
        material_change_rule: args.material_change_rule.as_deref().unwrap_or(DEFAULT_MATERIAL_CHANGE_RULE).to_owned(),
        last_result_hash: None,
    })
}
