//! The sources from which the spec's facts read by themselves.

use std::cell::Cell;
use std::time::Duration;

use jiff::Timestamp;
use loopx_generated::{GoalSource, Priority, TaskClass, TodoSource, TodoStatus};

use super::Board;
use crate::model::{Consumption, Error, LedgerRow, Result, Todo, time};

const TURNS_AT_ONCE: i64 = 32;

impl TodoSource<Error> for Todo {
    fn priority(&self) -> Result<Priority> {
        Ok(self.priority)
    }

    fn class(&self) -> Result<TaskClass> {
        Ok(self.class)
    }

    fn status(&self) -> Result<TodoStatus> {
        Ok(self.status)
    }

    fn is_claimed(&self) -> Result<bool> {
        Ok(self.claimed_by.is_some())
    }

    fn has_validator(&self) -> Result<bool> {
        Ok(self.validator.is_some())
    }

    fn refused(&self) -> Result<bool> {
        Ok(self.refused)
    }

    fn watch_only(&self) -> Result<bool> {
        Ok(self.monitor.as_ref().is_some_and(|monitor| monitor.watch_only))
    }

    fn found_change(&self) -> Result<bool> {
        Ok(self.found_change)
    }
}

pub struct GoalReader<'a> {
    board: &'a Board<'a>,
    changes_at: Cell<Option<Timestamp>>,
}

impl<'a> GoalReader<'a> {
    pub fn new(board: &'a Board<'a>) -> Self {
        GoalReader { board, changes_at: Cell::new(None) }
    }

    /// When the first thing that was counted so far leaves its window.
    pub fn changes_at(&self) -> Option<Timestamp> {
        self.changes_at.get()
    }

    fn counted(&self, at: Timestamp, window: Duration) {
        self.changes_at.set(self.changes_at.get().into_iter().chain([time::after(at, window)]).min());
    }

    fn charged_within(&self, window: Duration, measure: fn(&Consumption) -> i64) -> Result<i64> {
        let (start, mut before, mut sum) = (time::before(self.board.now, window), i64::MAX, 0i64);
        while let turns = self.board.store.journals_before(before, TURNS_AT_ONCE)?
            && let Some(oldest) = turns.last()
        {
            for turn in turns.iter().filter(|turn| turn.started_at > start) {
                sum = turn.attempts.iter().fold(sum, |sum, attempt| sum.saturating_add(measure(&attempt.charged)));
                self.counted(turn.started_at, window);
            }
            before = if oldest.started_at > start { oldest.seq } else { break };
        }
        Ok(sum)
    }
}

impl GoalSource<Error> for GoalReader<'_> {
    fn turns(&self) -> Result<i64> {
        Ok(self.board.state.turns)
    }

    fn surface_streak(&self) -> Result<i64> {
        Ok(self.board.state.surface_streak)
    }

    fn spends_within(&self, window: Duration) -> Result<i64> {
        // As in the quota's window, to set the clock back a little frees nothing.
        let (start, end) = (time::before(self.board.now, window), time::after(self.board.now, window));
        let spends = self.board.store.spends_between(start, end)?;
        spends.first().map(LedgerRow::time).into_iter().for_each(|at| self.counted(at, window));
        Ok(spends.len() as i64)
    }

    fn microdollars_within(&self, window: Duration) -> Result<i64> {
        self.charged_within(window, |charged| charged.microdollars)
    }

    fn tokens_within(&self, window: Duration) -> Result<i64> {
        self.charged_within(window, |charged| charged.tokens)
    }
}
