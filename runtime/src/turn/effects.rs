//! The settlement's effects. Those on the store each commit once, with a receipt.

use loopx_generated::settlement::{Effects, ReadResultGives, ValidateFailure};
use loopx_generated::support::Outcome;
use loopx_generated::*;

use super::answer::Reading;
use super::engine::Engine;
use crate::board::{Actor, Board, Finish, Seeker, SpendRequest, audit};
use crate::decision::cadence::Proposal;
use crate::decision::{Asking, Decision};
use crate::error::refuse;
use crate::state::{Journal, Rest, ResumeWhen, Run, Schedule, TodoCompletion};
use crate::{Error, Result};

impl Effects for Engine<'_> {
    type Error = Error;

    fn invoke_host(&mut self) -> Result<Outcome> {
        self.start_host()
    }

    fn read_result(&mut self) -> Result<Outcome<ReadResultGives>> {
        self.type_result().map(Outcome::Done)
    }

    fn run_command(&mut self, lines: &Option<Vec<String>>) -> Result<Outcome> {
        self.run_owners_commands(lines.as_deref().unwrap_or_default())
    }

    fn validate(&mut self) -> Result<Outcome<(), ValidateFailure>> {
        self.prove_result()
    }

    fn record_stop(&mut self) -> Result<Outcome> {
        let changed_before = self.journal.changed_todos;
        let outcome = self.commit_effect(record_stop)?;
        self.effects.state_written |= self.journal.changed_todos && !changed_before;
        Ok(outcome)
    }

    fn write_back(&mut self) -> Result<Outcome> {
        let closes_later = self.position.facts.closes_goal;
        let outcome = self.commit_effect(|board, journal| write_back(board, journal, closes_later))?;
        self.effects.state_written |= matches!(outcome, Outcome::Done(()));
        Ok(outcome)
    }

    fn spend(&mut self) -> Result<Outcome> {
        let mut entry = Entry::Repeat;
        let outcome = self.commit_effect(|board, journal| {
            entry = board.pay_for(journal)?;
            Ok(())
        })?;
        self.effects.quota_spent |= entry == Entry::Append;
        Ok(outcome)
    }

    fn close_out(&mut self) -> Result<Outcome> {
        let (ending, audited) = self.read(|board| {
            let own = self.journal.todo_id().map(|id| board.todo(id)).transpose()?.filter(|todo| todo.standing.live());
            let ending = board.ending();
            let after = Ending {
                live_todos: ending.live_todos - i64::from(own.is_some()),
                declared: Declared::NoFollowup,
                ..ending
            };
            Ok((after, board.goal.clone()))
        })?;
        let mut earned = !ending.audited();
        if ending.audit_due().value {
            let failure = audit(&audited, &self.surroundings, &self.passed)?;
            earned = failure.is_none();
            self.feedback.extend(failure.map(|verdict| verdict.feedback()));
        }
        self.commit_effect(|board, journal| {
            let reading = Reading::of(board, journal)?;
            match &reading.todo {
                Some(todo) if todo.completion.is_some() => {}
                Some(_) if !is_current(&reading, journal) => {
                    refuse!("the todo changed before its closeout; abandon this turn")
                }
                Some(_) => complete(board, journal, reading)?,
                None => {}
            }
            board.declare(Some(Continuation::NoFollowup));
            if earned {
                board.close_out(&audited);
            }
            Ok(())
        })
    }

    fn apply_schedule(&mut self) -> Result<Outcome> {
        let (proposal, now) = self.proposal()?;
        self.journal.schedule = Some(Schedule { action: proposal.action, acknowledged: false });
        // What a heartbeat acknowledged before this turn is not its answer to what follows it.
        if let (Some(_), Ok(record)) = (&proposal.record, proposal.after(CadenceEvent::TurnSettled, None, now)) {
            self.write(|board, journal| board.change_agent(&journal.plan.agent, |agent| agent.cadence = Some(record)))?;
        }
        Ok(Outcome::Done(()))
    }

    fn ack_schedule(&mut self) -> Result<Outcome> {
        let (proposal, _) = self.proposal()?;
        let acknowledged = proposal.state().in_force();
        self.journal.schedule = Some(Schedule { action: proposal.action, acknowledged });
        self.effects.scheduler_acknowledged = acknowledged;
        Ok(Outcome::Done(()))
    }
}

impl Engine<'_> {
    fn proposal(&self) -> Result<(Proposal, jiff::Timestamp)> {
        let seeker = Seeker { agent: Some(self.call.agent), capabilities: self.call.capabilities };
        self.read(|board| {
            let decision = Decision::take(board, Asking { seeker, ..Asking::default() })?;
            Ok((Proposal::of(&decision, self.call.agent, None)?, board.now))
        })
    }
}

impl Board<'_> {
    /// Spends the one slot of a governed turn.
    pub fn pay_for(&mut self, journal: &mut Journal) -> Result<Entry> {
        let plan = &journal.plan;
        let (entry, _) =
            self.spend(SpendRequest { agent: &plan.agent, instance: Some(&plan.instance), todo_id: None, slots: 1 })?;
        journal.spent = true;
        Ok(entry)
    }
}

fn actor(journal: &Journal) -> Actor<'_> {
    Actor { agent: Some(&journal.plan.agent), instance: None }
}

fn is_current(reading: &Reading, journal: &Journal) -> bool {
    reading.todo.as_ref().map(|todo| todo.reference()) == journal.plan.todo
}

fn record_stop(board: &mut Board, journal: &mut Journal) -> Result<()> {
    let reading = Reading::of(board, journal)?;
    let Reading { result, todo, facts } = &reading;
    let until = result.wait_until.filter(|until| *until > board.now);
    let stop = Stop {
        kind: facts.kind,
        has_question: result.question.is_some(),
        in_loop: journal.plan.in_loop,
        task: facts.task,
        names_time: until.is_some(),
        outdated: !is_current(&reading, journal),
    };
    let question = match stop.asked().map_err(|refusal| board.phrases().refusal(refusal))?.value {
        Asked::Nothing => None,
        Asked::Question => result.question.as_deref(),
        Asked::Summary => result.summary.as_deref().filter(|summary| !summary.is_empty()).or(Some(DEFAULT_QUESTION)),
    };
    if facts.polls() {
        board.poll(todo.clone(), actor(journal), result.observation.as_ref())?;
    }
    if let Some(question) = question {
        board.ask(question, &journal.plan.agent, todo.as_ref())?;
    }
    let (waiter, agent) = (stop.waiter().value, &journal.plan.agent);
    if waiter == Waiter::Nobody {
        return Ok(());
    }
    let until = until.map_or_else(|| board.back_off(agent), Ok)?;
    match journal.todo_id().filter(|_| waiter == Waiter::Todo) {
        Some(id) => {
            let (mut todo, until) = (board.todo(id)?, vec![ResumeWhen::At(until)]);
            board.set_aside(&mut todo, TodoEvent::Defer, actor(journal), until, result.summary.clone())
        }
        None => {
            let rest = Rest { since: board.now, until, at_change: board.state.changes };
            board.change_agent(agent, |agent| agent.rest = Some(rest))
        }
    }
}

/// `closes_later` leaves the todo for the terminal closeout, which comes after the spend.
fn write_back(board: &mut Board, journal: &mut Journal, closes_later: bool) -> Result<()> {
    let Reading { result, todo, facts } = Reading::of(board, journal)?;
    let validation = journal.validation.clone();
    let run = Run {
        classification: result.classification.unwrap_or_default(),
        // A turn that repairs a todo's gate does not work on that todo.
        todo_id: journal.todo_id().filter(|_| facts.task.subject() == Subject::SelectedTodo).map(str::to_owned),
        turn_instance_id: Some(journal.plan.instance.clone()),
        turn_key: Some(journal.key.clone()),
        summary: result.summary,
        next_action: result.next_action,
        delivery_batch_scale: result.delivery_batch_scale,
        delivery_outcome: result.delivery_outcome,
        work_evidence: result.work_evidence.unwrap_or_default(),
        validation_evidence: result.validation_evidence.unwrap_or_default(),
        check: validation.as_ref().and_then(|validation| validation.check.clone()),
        commit: validation.and_then(|validation| validation.commit),
        vision: result.agent_vision_json,
        ..Run::default()
    };
    board.write_back(&journal.plan.agent, run, journal.plan.todo.as_slice(), facts.replans().value)?;
    board.change_agent(&journal.plan.agent, |agent| (agent.changed_for, agent.waits) = (None, 0))?;
    journal.written = true;
    if facts.polls() {
        board.poll(todo.map(|todo| board.todo(&todo.id)).transpose()?, actor(journal), result.observation.as_ref())?;
    }
    let reading = Reading::of(board, journal)?;
    if facts.completes() {
        return if closes_later { Ok(()) } else { complete(board, journal, reading) };
    }
    let (drafts, until) = (reading.drafts(board)?, reading.resume_when(board)?);
    let blocks = reading.blocks(board)?;
    board.add_all(drafts)?;
    if let (Some(blocker), Some(mut todo)) = (result.blocker.filter(|_| blocks), reading.todo) {
        board.set_aside(&mut todo, TodoEvent::Block, actor(journal), until, Some(blocker.reason))?;
    }
    Ok(())
}

fn complete(board: &mut Board, journal: &mut Journal, reading: Reading) -> Result<()> {
    let successors = reading.drafts(board)?;
    let Reading { result, todo: Some(mut todo), facts } = reading else { return Ok(()) };
    let continuation = facts.continuation().map_err(|refusal| board.phrases().refusal(refusal))?.value;
    // The turn passed what judged it then. A new validator would have outdated it.
    let proved = journal.validation.as_ref().is_some_and(|validation| validation.check.is_some());
    let passed = if proved { board.completion_judges(&todo) } else { Vec::new() };
    let finish = Finish { evidence: result.summary, declares: result.continuation, successors, ..Finish::default() };
    board.finish(&mut todo, actor(journal), finish, &passed)?;
    journal.completion =
        Some(TodoCompletion { todo_id: todo.id, continuation, successor_todo_ids: todo.successor_ids });
    Ok(())
}
