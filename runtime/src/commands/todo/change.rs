//! `todo claim` and `todo update`.

use loopx_generated::cli::*;
use loopx_generated::{ClaimRequest, Continuation, Move, StatusRequest, TodoEvent, TodoStatus};

use super::add::validator;
use super::finish::{completion, finish};
use super::reply::Changed;
use crate::Result;
use crate::board::{Actor, Board, Finish, split_priority};
use crate::error::refuse;
use crate::project::Project;
use crate::state::Todo;

pub fn claim(globals: &Globals, args: TodoClaim) -> Result<Changed> {
    let who = &args.one_todo.who;
    Project::open(globals)?.write(who.of_goal.goal_id.as_deref(), |board| {
        let agent = board.agent_if_named(who.agent_id.as_deref())?;
        let claimant = board.agent(args.claimed_by.as_deref().or(agent.as_deref()))?;
        let request = ClaimRequest { by_owner: agent.is_none(), for_itself: agent.as_ref() == Some(&claimant) };
        request.may_claim().map_err(|refusal| board.phrases().refusal(refusal))?;
        let mut todo = board.todo(&args.one_todo.todo_id)?;
        let changed = give(board, &mut todo, claimant)?;
        if changed {
            board.save(&mut todo)?;
        }
        Ok(Changed::of(board, todo, changed))
    })
}

fn give(board: &mut Board, todo: &mut Todo, claimant: String) -> Result<bool> {
    board.apply(todo, TodoEvent::Claim, Actor { agent: Some(&claimant), instance: None })?;
    Ok(todo.claimed_by.replace(claimant.clone()) != Some(claimant))
}

pub fn update(globals: &Globals, mut args: TodoUpdate) -> Result<Changed> {
    let texts = [&mut args.text, &mut args.reason, &mut args.completion.note, &mut args.completion.evidence];
    super::mask_agents_words(&args.one_todo.who, texts.into_iter().flatten());
    let project = Project::open(globals)?;
    let edit = |board: &mut Board, todo: &mut Todo, actor: Actor| edit(board, todo, actor, &args);
    if args.status == Some(TodoStatus::Done) {
        let request = |board: &Board, _: &Todo| {
            Ok(Finish { reason: args.reason.clone(), ..completion(board, &args.completion, &Successor::default())? })
        };
        return finish(&project, &args.one_todo, args.completion.turn_instance_id.as_deref(), request, Some(&edit));
    }
    let changed = project.write(args.one_todo.who.of_goal.goal_id.as_deref(), |board| {
        let agent = board.agent_if_named(args.one_todo.who.agent_id.as_deref())?;
        let actor = Actor { agent: agent.as_deref(), instance: args.completion.turn_instance_id.as_deref() };
        let before = board.todo(&args.one_todo.todo_id)?;
        let mut todo = before.clone();
        edit(board, &mut todo, actor)?;
        let until = board.conditions(&args.resume_when, &todo.id)?;
        let request = StatusRequest {
            status: todo.status,
            asked: args.status.unwrap_or(todo.status),
            names_status: args.status.is_some(),
            gives_condition: !until.is_empty(),
            gives_answer: args.completion.decision_outcome.is_some() || args.completion.answer.is_some(),
        };
        let asked = request.requested().map_err(|refusal| board.phrases().refusal(refusal))?.value;
        if asked != Move::Keep {
            board.set_aside(&mut todo, asked.event(), actor, until, args.reason.clone())?;
        } else if todo != before {
            board.save(&mut todo)?;
        }
        if args.completion.no_follow_up && todo.completion.is_some() {
            board.declare(Some(Continuation::NoFollowup));
        }
        let changed = todo != before;
        Ok(Changed::of(board, todo, changed))
    })?;
    if args.completion.no_follow_up { changed.audited(&project, &[]) } else { Ok(changed) }
}

/// The changes of `todo update` that leave the status alone.
fn edit(board: &mut Board, todo: &mut Todo, actor: Actor, args: &TodoUpdate) -> Result<()> {
    let mut priority = args.priority;
    if let Some(text) = &args.text {
        let (title, written) = split_priority(text, priority)?;
        priority = written;
        if title != todo.title {
            board.apply(todo, TodoEvent::Rewrite, actor)?;
            todo.title = title;
        }
    }
    if let Some(argv) = validator(&args.own_validator)?.filter(|argv| Some(argv) != todo.validator.as_ref()) {
        board.apply(todo, TodoEvent::SetValidator, actor)?;
        (todo.validator, todo.validator_by_agent) = (Some(argv), super::is_agent(&args.one_todo.who));
    }
    let heir = board.agent_if_named(args.claimed_by.as_deref())?;
    if todo.claimed_by.is_some() && (args.clear_claim || heir.is_some() && heir != todo.claimed_by) {
        board.apply(todo, TodoEvent::Release, actor)?;
        todo.claimed_by = None;
    }
    let before = todo.clone();
    todo.priority = priority.unwrap_or(todo.priority);
    todo.note = args.completion.note.clone().or(args.completion.evidence.clone()).or(todo.note.take());
    todo.reason = args.reason.clone().or(todo.reason.take());
    for typed in &args.successor_todo_id {
        let id = board.todo(typed)?.id;
        if id == todo.id {
            refuse!("a todo cannot be its own successor");
        }
        todo.successor_ids.retain(|known| *known != id);
        todo.successor_ids.push(id);
        todo.no_followup = false;
    }
    todo.no_followup |= args.completion.no_follow_up;
    if *todo != before {
        board.apply(todo, TodoEvent::Annotate, actor)?;
    }
    heir.map_or(Ok(()), |heir| give(board, todo, heir).map(drop))
}
