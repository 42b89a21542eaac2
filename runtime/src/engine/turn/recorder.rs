//! Keeps a turn's journal, and commits it with each of the turn's writes.

use std::time::Duration;

use loopx_generated::support::{Found, Outcome, Recover};
use loopx_generated::{JournalStatus, Turn};

use super::{Call, Terms};
use crate::model::{Checkpoint, Code, Excused, Journal, Result, failure, refuse, to_value};
use crate::rules::turn::{journals, waiting};
use crate::rules::{Access, AttemptEnd, Board, Position};

pub struct Recorder<'a> {
    terms: &'a Terms<'a>,
    pub journal: Journal,
    pub position: Position,
    stored: Journal,
    /// What goes into the store with the next write, beside the journal.
    unsaved: Vec<Unsaved>,
}

pub enum Unsaved {
    Attempt(AttemptEnd),
    /// For the host's next request.
    Feedback(String),
}

impl<'a> Recorder<'a> {
    pub fn new(terms: &'a Terms<'a>, journal: Journal, position: Position) -> Recorder<'a> {
        Recorder { terms, stored: journal.clone(), journal, position, unsaved: Vec::new() }
    }

    pub fn add(&mut self, unsaved: Unsaved) {
        self.unsaved.push(unsaved);
    }

    /// Completes the present state, and moves to the next.
    pub fn checkpoint(&mut self, facts: Turn, took: Duration) -> Result<()> {
        facts.check()?;
        let (state, journal) = (self.position.state, &mut self.journal);
        let next = state.next(&facts).ok_or_else(|| failure!(Fault, "no arrow leaves {state}"))?;
        let took_ms = took.as_millis() as u64;
        journal.checkpoints.push(Checkpoint { state: state.to_string(), is_phase: state.is_phase(), took_ms });
        (journal.state, journal.facts, journal.program_started) = (next.to_string(), to_value(&facts), false);
        self.position = Position { state: next, facts, cleans_up_after: None };
        Ok(())
    }

    /// To be called before an outside program starts.
    pub fn before_program(&mut self) -> Result<()> {
        self.journal.program_started = self.position.state.recover() == Some(Recover::Ask);
        self.save().inspect_err(|_| self.journal.program_started = false)
    }

    pub fn save(&mut self) -> Result<()> {
        if self.journal == self.stored { Ok(()) } else { self.write(|_, _| Ok(())) }
    }

    /// The stored journal moves on by a commit whose answer was lost, or by someone who abandons the turn.
    pub fn save_unless_moved_on(&mut self) -> Result<()> {
        let (stored, mut moved_on) = (self.stored.clone(), false);
        let saved = self.write(|board, _| {
            moved_on = journals::find(board, &stored.key)? != stored;
            if moved_on { refuse!("the journal has moved on") } else { Ok(()) }
        });
        if moved_on { Ok(()) } else { saved }
    }

    /// One transaction, which also stores the journal. If it fails, the journal is as it was.
    pub fn write(&mut self, change: impl FnOnce(&mut Board, &mut Journal) -> Result<()>) -> Result<()> {
        let (call, mut journal) = (self.terms.call, self.journal.clone());
        call.project.transact(Some(call.goal), Access::Turn, |board| {
            for unsaved in &self.unsaved {
                match unsaved {
                    Unsaved::Attempt(end) => end.record(board, &mut journal)?,
                    Unsaved::Feedback(told) => board.change_agent(call.agent, |agent| agent.tell(told.clone()))?,
                }
            }
            let changes = board.state.changes;
            change(board, &mut journal)?;
            journal.changed_todos |= board.state.changes != changes;
            journal.updated_at = board.now;
            journals::store(board, &journal)
        })?;
        let ends_attempt = self.unsaved.drain(..).any(|unsaved| matches!(unsaved, Unsaved::Attempt(_)));
        (self.stored, self.journal) = (journal.clone(), journal);
        if ends_attempt && self.journal.changes.is_some() {
            self.terms.watch.close()?;
        }
        Ok(())
    }

    /// An effect on the store. It commits with its receipt, and a refusal is its failure.
    pub fn commit_effect(&mut self, change: impl FnOnce(&mut Board, &mut Journal) -> Result<()>) -> Result<Outcome> {
        let written =
            self.write(|board, journal| change(board, journal).and_then(|()| journals::note_effect(board, journal)));
        Ok(written.except(Code::Refused)?.map_or_else(|refusal| Outcome::Failed((), refusal.message), Outcome::Done))
    }

    /// The probe of an effect on the store. `noted` is whether the journal, which commits with it, says that it did.
    pub fn find_effect(&self, noted: bool) -> Result<Found> {
        Ok(match self.terms.call.read(|board| journals::has_effect(board, &self.journal))? {
            true => Found::Done(()),
            false if noted => {
                Found::Unknown("its journal records an effect of which the store has no receipt".to_owned())
            }
            false => Found::Absent,
        })
    }

    /// Frees what the turn held. `told` is what its host was given to read.
    pub fn close(&mut self, told: &[String]) -> Result<()> {
        let Call { project, goal, agent, .. } = *self.terms.call;
        self.write(|board, journal| {
            board.state.holds.remove(agent);
            if !journal.is_waiting() && journal.status != JournalStatus::InProgress {
                waiting::end(board, journal)?;
            }
            project.review_seal(Some((goal, agent)))?;
            board.change_agent(agent, |agent| agent.answers.retain(|it| !journal.written || !told.contains(it)))
        })
    }
}
