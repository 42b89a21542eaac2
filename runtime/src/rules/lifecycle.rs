//! Moves todos and gates through the spec's lifecycles.

use loopx_generated::{Change, Observation, POLL_CLASSIFICATION, Stranded, TodoEvent, TodoStatus};

use super::{Access, Board, coverage, ledger, standing, todos};
use crate::model::{
    AgentId, Code, Excused, InstanceId, LedgerRow, Link, Result, ResumeWhen, RowKind, Todo, refuse, time,
};

/// Who asks for a change. The default is the owner.
#[derive(Clone, Copy, Debug, Default)]
pub struct Actor<'a> {
    pub agent: Option<&'a AgentId>,
    /// The turn that the change belongs to.
    pub instance: Option<&'a InstanceId>,
}

/// For a request that says nothing beside its event.
pub(super) fn change(board: &Board, todo: &Todo, event: TodoEvent, actor: Actor) -> Result<Change> {
    Ok(Change {
        todo_facts: standing::facts(board, todo)?,
        event,
        by_owner: actor.agent.is_none(),
        claimed_by_other: todo.claimed_by.is_some() && todo.claimed_by.as_ref() != actor.agent,
        in_other_turn: board.running.another_has(&todo.id, actor.agent),
        agent_stopped: coverage::is_stopped(board, actor.agent),
        gives_condition: false,
        gives_outcome: false,
        gives_successor: false,
        repeats: false,
        outdated: outdates_tick(board, todo, actor)?,
        has_validator: todo.validator.is_some(),
        refused: todo.refused,
    })
}

/// The status that the lifecycle gives, or its refusal. Nothing changes.
pub(super) fn next_status(board: &Board, todo: &Todo, change: &Change) -> Result<TodoStatus> {
    change.check()?;
    let moved = if todo.gate.is_some() { change.gate_life() } else { change.todo_life() };
    Ok(moved.map_err(|refusal| refusal.fill(&board.about().todo(Some(&todo.id))))?.value)
}

/// Applies an event to a todo, which the caller then saves.
pub fn apply(board: &mut Board, todo: &mut Todo, event: TodoEvent, actor: Actor) -> Result<()> {
    enact(board, todo, actor, change(board, todo, event, actor)?)
}

pub(super) fn enact(board: &Board, todo: &mut Todo, actor: Actor, change: Change) -> Result<()> {
    todo.status = next_status(board, todo, &change)?;
    todo.approved_scopes.retain(|_| change.keeps_approvals().value);
    if !change.event.outdates() {
        return Ok(());
    }
    let before = todo.reference();
    todo.revision += 1;
    // An agent knows what it changed itself, so its own tick stays current.
    let Some(agent) = actor.agent else { return Ok(()) };
    board.change_agent(agent, |state| {
        let decided = state.tick.iter_mut().flat_map(|tick| &mut tick.todos);
        decided.filter(|decided| **decided == before).for_each(|decided| decided.revision = todo.revision);
    })
}

/// Blocks, defers or reopens a todo, and saves it.
pub fn set_aside(
    board: &mut Board,
    todo: &mut Todo,
    event: TodoEvent,
    actor: Actor,
    until: Vec<ResumeWhen>,
    reason: Option<String>,
) -> Result<()> {
    enact(board, todo, actor, Change { gives_condition: !until.is_empty(), ..change(board, todo, event, actor)? })?;
    (todo.resume_when, todo.reason, todo.refused) = (until, reason, false);
    todos::save(board, todo)
}

/// Wakes the todos that wait for a finished one. If it will never be done they wait for its successor, or block.
pub(super) fn release_followers(board: &mut Board, finished: &Todo) -> Result<()> {
    for mut follower in board.store.linked(Link::After(&finished.id))? {
        if finished.satisfies_followers() {
            todos::save(board, &mut follower)?;
            continue;
        }
        let heir = finished.completion.as_ref().and_then(|end| end.superseded_by.clone());
        let heir = heir.map(|id| todos::condition(board, ResumeWhen::TodoDone(id), Some(&follower.id))).transpose();
        let mut until = Vec::from_iter(heir.except(Code::Refused)?.ok().flatten());
        let event = Stranded { has_heir: !until.is_empty(), is_gate: follower.gate.is_some() }.fate().value.event();
        if !until.is_empty() {
            let gone = ResumeWhen::TodoDone(finished.id.clone());
            until.extend(follower.resume_when.iter().filter(|condition| **condition != gone).cloned());
        }
        let reason = format!("it waited for {}, which was superseded or refused", finished.id);
        set_aside(board, &mut follower, event, Actor::default(), until, Some(reason))?;
    }
    Ok(())
}

/// Notes what was observed. A monitor is next due one cadence from now.
pub fn poll(board: &mut Board, todo: Option<Todo>, actor: Actor, seen: Option<&Observation>) -> Result<LedgerRow> {
    let material_change = seen.is_some_and(|seen| seen.material_change);
    let todo_id = todo.as_ref().map(|todo| todo.id.clone());
    if let Some(mut todo) = todo {
        apply(board, &mut todo, TodoEvent::Poll, actor)?;
        let Some(monitor) = &mut todo.monitor else { refuse!("{} is not a monitor", todo.id) };
        todo.found_change = material_change && board.access != Access::Turn;
        monitor.next_due_at = time::after(board.now, monitor.cadence);
        monitor.last_result_hash = seen.map(|seen| seen.result_hash.clone()).or(monitor.last_result_hash.take());
        if material_change { todos::save(board, &mut todo)? } else { standing::requeue(board, &mut todo)? }
    }
    let (result_hash, material_change) = (seen.map(|seen| seen.result_hash.clone()), Some(material_change));
    let row = LedgerRow::new(RowKind::Poll, POLL_CLASSIFICATION, actor.agent);
    ledger::append(board, LedgerRow { todo_id, result_hash, material_change, ..row })
}

/// Whether the actor's tick was decided for an older state of this todo.
fn outdates_tick(board: &Board, todo: &Todo, actor: Actor) -> Result<bool> {
    let (Some(agent), Some(instance)) = (actor.agent, actor.instance) else { return Ok(false) };
    let tick = board.store.agent(agent)?.tick.filter(|tick| tick.instance == *instance);
    Ok(tick.into_iter().flat_map(|tick| tick.todos).any(|seen| seen.id == todo.id && seen.revision != todo.revision))
}
