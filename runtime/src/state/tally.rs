//! A goal's counters, worked out afresh from its rows.

use super::{GoalState, Journal, Run, RunKind, Todo};

#[derive(Default)]
pub struct Tally(GoalState);

impl Tally {
    pub fn todo(&mut self, todo: &Todo) {
        self.0.count(todo, 1);
        self.0.todos_written = self.0.todos_written.max(todo.seq);
    }

    /// Takes runs oldest first, and returns the slots that were spent before this one.
    pub fn run(&mut self, run: &Run) -> i64 {
        let before = self.0.slots_spent;
        if run.kind == RunKind::Spend && !run.voided {
            self.0.slots_spent = before.saturating_add(run.slots.unwrap_or(0));
        }
        self.0.runs += 1;
        self.0.last_run_at = Some(run.generated_at);
        before
    }

    pub fn turn(&mut self, journal: &Journal) {
        self.0.turns = self.0.turns.max(journal.seq);
    }

    /// `stored`, with everything that the rows determine taken from them.
    pub fn over(self, stored: GoalState) -> GoalState {
        let GoalState { queues, shelves, todos_written, runs, last_run_at, slots_spent, turns, .. } = self.0;
        let last_run_at = last_run_at.max(stored.last_run_at);
        GoalState { queues, shelves, todos_written, runs, last_run_at, slots_spent, turns, ..stored }
    }
}
