//! The settlement's effects. Those on the store each commit once, with a receipt.

use std::task::Poll;

use jiff::Timestamp;
use loopx_generated::settlement::{Effects, ReadResultGives, ValidateFailure};
use loopx_generated::support::{Found, Outcome, Refusal};
use loopx_generated::{CadenceEvent, Declared, Ending, Entry, JournalStatus, MALFORMED_KIND, RunsEveryMachine};

use super::admission::Admitted;
use super::recorder::{Recorder, Unsaved};
use super::validation::Judge;
use super::{Call, EffectsDone, Terms, hosting, watching};
use crate::engine::closeout;
use crate::model::{Error, HostAnswer, Result, Schedule, failure};
use crate::rules::turn::{settle, waiting};
use crate::rules::{Accepted, Asking, Board, Decision, Proposal, ending, todos};

pub struct Performer<'a> {
    pub terms: &'a Terms<'a>,
    pub recorder: Recorder<'a>,
    pub done: EffectsDone,
    /// It is used up by starting the host.
    pub admitted: Option<Admitted>,
    /// The owner's commands that have passed in this call, which the audit need not run again.
    pub passed: Vec<Vec<String>>,
}

impl RunsEveryMachine for Performer<'_> {
    type SettlementEffects = Self;
}

impl Effects for Performer<'_> {
    type Error = Error;

    fn invoke_host(&mut self) -> Result<Outcome> {
        let admitted = self.admitted.take().ok_or_else(|| failure!(Fault, "the host has no admission to start"))?;
        match &admitted.before {
            Some(before) => self.terms.watch.open(before)?,
            None => drop(self.terms.watch.close()?),
        }
        self.recorder.before_program()?;
        let now = self.terms.call.project.store.now()?;
        self.done.host_invoked = true;
        Ok(hosting::attempt(self.terms, &mut self.recorder, admitted, now))
    }

    fn read_result(&mut self) -> Result<Outcome<ReadResultGives>> {
        watching::catch_up(self.terms, &mut self.recorder)?;
        let journal = &mut self.recorder.journal;
        if journal.result().is_some() {
            let facts = self.terms.call.read(|board| Accepted::of(board, journal))?.facts;
            let Err(Refusal { why, .. }) = facts.stands().and(facts.continuation()) else {
                let (closes_goal, unchanged) = (facts.closes().value, facts.nothing_changed().value);
                return Ok(Outcome::Done(ReadResultGives { kind: facts.kind, closes_goal, unchanged }));
            };
            journal.answer = Some(HostAnswer::Rejected(vec![why.to_owned()]));
        }
        Ok(Outcome::Done(ReadResultGives { kind: MALFORMED_KIND, closes_goal: false, unchanged: false }))
    }

    fn run_command(&mut self, lines: &Option<Vec<String>>) -> Result<Outcome> {
        let mut judge = Judge { terms: self.terms, recorder: &mut self.recorder, passed: &mut self.passed };
        judge.run_owners_commands(lines.as_deref().unwrap_or_default())
    }

    fn validate(&mut self) -> Result<Outcome<(), ValidateFailure>> {
        Judge { terms: self.terms, recorder: &mut self.recorder, passed: &mut self.passed }.prove_result()
    }

    fn ask_owner(&mut self, question: &str) -> Result<Poll<bool>> {
        let journal = &mut self.recorder.journal;
        if journal.gate.as_ref().is_none_or(|gate| gate.state != journal.state) {
            return self
                .recorder
                .write(|board, journal| waiting::begin(board, journal, question))
                .map(|()| Poll::Pending);
        }
        let gate = self.terms.call.read(|board| waiting::gate(board, journal))?;
        let Some(approved) = gate.as_ref().and_then(waiting::answer) else { return Ok(Poll::Pending) };
        journal.status = JournalStatus::InProgress;
        Ok(Poll::Ready(approved))
    }

    fn record_stop(&mut self) -> Result<Outcome> {
        let changed_before = self.recorder.journal.changed_todos;
        let outcome = self.recorder.commit_effect(settle::record_stop)?;
        self.done.state_written |= self.recorder.journal.changed_todos && !changed_before;
        Ok(outcome)
    }

    fn probe_record_stop(&mut self) -> Result<Found> {
        self.recorder.find_effect(false)
    }

    fn write_back(&mut self) -> Result<Outcome> {
        let closes_later = self.recorder.position.facts.closes_goal;
        let outcome = self.recorder.commit_effect(|board, journal| settle::write_back(board, journal, closes_later))?;
        self.done.state_written |= outcome == Outcome::Done(());
        Ok(outcome)
    }

    fn probe_write_back(&mut self) -> Result<Found> {
        self.recorder.find_effect(self.recorder.journal.written)
    }

    fn spend(&mut self) -> Result<Outcome> {
        let mut entry = Entry::Repeat;
        let outcome =
            self.recorder.commit_effect(|board, journal| settle::pay_for(board, journal).map(|made| entry = made))?;
        self.done.quota_spent |= entry == Entry::Append;
        Ok(outcome)
    }

    fn probe_spend(&mut self) -> Result<Found> {
        self.recorder.find_effect(self.recorder.journal.spent)
    }

    fn close_out(&mut self) -> Result<Outcome> {
        let due = |board: &Board| {
            let own = self.recorder.journal.todo_id().map(|id| todos::get(board, id)).transpose()?;
            let (own, now) = (i64::from(own.is_some_and(|todo| todo.standing.live())), ending::facts(board));
            let after = Ending { live_todos: now.live_todos - own, declared: Declared::NoFollowup, ..now };
            Ok(after.audit_due().value || !after.audited())
        };
        let Terms { call, surroundings, .. } = self.terms;
        let audit = closeout::audit(call.project, call.goal, Some(surroundings), &self.passed, due)?;
        audit
            .iter()
            .flat_map(|it| &it.failure)
            .for_each(|failure| self.recorder.add(Unsaved::Feedback(failure.feedback())));
        self.recorder.commit_effect(|board, journal| {
            closeout::record(audit.as_ref(), board, |it| settle::finish_last(it, journal))
        })
    }

    fn probe_close_out(&mut self) -> Result<Found> {
        self.recorder.find_effect(false)
    }

    fn apply_schedule(&mut self) -> Result<Outcome> {
        let (proposal, now) = proposal(self.terms.call)?;
        self.recorder.journal.schedule = Some(Schedule { action: proposal.action, acknowledged: false });
        // What a heartbeat acknowledged before this turn is not its answer to what follows it.
        if let (Some(_), Ok(record)) = (&proposal.record, proposal.after(CadenceEvent::TurnSettled, None, now)) {
            self.recorder
                .write(|board, journal| board.change_agent(&journal.plan.agent, |it| it.cadence = Some(record)))?;
        }
        Ok(Outcome::Done(()))
    }

    fn ack_schedule(&mut self) -> Result<Outcome> {
        let (proposal, _) = proposal(self.terms.call)?;
        let acknowledged = proposal.state().in_force();
        self.recorder.journal.schedule = Some(Schedule { action: proposal.action, acknowledged });
        self.done.scheduler_acknowledged = acknowledged;
        Ok(Outcome::Done(()))
    }
}

fn proposal(call: &Call) -> Result<(Proposal, Timestamp)> {
    call.read(|board| {
        let decision = Decision::take(board, Asking { seeker: call.seeker(), ..Asking::default() })?;
        Ok((Proposal::of(&decision, call.agent, None)?, board.now))
    })
}
