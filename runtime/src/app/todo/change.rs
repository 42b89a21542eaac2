//! `todo claim` and `todo update`.

use loopx_generated::{Continuation, TodoEvent, TodoStatus, cli};

use super::add::validator;
use super::finish::{completion, finish};
use super::show::Changed;
use super::{is_agent, mask_agents_words};
use crate::model::{AgentId, InstanceId, Result, Todo, refuse};
use crate::ports::{Context, Project};
use crate::rules::todos::{self, split_priority};
use crate::rules::{Actor, Board, Finish, ending, lifecycle};

pub fn claim(context: &Context, args: cli::TodoClaim) -> Result<Changed> {
    let who = &args.one_todo.who;
    Project::find(context)?.write(who.of_goal.goal_id.as_deref(), |board| {
        let agent = board.agent_if_named(who.agent_id.as_deref())?;
        let claimant = board.agent(args.claimed_by.as_deref().or(agent.as_deref()))?;
        if agent.is_some_and(|agent| agent != claimant) {
            refuse!("an agent claims only for itself; the owner assigns a todo by leaving out --agent-id");
        }
        let mut todo = todos::get(board, &args.one_todo.todo_id)?;
        let changed = give(board, &mut todo, claimant)?;
        if changed {
            todos::save(board, &mut todo)?;
        }
        Ok(Changed::of(board, todo, changed))
    })
}

fn give(board: &mut Board, todo: &mut Todo, claimant: AgentId) -> Result<bool> {
    lifecycle::apply(board, todo, TodoEvent::Claim, Actor { agent: Some(&claimant), instance: None })?;
    Ok(todo.claimed_by.replace(claimant.clone()) != Some(claimant))
}

pub fn update(context: &Context, mut args: cli::TodoUpdate) -> Result<Changed> {
    let texts = [&mut args.text, &mut args.reason, &mut args.completion.note, &mut args.completion.evidence];
    mask_agents_words(context, &args.one_todo.who, texts.into_iter().flatten());
    let (project, instance) = (Project::find(context)?, args.completion.turn_instance_id.clone().map(InstanceId::from));
    let edit = |board: &mut Board, todo: &mut Todo, actor: Actor| {
        edit(board, todo, actor, &args, is_agent(context, &args.one_todo.who))
    };
    if args.status == Some(TodoStatus::Done) {
        let request = |board: &Board, _: &Todo| {
            Ok(Finish {
                reason: args.reason.clone(),
                ..completion(board, &args.completion, &cli::Successor::default())?
            })
        };
        return finish(&project, &args.one_todo, instance.as_ref(), request, Some(&edit));
    }
    let changed = project.write(args.one_todo.who.of_goal.goal_id.as_deref(), |board| {
        let agent = board.agent_if_named(args.one_todo.who.agent_id.as_deref())?;
        let actor = Actor { agent: agent.as_ref(), instance: instance.as_ref() };
        let before = todos::get(board, &args.one_todo.todo_id)?;
        let mut todo = before.clone();
        edit(board, &mut todo, actor)?;
        let until = todos::conditions(board, &args.resume_when, Some(&todo.id))?;
        if args.completion.decision_outcome.is_some() || args.completion.answer.is_some() {
            refuse!("--decision-outcome and --answer close a gate; use `todo complete`, or add --status done");
        }
        let event = match (args.status, until.is_empty()) {
            (None, true) => None,
            (None, false) => Some(TodoEvent::Defer),
            (Some(TodoStatus::Open), false) => refuse!("--resume-when goes with --status deferred or blocked"),
            (Some(TodoStatus::Open), true) if todo.status == TodoStatus::Open => None,
            (Some(asked), _) => Some(asked.reached_by()),
        };
        if let Some(event) = event {
            lifecycle::set_aside(board, &mut todo, event, actor, until, args.reason.clone())?;
        } else if todo != before {
            todos::save(board, &mut todo)?;
        }
        if args.completion.no_follow_up && todo.completion.is_some() {
            ending::declare(board, Some(Continuation::NoFollowup));
        }
        let changed = todo != before;
        Ok(Changed::of(board, todo, changed))
    })?;
    if args.completion.no_follow_up { changed.audited(&project, &[]) } else { Ok(changed) }
}

/// The changes of `todo update` that leave the status alone.
fn edit(board: &mut Board, todo: &mut Todo, actor: Actor, args: &cli::TodoUpdate, by_agent: bool) -> Result<()> {
    let mut priority = args.priority;
    if let Some(text) = &args.text {
        let (title, written) = split_priority(text, priority)?;
        priority = written;
        if title != todo.title {
            lifecycle::apply(board, todo, TodoEvent::Rewrite, actor)?;
            todo.title = title;
        }
    }
    if let Some(argv) = validator(&args.own_validator)?.filter(|argv| Some(argv) != todo.validator.as_ref()) {
        lifecycle::apply(board, todo, TodoEvent::SetValidator, actor)?;
        (todo.validator, todo.validator_by_agent) = (Some(argv), by_agent);
    }
    let heir = board.agent_if_named(args.claimed_by.as_deref())?;
    if todo.claimed_by.is_some() && (args.clear_claim || heir.is_some() && heir != todo.claimed_by) {
        lifecycle::apply(board, todo, TodoEvent::Release, actor)?;
        todo.claimed_by = None;
    }
    let before = todo.clone();
    todo.priority = priority.unwrap_or(todo.priority);
    todo.note = args.completion.note.clone().or(args.completion.evidence.clone()).or(todo.note.take());
    todo.reason = args.reason.clone().or(todo.reason.take());
    for typed in &args.successor_todo_id {
        let id = todos::get(board, typed)?.id;
        if id == todo.id {
            refuse!("a todo cannot be its own successor");
        }
        todo.successor_ids.retain(|known| *known != id);
        todo.successor_ids.push(id);
        todo.no_followup = false;
    }
    todo.no_followup |= args.completion.no_follow_up;
    if *todo != before {
        lifecycle::apply(board, todo, TodoEvent::Annotate, actor)?;
    }
    heir.map_or(Ok(()), |heir| give(board, todo, heir).map(drop))
}
