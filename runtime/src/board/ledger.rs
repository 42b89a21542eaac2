//! Writebacks, spends and voids. A governed turn and a cooperative tick both come through here.

use jiff::Timestamp;
use loopx_generated::*;

use super::Board;
use crate::error::refuse;
use crate::privacy::mask_in_place;
use crate::state::{Run, RunKind, Todo, TodoRef, count_on};
use crate::{Result, clock};

pub struct SpendRequest<'a> {
    pub agent: &'a str,
    pub instance: Option<&'a str>,
    pub todo_id: Option<&'a str>,
    pub slots: i64,
}

/// Whether a call that repeats a turn names another todo than the turn had.
fn is_for_another(recorded: &Run, named: Option<&str>) -> bool {
    named.is_some() && named != recorded.todo_id.as_deref()
}

impl Board<'_> {
    pub fn append(&mut self, mut run: Run) -> Result<Run> {
        run.generated_at = self.state.stamp(self.now);
        if clock::between(self.now, run.generated_at) > CLOCK_TOLERANCE {
            (run.clock, self.state.misdated_until) = (Some(self.now), Some(run.generated_at));
        }
        self.state.runs += 1;
        self.tx.append_run(&run, self.state.slots_spent)?;
        Ok(run)
    }

    pub fn run_of_turn(&self, agent: &str, instance: Option<&str>, kind: RunKind) -> Result<Option<Run>> {
        Ok(instance.map(|instance| self.tx.run_of_turn(agent, instance, kind)).transpose()?.flatten())
    }

    /// `decided` are the todos that the turn's decisions selected, as they saw them.
    pub fn writeback_facts(
        &self,
        agent: &str,
        run: &Run,
        todo: Option<&Todo>,
        decided: &[TodoRef],
    ) -> Result<Writeback> {
        let instance = run.turn_instance_id.as_deref();
        let earlier = self.run_of_turn(agent, instance, RunKind::Writeback)?;
        let progress = run.delivery_outcome.is_some_and(DeliveryOutcome::progress);
        let end = todo.as_ref().and_then(|todo| todo.completion.as_ref());
        let finished_here = end.is_some_and(|end| end.by.as_deref() == Some(agent));
        let seen = todo.as_ref().and_then(|todo| decided.iter().find(|seen| seen.id == todo.id));
        let facts = Writeback {
            written: earlier.is_some(),
            abandoned: self.run_of_turn(agent, instance, RunKind::Abandon)?.is_some(),
            names_turn: instance.is_some(),
            progress,
            names_todo: todo.is_some(),
            todo_standing: todo.as_ref().map_or(Standing::Done, |todo| todo.standing),
            outdated: seen.zip(todo.as_ref()).is_some_and(|(seen, todo)| seen.revision != todo.revision),
            taken: todo.as_ref().is_some_and(|todo| {
                todo.claimed_by.as_ref().is_some_and(|claimant| claimant != agent)
                    || self.in_other_turn(&todo.id, Some(agent))
                    || !finished_here && end.is_some_and(|end| end.by.is_some() || end.superseded)
            }),
            other_todo: match &earlier {
                Some(earlier) => is_for_another(earlier, todo.map(|todo| todo.id.as_str())),
                None => todo.is_some() && !decided.is_empty() && seen.is_none() && !finished_here,
            },
            quiet_monitor: !self.in_turn
                && end.is_none()
                && todo.as_ref().is_some_and(|todo| todo.monitor.is_some() && !todo.found_change),
            agent_stopped: (self.is_stopped(Some(agent)) || todo.as_ref().is_some_and(|todo| todo.refused))
                && !finished_here,
        };
        facts.check()?;
        Ok(facts)
    }

    /// Records what a turn delivered.
    pub fn write_back(
        &mut self,
        agent: &str,
        mut run: Run,
        decided: &[TodoRef],
        says_replanned: bool,
    ) -> Result<(Entry, Run)> {
        let todo = run.todo_id.as_deref().map(|id| self.todo(id)).transpose()?;
        let facts = self.writeback_facts(agent, &run, todo.as_ref(), decided)?;
        run.todo_id = todo.as_ref().map(|todo| todo.id.clone());
        let entry =
            facts.writeback().map_err(|refusal| self.phrases().todo(run.todo_id.as_deref()).refusal(refusal))?;
        if entry.value == Entry::Repeat
            && let Some(earlier) = self.run_of_turn(agent, run.turn_instance_id.as_deref(), RunKind::Writeback)?
        {
            return Ok((Entry::Repeat, earlier));
        }
        let texts = [&mut run.summary, &mut run.next_action, &mut run.vision];
        texts.into_iter().flatten().chain([&mut run.classification]).for_each(mask_in_place);
        let replanned = self.note_plan(agent, &run, says_replanned)?;
        if let Some(mut todo) = todo.filter(|todo| facts.progress && !replanned && todo.completion.is_none()) {
            todo.progress = (self.state.progress_turns(&todo) + 1, self.state.replans);
            todo.found_change = false;
            self.requeue(&mut todo)?;
        }
        self.note_focus(&run);
        run.agent_id = Some(agent.to_owned());
        (run.earned, run.unspent) = (Some(facts.earns().value), facts.earns().value);
        if !run.unspent {
            self.close_tick(agent, run.turn_instance_id.as_deref())?;
        }
        Ok((Entry::Append, self.append(run)?))
    }

    /// Says whether the writeback is a replan.
    fn note_plan(&mut self, agent: &str, run: &Run, says_replanned: bool) -> Result<bool> {
        let (last_todo, todos_seen) = self.change_agent(agent, |state| {
            (state.vision, state.before_plan) = (run.vision.clone().or(state.vision.take()), None);
            let last_todo = state.last_todo.clone();
            state.last_todo = run.todo_id.clone().or(last_todo.clone());
            (last_todo, std::mem::replace(&mut state.todos_seen, self.state.todos_written))
        })?;
        let last_todo = last_todo.map(|id| self.tx.todo(&id)).transpose()?.flatten();
        let facts = Replan {
            gives_vision: run.vision.is_some(),
            says_replanned,
            todos_added: self.state.todos_written > todos_seen,
            turns_on_todo: last_todo.map_or(0, |todo| self.state.progress_turns(&todo)),
        };
        let replanned = facts.replanned().value;
        self.state.replans += i64::from(replanned);
        Ok(replanned)
    }

    fn note_focus(&mut self, run: &Run) {
        self.state.focus_requested = run.classification.trim().eq_ignore_ascii_case(FOCUS_WAIT_CLASSIFICATION);
        let facts = Floor {
            states_outcome: run.delivery_outcome.is_some(),
            progress: run.delivery_outcome.is_some_and(DeliveryOutcome::progress),
            streak: self.state.surface_streak,
            threshold: self.goal.surface_streak_threshold(),
        };
        self.state.surface_streak = count_on(self.state.surface_streak, facts.surface_streak().value);
    }

    /// Uses up one writeback.
    pub fn spend(&mut self, request: SpendRequest) -> Result<(Entry, Run)> {
        let SpendRequest { agent, instance, todo_id, slots } = request;
        let earlier = self.run_of_turn(agent, instance, RunKind::Spend)?;
        let candidates = match instance {
            Some(_) => Vec::from_iter(self.run_of_turn(agent, instance, RunKind::Writeback)?),
            None => self.tx.unspent_runs(agent)?,
        };
        // Only its own writeback shows that a monitor found a change.
        let is_monitor = todo_id.map(|id| self.todo(id)).transpose()?.is_some_and(|todo| todo.monitor.is_some());
        let same_todo =
            |run: &Run| todo_id.is_none() || run.todo_id.is_none() && !is_monitor || run.todo_id.as_deref() == todo_id;
        let writeback = candidates.into_iter().find(|run| run.unspent && same_todo(run));
        let facts = Spend {
            quota: self.quota(Some(agent))?,
            spent: earlier.is_some(),
            earned: writeback.is_some(),
            other_todo: earlier.as_ref().is_some_and(|spend| is_for_another(spend, todo_id)),
            slots,
        };
        facts.check()?;
        let entry = facts.spend().map_err(|refusal| self.phrases().refusal(refusal))?.value;
        let mut writeback = match (entry, earlier, writeback) {
            (Entry::Repeat, Some(earlier), _) => return Ok((entry, earlier)),
            (Entry::Append, _, Some(writeback)) => writeback,
            _ => refuse!("there is no writeback to spend on"),
        };
        writeback.unspent = false;
        self.tx.update_run(&writeback)?;
        self.close_tick(agent, writeback.turn_instance_id.as_deref())?;
        let spend = self.append(Run {
            kind: RunKind::Spend,
            classification: SPEND_CLASSIFICATION.to_owned(),
            agent_id: writeback.agent_id,
            todo_id: writeback.todo_id.or(todo_id.map(str::to_owned)),
            turn_instance_id: writeback.turn_instance_id,
            turn_key: writeback.turn_key,
            slots: Some(slots),
            settles: Some(writeback.generated_at),
            ..Run::default()
        })?;
        self.state.slots_spent += slots;
        // The slot is now counted as spent, so the turn must not hold it as well.
        if let Some(hold) =
            self.state.holds.get_mut(agent).filter(|hold| Some(&hold.turn_key) == spend.turn_key.as_ref())
        {
            hold.slot = false;
        }
        Ok((entry, spend))
    }

    /// Cancels the spend made at a time. Returns none if it is already void.
    pub fn void(&mut self, agent: Option<&str>, spent_at: Timestamp, reason: &str) -> Result<Option<Run>> {
        let Some(mut spend) = self.tx.run_at(spent_at)?.filter(|run| run.kind == RunKind::Spend) else {
            refuse!("no spend was made at {spent_at}; `{}` lists them", self.phrases().fill("{loopx} history {goal}"));
        };
        if std::mem::replace(&mut spend.voided, true) {
            return Ok(None);
        }
        let slots = spend.slots.unwrap_or(0);
        self.tx.update_run(&spend)?;
        self.tx.refund_after(spent_at, slots)?;
        self.state.slots_spent -= slots;
        let void = Run {
            kind: RunKind::Void,
            classification: VOID_CLASSIFICATION.to_owned(),
            agent_id: agent.map(str::to_owned),
            todo_id: spend.todo_id,
            summary: Some(reason.to_owned()),
            slots: Some(slots),
            settles: Some(spent_at),
            ..Run::default()
        };
        self.append(void).map(Some)
    }

    /// Notes that a turn was given up, so that nothing is written back under its id later.
    pub fn abandon(&mut self, agent: &str, instance: &str, turn_key: Option<&str>) -> Result<()> {
        self.close_tick(agent, Some(instance))?;
        let run = Run {
            kind: RunKind::Abandon,
            classification: ABANDON_CLASSIFICATION.to_owned(),
            agent_id: Some(agent.to_owned()),
            turn_instance_id: Some(instance.to_owned()),
            turn_key: turn_key.map(str::to_owned),
            ..Run::default()
        };
        self.append(run).map(drop)
    }

    fn close_tick(&self, agent: &str, instance: Option<&str>) -> Result<()> {
        self.change_agent(agent, |state| drop(state.tick.take_if(|tick| Some(tick.instance.as_str()) == instance)))
    }
}
