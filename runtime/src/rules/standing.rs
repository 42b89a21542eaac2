//! Keeps each todo indexed under the standing that the spec gives it.
//!
//! A standing is stored when its todo is saved, but time, a new write scope or a new spec can change it without a
//! save. A writer stores those changes before it does anything else; a reader lays them over the index.

use jiff::Timestamp;
use loopx_generated::{FINGERPRINT, PAST_DUE, ResumesOn, Standing, TodoFacts, TodoReadings, WOKEN_STATUS};

use super::{Access, Board, coverage};
use crate::model::{Result, ResumeWhen, Todo, digest};

pub fn facts(board: &Board, todo: &Todo) -> Result<TodoFacts> {
    let (mut for_time, mut for_todo) = (false, false);
    for condition in &todo.resume_when {
        match condition {
            ResumeWhen::At(time) => for_time |= *time > board.now,
            ResumeWhen::TodoDone(id) => for_todo |= !board.store.todo(id)?.is_some_and(|it| it.satisfies_followers()),
        }
    }
    let resumes_on = match todo.resume_when[..] {
        [] => ResumesOn::Nothing,
        _ if for_todo => ResumesOn::Todo,
        _ => ResumesOn::Time,
    };
    let condition_met = !todo.resume_when.is_empty() && !for_time && !for_todo;
    let approved = |scope: &_| todo.approved_scopes.contains(scope);
    let monitor = todo.monitor.as_ref();
    Ok(TodoFacts {
        class: todo.class,
        status: todo.status,
        resumes_on,
        condition_met,
        stops_agents: todo.gate.as_ref().is_some_and(|gate| gate.reach.stops_agents()),
        covered: todo.completion.is_none() && coverage::is_covered(board, todo)?,
        unapproved: !todo.required_scopes.iter().all(approved),
        ungranted: !todo.capability_scopes().all(|scope| approved(&scope)) || path_out_of_scope(board, todo).is_some(),
        due: monitor.is_some_and(|monitor| monitor.next_due_at <= board.now),
        expired: monitor.and_then(|monitor| monitor.expires_at).is_some_and(|expiry| expiry <= board.now),
        todo_readings: TodoReadings::read(todo)?,
    })
}

pub fn path_out_of_scope<'t>(board: &Board, todo: &'t Todo) -> Option<&'t String> {
    todo.required_write_scopes.iter().find(|path| !board.goal.write_scope().allows(path))
}

/// Derives the standing and the next wake.
pub fn derive(board: &Board, todo: &mut Todo) -> Result<()> {
    let facts = facts(board, todo)?;
    todo.standing = facts.standing().value;
    if facts.wakes() {
        (todo.status, todo.resume_when) = (WOKEN_STATUS, Vec::new());
    }
    let resume = todo.resume_when.iter().filter_map(|condition| match condition {
        ResumeWhen::At(time) => Some(*time),
        ResumeWhen::TodoDone(_) => None,
    });
    let watch = todo.monitor.iter().flat_map(|monitor| [Some(monitor.next_due_at), monitor.expires_at]).flatten();
    todo.wake_at = resume.chain(watch).filter(|time| *time > board.now && todo.standing.live()).min();
    Ok(())
}

/// Stores a todo with what is derived from it. It does not count as a change to the plan.
pub(super) fn requeue(board: &mut Board, todo: &mut Todo) -> Result<()> {
    let before = board.store.todo(&todo.id)?;
    derive(board, todo)?;
    if before.as_ref() == Some(todo) {
        return Ok(());
    }
    if let Some(before) = &before {
        board.state.count(before, -1);
    }
    board.state.count(todo, 1);
    if PAST_DUE.contains(&todo.standing) {
        board.state.queued_at = board.state.queued_at.max(Some(board.now));
    }
    let listed = |todo: &Todo| (todo.status, todo.text());
    board.listing_changed |= before.as_ref().map(listed) != Some(listed(todo));
    board.store.put_todo(before.as_ref(), todo)
}

pub fn catch_up(board: &mut Board) -> Result<()> {
    let to_write = board.access != Access::Read;
    let scope = board.goal.coordination.write_scope.iter().map(String::as_str);
    let under = digest(&scope.chain([FINGERPRINT]).collect::<Vec<_>>());
    let stale = if board.state.queued_under == under { moved_by_time(board)? } else { moved_at_all(board, to_write)? };
    for mut todo in stale {
        if to_write {
            requeue(board, &mut todo)?;
        } else if !board.drift.contains_key(&todo.id) {
            let status = todo.status;
            board.state.count(&todo, -1);
            derive(board, &mut todo)?;
            // Lists page by the stored status, so its counts stay as they are.
            board.state.count(&Todo { status, ..todo.clone() }, 1);
            board.drift.insert(todo.id.clone(), todo);
        }
    }
    board.state.queued_under = under;
    Ok(())
}

fn moved_by_time(board: &Board) -> Result<Vec<Todo>> {
    let mut stale = board.store.todos_waking_by(board.now)?;
    if board.state.queued_at.is_some_and(|then| then > board.now) {
        for &standing in PAST_DUE {
            stale.extend(board.store.todos_standing(standing)?);
        }
    }
    Ok(stale)
}

/// Looks at every todo. A new spec may also rank it, or count its capabilities, otherwise than its row does.
fn moved_at_all(board: &Board, to_write: bool) -> Result<Vec<Todo>> {
    let mut stale = Vec::new();
    board.store.sweep_todos(to_write, &mut |stored, well_filed| {
        if stored.standing != Standing::Done {
            let mut derived = stored.clone();
            derive(board, &mut derived)?;
            stale.extend((derived != stored || !well_filed).then_some(stored));
        }
        Ok(())
    })?;
    Ok(stale)
}

/// When a todo is next woken by time.
pub fn first_wake(board: &Board) -> Result<Option<Timestamp>> {
    let indexed = board.store.first_wake_after(board.now)?;
    Ok(board.drift.values().filter_map(|todo| todo.wake_at).chain(indexed).min())
}
