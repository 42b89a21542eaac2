//! `todo add`: turns the flags into a todo, a gate or a monitor.

use loopx_generated::cli::{Globals, OwnValidator, TodoAdd};
use loopx_generated::*;
use serde::Serialize;

use super::todo_list::TodoRow;
use crate::board::{Added, Board, split_priority};
use crate::error::refuse;
use crate::output::Reply;
use crate::process::shell;
use crate::project::Project;
use crate::state::{GateTerms, Monitor, Todo, WriteScope};
use crate::{Error, Result, clock};

#[derive(Serialize)]
pub struct TodoAdded {
    goal_id: String,
    todo_id: String,
    added: bool,
    already_exists: bool,
    todo: TodoRow,
}

pub fn add(globals: &Globals, args: TodoAdd) -> Result<TodoAdded> {
    let text = match (&args.text, &args.words) {
        (Some(text), None) | (None, Some(text)) => text,
        _ => return Err(Error::Usage("give the todo's text once, as in: loopx todo add 'Write the index'".into())),
    };
    Project::open(globals)?.write(args.who.of_goal.goal_id.as_deref(), |board| {
        board.agent_if_named(args.who.agent_id.as_deref())?;
        let Added { todo, new } = board.add(draft(board, text, &args)?)?;
        Ok(TodoAdded {
            goal_id: board.goal.id.clone(),
            todo_id: todo.id.clone(),
            added: new,
            already_exists: !new,
            todo: TodoRow::brief(todo),
        })
    })
}

fn draft(board: &Board, text: &str, args: &TodoAdd) -> Result<Todo> {
    let class = match (args.task_class, args.role) {
        (Some(class), Some(role)) if class.role() != role => {
            refuse!("a {class} has the role {}, not {role}", class.role())
        }
        (Some(class), _) => class,
        (None, Some(Role::User)) => {
            refuse!("a user's todo needs --task-class user_gate, which blocks, or user_action, which notifies")
        }
        (None, _) => TaskClass::AdvancementTask,
    };
    let (title, priority) = split_priority(text, args.priority)?;
    let resume_when = args.resume_when.as_ref().map(|typed| board.condition(typed.parse()?, "")).transpose()?;
    let status = args.status.unwrap_or(if resume_when.is_some() { TodoStatus::Deferred } else { TodoStatus::Open });
    let waits_on_nothing = status == TodoStatus::Deferred || class == TaskClass::UserGate && status != TodoStatus::Open;
    if resume_when.is_none() && waits_on_nothing || resume_when.is_some() && status == TodoStatus::Open {
        refuse!("--status deferred goes with --resume-when resume_at:TIME or --resume-when todo_done:ID");
    }
    let todo = Todo {
        priority: priority.unwrap_or(class.priority()),
        status,
        resume_when,
        claimed_by: board.agent_if_named(args.claimed_by.as_deref())?,
        action_kind: args.action_kind.clone(),
        target_key: args.target_key.clone(),
        capability_binding_ref: args.capability_binding_ref.clone(),
        required_capabilities: args
            .required_capability
            .iter()
            .flat_map(|names| names.split(','))
            .map(|name| name.trim().to_lowercase())
            .filter(|name| !name.is_empty())
            .collect(),
        required_scopes: args.required_decision_scope.iter().map(|scope| scope.parse()).collect::<Result<_>>()?,
        required_write_scopes: args
            .required_write_scope
            .iter()
            .map(|path| WriteScope::entry(path))
            .collect::<Result<_>>()?,
        validator: validator(&args.own_validator)?,
        note: args.note.clone(),
        gate: gate(board, class, args)?,
        monitor: monitor(board, class, args)?,
        ..Todo::draft(title, class, board.now)
    };
    crate::issue_fix::check_new_todo(board, &todo)?;
    let guarded = todo.scopes().next().is_some() || !todo.required_write_scopes.is_empty() || todo.claimed_by.is_some();
    if class.role() == Role::User && guarded {
        refuse!(
            "a {class} is the owner's: it has no claim and requires nothing; a gate names --decision-scope or --blocks-agent"
        );
    }
    Ok(todo)
}

pub fn validator(flags: &OwnValidator) -> Result<Option<Vec<String>>> {
    match (&flags.validation_command, &flags.validation_command_json) {
        (Some(_), Some(_)) => {
            Err(Error::Usage("give --validation-command or --validation-command-json, not both".into()))
        }
        (line, argv) => Ok(line.as_deref().map(shell).or(argv.clone())),
    }
}

fn gate(board: &Board, class: TaskClass, args: &TodoAdd) -> Result<Option<GateTerms>> {
    let blocks_agent = board.agent_if_named(args.blocks_agent.as_deref())?;
    if class != TaskClass::UserGate {
        if args.global_gate
            || blocks_agent.is_some()
            || args.decision_scope.is_some()
            || args.unblocks_todo_id.is_some()
        {
            refuse!(
                "--global-gate, --blocks-agent, --decision-scope and --unblocks-todo-id need --task-class user_gate"
            );
        }
        return Ok(None);
    }
    let facts = GateRequest {
        asked_about_todo: false,
        global: args.global_gate,
        names_agent: blocks_agent.is_some(),
        has_scope: args.decision_scope.is_some(),
        agents: board.goal.agents().len() as i64,
    };
    facts.check()?;
    let named = args.unblocks_todo_id.as_deref().map(|id| board.todo(id)).transpose()?;
    if let Some(todo) = named.as_ref().filter(|todo| todo.class.role() != Role::Agent) {
        refuse!("{} is the owner's own; --unblocks-todo-id names an agent's todo", todo.id);
    }
    Ok(Some(GateTerms {
        reach: facts.reach().map_err(|refusal| board.phrases().refusal(refusal))?.value,
        blocks_agent,
        scope: args.decision_scope.as_deref().map(str::parse).transpose()?,
        todo_id: named.map(|todo| todo.id),
    }))
}

fn monitor(board: &Board, class: TaskClass, args: &TodoAdd) -> Result<Option<Monitor>> {
    if class != TaskClass::ContinuousMonitor {
        if args.cadence.is_some() || args.next_due_at.is_some() || args.expires_at.is_some() || args.watch_only {
            refuse!("--cadence, --next-due-at, --expires-at and --watch-only need --task-class continuous_monitor");
        }
        return Ok(None);
    }
    let (Some(target), Some(cadence)) = (&args.target_key, args.cadence) else {
        refuse!("a monitor needs --target-key and --cadence, such as --target-key ci --cadence 30m");
    };
    if args.expires_at.is_none() && !args.watch_only {
        refuse!("a monitor needs an end: give --expires-at, or --watch-only to keep it without one");
    }
    Ok(Some(Monitor {
        cadence,
        next_due_at: args.next_due_at.unwrap_or(clock::after(board.now, cadence)),
        expires_at: args.expires_at,
        watch_only: args.watch_only,
        handle: args.observation_handle.as_ref().unwrap_or(target).clone(),
        material_change_rule: args.material_change_rule.as_deref().unwrap_or(DEFAULT_MATERIAL_CHANGE_RULE).to_owned(),
        last_result_hash: None,
    }))
}

impl Reply for TodoAdded {
    fn markdown(&self) -> String {
        format!("{} {}", if self.added { "Added" } else { "Already there:" }, self.todo.line())
    }
}
