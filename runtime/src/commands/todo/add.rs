//! `todo add`: turns the flags into a todo, a gate or a monitor.

use loopx_generated::cli::{Globals, OwnValidator, TodoAdd};
use loopx_generated::*;
use serde::Serialize;

use super::TodoRow;
use crate::board::{Added, Board, split_priority};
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

pub fn add(globals: &Globals, mut args: TodoAdd) -> Result<TodoAdded> {
    super::mask_agents_words(&args.who, [&mut args.text, &mut args.words, &mut args.note].into_iter().flatten());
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
    let class = args.task_class.unwrap_or(DEFAULT_TASK_CLASS);
    let (title, priority) = split_priority(text, args.priority)?;
    let resume_when = board.conditions(&args.resume_when, "")?;
    let unblocked = args.unblocks_todo_id.as_deref().map(|id| board.todo(id)).transpose()?;
    let mut todo = Todo {
        priority: priority.unwrap_or(class.priority()),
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
        ..Todo::draft(title, class, board.now)
    };
    todo.validator_by_agent = todo.validator.is_some() && super::is_agent(&args.who);
    todo.status = first_status(board, &todo, unblocked.as_ref(), args)?;
    todo.gate = (class == TaskClass::UserGate).then(|| gate(board, unblocked, args)).transpose()?;
    todo.monitor = monitor(board, args);
    crate::issue_fix::check_new_todo(board, &todo)?;
    Ok(todo)
}

/// The spec also refuses here what does not go together.
fn first_status(board: &Board, todo: &Todo, unblocked: Option<&Todo>, args: &TodoAdd) -> Result<TodoStatus> {
    let names_reach = args.global_gate || args.blocks_agent.is_some();
    let gives_end = args.expires_at.is_some() || args.watch_only;
    let facts = NewTodo {
        class: todo.class,
        names_class: args.task_class.is_some(),
        says_agent: args.role == Some(Role::Agent),
        says_user: args.role == Some(Role::User),
        asked: args.status.unwrap_or(todo.status),
        names_status: args.status.is_some(),
        gives_condition: !todo.resume_when.is_empty(),
        guarded: todo.scopes().next().is_some() || !todo.required_write_scopes.is_empty() || todo.claimed_by.is_some(),
        gives_gate_terms: names_reach || args.decision_scope.is_some() || unblocked.is_some(),
        unblocks_owners_todo: unblocked.is_some_and(|todo| todo.class.role() == Role::User),
        gives_monitor_terms: args.cadence.is_some() || args.next_due_at.is_some() || gives_end,
        gives_target_and_cadence: args.target_key.is_some() && args.cadence.is_some(),
        gives_end,
    };
    let phrases = || board.phrases().with("class", todo.class.as_str()).todo(unblocked.map(|todo| todo.id.as_str()));
    Ok(facts.first_status().map_err(|refusal| phrases().refusal(refusal))?.value)
}

pub fn validator(flags: &OwnValidator) -> Result<Option<Vec<String>>> {
    match (&flags.validation_command, &flags.validation_command_json) {
        (Some(_), Some(_)) => {
            Err(Error::Usage("give --validation-command or --validation-command-json, not both".into()))
        }
        (line, argv) => Ok(line.as_deref().map(shell).or(argv.clone())),
    }
}

fn gate(board: &Board, unblocked: Option<Todo>, args: &TodoAdd) -> Result<GateTerms> {
    let blocks_agent = board.agent_if_named(args.blocks_agent.as_deref())?;
    let facts = GateRequest {
        asked_about_todo: false,
        global: args.global_gate,
        names_agent: blocks_agent.is_some(),
        has_scope: args.decision_scope.is_some(),
        agents: board.goal.agents().len() as i64,
    };
    facts.check()?;
    Ok(GateTerms {
        reach: facts.reach().map_err(|refusal| board.phrases().refusal(refusal))?.value,
        blocks_agent,
        scope: args.decision_scope.as_deref().map(str::parse).transpose()?,
        todo_id: unblocked.map(|todo| todo.id),
    })
}

fn monitor(board: &Board, args: &TodoAdd) -> Option<Monitor> {
    let (target, cadence) = args.target_key.as_ref().zip(args.cadence)?;
    Some(Monitor {
        cadence,
        next_due_at: args.next_due_at.unwrap_or(clock::after(board.now, cadence)),
        expires_at: args.expires_at,
        watch_only: args.watch_only,
        handle: args.observation_handle.as_ref().unwrap_or(target).clone(),
        material_change_rule: args.material_change_rule.as_deref().unwrap_or(DEFAULT_MATERIAL_CHANGE_RULE).to_owned(),
        last_result_hash: None,
    })
}

impl Reply for TodoAdded {
    fn markdown(&self) -> String {
        format!("{} {}", if self.added { "Added" } else { "Already there:" }, self.todo.line())
    }
}
