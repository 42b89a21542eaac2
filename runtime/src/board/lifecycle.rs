//! Moves todos and gates through the spec's lifecycles.

use loopx_generated::*;

use super::Board;
use crate::error::refuse;
use crate::state::{Link, ResumeWhen, Run, RunKind, Todo};
use crate::{Result, clock};

/// Who asks for a change. The default is the owner.
#[derive(Clone, Copy, Debug, Default)]
pub struct Actor<'a> {
    pub agent: Option<&'a str>,
    /// The turn that the change belongs to.
    pub instance: Option<&'a str>,
}

/// What a request says beside its event.
#[derive(Clone, Copy, Default)]
pub(super) struct Particulars {
    pub gives_condition: bool,
    pub gives_outcome: bool,
    pub gives_successor: bool,
    pub repeats: bool,
}

impl Board<'_> {
    pub(super) fn change(&self, todo: &Todo, event: TodoEvent, actor: Actor, says: Particulars) -> Result<Change> {
        let change = Change {
            todo_facts: self.todo_facts(todo)?,
            event,
            by_owner: actor.agent.is_none(),
            claimed_by_other: todo.claimed_by.is_some() && todo.claimed_by.as_deref() != actor.agent,
            in_other_turn: self.in_other_turn(&todo.id, actor.agent),
            agent_stopped: self.is_stopped(actor.agent),
            gives_condition: says.gives_condition,
            gives_outcome: says.gives_outcome,
            gives_successor: says.gives_successor,
            repeats: says.repeats,
            outdated: self.outdates_tick(todo, actor)?,
            has_validator: todo.validator.is_some(),
            refused: todo.refused,
        };
        change.check()?;
        Ok(change)
    }

    /// The status that the lifecycle gives, or its refusal. Nothing changes.
    pub(super) fn next_status(&self, todo: &Todo, change: &Change) -> Result<TodoStatus> {
        let moved = if todo.gate.is_some() { change.gate_life() } else { change.todo_life() };
        moved.map(|moved| moved.value).map_err(|refusal| self.phrases().todo(Some(&todo.id)).refusal(refusal))
    }

    /// Applies an event to a todo, which the caller then saves.
    pub fn apply(&mut self, todo: &mut Todo, event: TodoEvent, actor: Actor) -> Result<()> {
        self.apply_saying(todo, event, actor, Particulars::default())
    }

    pub(super) fn apply_saying(
        &mut self,
        todo: &mut Todo,
        event: TodoEvent,
        actor: Actor,
        says: Particulars,
    ) -> Result<()> {
        let change = self.change(todo, event, actor, says)?;
        todo.status = self.next_status(todo, &change)?;
        todo.approved_scopes.retain(|_| change.keeps_approvals().value);
        if !event.outdates() {
            return Ok(());
        }
        let before = todo.reference();
        todo.revision += 1;
        // An agent knows what it changed itself, so its own tick stays current.
        let Some(agent) = actor.agent else { return Ok(()) };
        self.change_agent(agent, |state| {
            let decided = state.tick.iter_mut().flat_map(|tick| &mut tick.todos);
            decided.filter(|decided| **decided == before).for_each(|decided| decided.revision = todo.revision);
        })
    }

    /// Blocks, defers or reopens a todo, and saves it.
    pub fn set_aside(
        &mut self,
        todo: &mut Todo,
        event: TodoEvent,
        actor: Actor,
        until: Vec<ResumeWhen>,
        reason: Option<String>,
    ) -> Result<()> {
        self.apply_saying(
            todo,
            event,
            actor,
            Particulars { gives_condition: !until.is_empty(), ..Particulars::default() },
        )?;
        (todo.resume_when, todo.reason, todo.refused) = (until, reason, false);
        self.save(todo)
    }

    /// Wakes the todos that wait for a finished one. If it will never be done they wait for its successor, or block.
    pub(super) fn release_followers(&mut self, finished: &Todo) -> Result<()> {
        for mut follower in self.tx.linked(Link::After(&finished.id))? {
            if finished.satisfies_followers() {
                self.save(&mut follower)?;
                continue;
            }
            let heir = finished.completion.as_ref().and_then(|end| end.superseded_by.clone());
            let mut until =
                Vec::from_iter(heir.and_then(|it| self.condition(ResumeWhen::TodoDone(it), &follower.id).ok()));
            let event = Stranded { has_heir: !until.is_empty(), is_gate: follower.gate.is_some() }.fate().value.event();
            if !until.is_empty() {
                let gone = ResumeWhen::TodoDone(finished.id.clone());
                until.extend(follower.resume_when.iter().filter(|condition| **condition != gone).cloned());
            }
            let reason = format!("it waited for {}, which was superseded or refused", finished.id);
            self.set_aside(&mut follower, event, Actor::default(), until, Some(reason))?;
        }
        Ok(())
    }

    /// Notes what was observed. A monitor is next due one cadence from now.
    pub fn poll(&mut self, todo: Option<Todo>, actor: Actor, seen: Option<&Observation>) -> Result<Run> {
        let material_change = seen.is_some_and(|seen| seen.material_change);
        let todo_id = todo.as_ref().map(|todo| todo.id.clone());
        if let Some(mut todo) = todo {
            self.apply(&mut todo, TodoEvent::Poll, actor)?;
            let Some(monitor) = &mut todo.monitor else { refuse!("{} is not a monitor", todo.id) };
            todo.found_change = material_change && !self.in_turn;
            monitor.next_due_at = clock::after(self.now, monitor.cadence);
            monitor.last_result_hash = seen.map(|seen| seen.result_hash.clone()).or(monitor.last_result_hash.take());
            if material_change { self.save(&mut todo)? } else { self.requeue(&mut todo)? }
        }
        self.append(Run {
            kind: RunKind::Poll,
            classification: POLL_CLASSIFICATION.to_owned(),
            agent_id: actor.agent.map(str::to_owned),
            todo_id,
            result_hash: seen.map(|seen| seen.result_hash.clone()),
            material_change: Some(material_change),
            ..Run::default()
        })
    }

    /// Whether a gate stops this agent as a whole. A governed turn was admitted before any such gate opened.
    pub(super) fn is_stopped(&self, agent: Option<&str>) -> bool {
        let Some(agent) = agent.filter(|_| !self.in_turn) else { return false };
        STOP_AN_AGENT.iter().any(|&standing| self.state.queued(standing, |whom| ["", agent].contains(&whom)) > 0)
    }

    /// Whether the actor's tick was decided for an older state of this todo.
    fn outdates_tick(&self, todo: &Todo, actor: Actor) -> Result<bool> {
        let (Some(agent), Some(instance)) = (actor.agent, actor.instance) else { return Ok(false) };
        let tick = self.tx.agent(agent)?.tick.filter(|tick| tick.instance == instance);
        Ok(tick
            .into_iter()
            .flat_map(|tick| tick.todos)
            .any(|seen| seen.id == todo.id && seen.revision != todo.revision))
    }
}
