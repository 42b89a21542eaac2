//! Walks the generated settlement table. It knows no state by name.
//!
//! The checkpoint of an effect that is safe to repeat, or that left a receipt to read back, is committed together
//! with the next write, and always before an outside program starts. Any other is committed at once.

use std::fs::File;
use std::time::Instant;

use loopx_generated::support::{Outcome, Recover};
use loopx_generated::*;

use super::admission::{Admitted, Ready};
use super::faults::{self, Point};
use super::hosting::Heard;
use super::receipt::Effects;
use super::recovery::{self, Position};
use super::{Call, Moment, Observer, Taken};
use crate::board::Board;
use crate::output::to_value;
use crate::process::Surroundings;
use crate::project::registry::GoalEntry;
use crate::state::{Checkpoint, Journal};
use crate::{Error, Result};

pub struct Engine<'a> {
    pub call: &'a Call<'a>,
    pub goal: GoalEntry,
    pub settings: Settings,
    pub surroundings: Surroundings,
    pub journal: Journal,
    pub admitted: Option<Admitted>,
    pub position: Position,
    pub effects: Effects,
    /// What goes into the store with the next write, beside the journal.
    pub heard: Option<Heard>,
    pub feedback: Vec<String>,
    /// The owner's commands that have passed in this call.
    pub passed: Vec<Vec<String>>,
    pub stored: Journal,
    read_back: bool,
    /// Why the effect under way failed.
    reason: String,
    observer: Observer<'a>,
}

impl<'a> Engine<'a> {
    pub fn new(call: &'a Call<'a>, ready: Ready, guard: File, observer: Observer<'a>) -> Engine<'a> {
        let Ready { goal, settings, surroundings, journal, position, read_back, admitted } = ready;
        Engine {
            call,
            goal,
            settings,
            surroundings: Surroundings { guard: Some(guard), ..surroundings },
            stored: journal.clone(),
            journal,
            admitted,
            position,
            effects: Effects::default(),
            heard: None,
            feedback: Vec::new(),
            passed: Vec::new(),
            read_back,
            reason: String::new(),
            observer,
        }
    }

    pub fn run(&mut self) -> Result<Taken> {
        let told = self.admitted.as_ref().map(|admitted| admitted.request.feedback.clone()).unwrap_or_default();
        let walked = self.walk();
        // Even after an error, what the host answered must not be lost.
        let closed = self.write(|board, journal| {
            board.state.holds.remove(&journal.plan.agent);
            board.project.review_seal(&board.tx, Some((&board.goal.id, &journal.plan.agent)))?;
            board.change_agent(&journal.plan.agent, |agent| {
                agent.answers.retain(|it| !journal.written || !told.contains(it))
            })
        });
        walked.and(closed)?;
        Ok(Taken::Journaled { journal: Box::new(self.journal.clone()), effects: self.effects, replayed: false })
    }

    fn walk(&mut self) -> Result<()> {
        while !self.position.state.is_final() {
            let (state, began) = (self.position.state, Instant::now());
            (self.observer)(Moment::Entered(state), &self.journal);
            faults::crash_at(Point::BeforeEffect, state);
            if let Outcome::Failed(failure) = self.perform()? {
                let reason = std::mem::take(&mut self.reason);
                if failure.is_none() {
                    return Err(Error::Fault(format!("{state} failed, and the turn stays open: {reason}")));
                }
                recovery::fail(&mut self.journal, self.position, failure, reason);
                return Ok(());
            }
            (self.observer)(Moment::Performed(state), &self.journal);
            faults::crash_at(Point::AfterEffect, state);
            let unrepeatable = self.journal.program_started;
            self.checkpoint(began)?;
            if unrepeatable || faults::is_set(Point::AfterCheckpoint, state) {
                self.save()?;
                faults::crash_at(Point::AfterCheckpoint, state);
            }
        }
        // A final state has the name of the status that it ends in; any other final is a stop.
        self.journal.status = self.position.state.as_str().parse().unwrap_or(JournalStatus::Stopped);
        self.journal.outcome = Some(self.position.facts.kind);
        Ok(())
    }

    fn perform(&mut self) -> Result<Outcome<(), Option<settlement::Failure>>> {
        let Position { state, mut facts } = self.position;
        if std::mem::take(&mut self.read_back) {
            return Ok(Outcome::Done(()));
        }
        if faults::is_set(Point::Fail, state) && state.runs_effect(&facts) {
            return Ok(self.failed(state.failures().last().copied(), "the failure was injected"));
        }
        let outcome = state.perform(self, &self.settings.clone(), &mut facts)?;
        self.position.facts = facts;
        Ok(outcome)
    }

    fn checkpoint(&mut self, began: Instant) -> Result<()> {
        let Position { state, facts } = self.position;
        facts.check()?;
        let next = state.next(&facts).ok_or_else(|| Error::Fault(format!("no arrow leaves {state}")))?;
        let took_ms = began.elapsed().as_millis() as u64;
        self.journal.checkpoints.push(Checkpoint {
            state: state.as_str().to_owned(),
            is_phase: state.is_phase(),
            took_ms,
        });
        (self.journal.state, self.journal.facts) = (next.as_str().to_owned(), to_value(&facts));
        (self.journal.program_started, self.position.state) = (false, next);
        Ok(())
    }

    pub fn failed<G, F>(&mut self, failure: F, reason: impl Into<String>) -> Outcome<G, F> {
        self.reason = reason.into();
        Outcome::Failed(failure)
    }

    /// To be called before an outside program starts.
    pub fn before_program(&mut self) -> Result<()> {
        self.journal.program_started = self.position.state.recover() != Some(Recover::Repeat);
        self.save().inspect_err(|_| self.journal.program_started = false)
    }

    fn save(&mut self) -> Result<()> {
        if self.journal == self.stored { Ok(()) } else { self.write(|_, _| Ok(())) }
    }

    pub fn read<T>(&self, look: impl FnOnce(&Board) -> Result<T>) -> Result<T> {
        self.call.project.read(Some(self.call.goal), look)
    }

    /// One transaction, which also stores the journal. If it fails, the journal is as it was.
    pub fn write(&mut self, change: impl FnOnce(&mut Board, &mut Journal) -> Result<()>) -> Result<()> {
        let mut journal = self.journal.clone();
        self.call.project.write(Some(self.call.goal), |board| {
            board.in_turn = true;
            if let Some(heard) = &self.heard {
                heard.record(board, &mut journal)?;
            }
            for told in &self.feedback {
                board.change_agent(self.call.agent, |agent| agent.tell(told.clone()))?;
            }
            let changes = board.state.changes;
            change(board, &mut journal)?;
            journal.changed_todos |= board.state.changes != changes;
            journal.updated_at = board.now;
            board.tx.put_journal(&journal)
        })?;
        let has_seen_changes = self.heard.is_some() && journal.changes.is_some();
        (self.heard, self.feedback) = (None, Vec::new());
        (self.stored, self.journal) = (journal.clone(), journal);
        if has_seen_changes {
            self.call.watch(&self.goal).close()?;
        }
        Ok(())
    }

    /// An effect on the store. It commits with its receipt, and a refusal is its failure.
    pub fn commit_effect(&mut self, change: impl FnOnce(&mut Board, &mut Journal) -> Result<()>) -> Result<Outcome> {
        let state = self.position.state.as_str();
        let with_receipt = |board: &mut Board, journal: &mut Journal| {
            change(board, journal)?;
            board.tx.put_effect(journal, state)
        };
        match self.write(with_receipt) {
            Ok(()) => Ok(Outcome::Done(())),
            Err(Error::Refused(why)) => Ok(self.failed((), why)),
            Err(fault) => Err(fault),
        }
    }
}
