//! A goal's counters. They are kept up to date by every write, so that no decision has to count rows.

use std::collections::BTreeMap;

use jiff::Timestamp;
use loopx_generated::{Declared, HealthFault, Role, Standing, Streak, TodoStatus};
use serde::{Deserialize, Serialize};
use serde_with::{As, DefaultOnNull, NoneAsEmptyString, OneOrMany, Same};

use super::{AgentId, Journal, LedgerRow, RowKind, Todo, TodoId, Totals, TurnKey, time};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GoalState {
    /// A digest of the spec and the write scope under which the todos' standings were derived.
    pub queued_under: String,
    /// The latest time at which a monitor was found due or expired.
    pub queued_at: Option<Timestamp>,
    /// Todos by standing, then by the one agent that they concern, if any.
    #[serde(with = "As::<BTreeMap<Same, BTreeMap<NoneAsEmptyString, Same>>>")]
    pub queues: BTreeMap<Standing, BTreeMap<Option<AgentId>, i64>>,
    pub shelves: BTreeMap<TodoStatus, BTreeMap<Role, i64>>,
    pub todos_written: i64,
    /// Rises with every change to the todos or gates.
    pub changes: i64,
    /// The same, for changes made outside a governed turn.
    pub outside_changes: i64,
    pub replans: i64,
    pub declared: Option<Declared>,
    pub closeout: Option<Closeout>,
    pub focus_requested: bool,
    pub surface_streak: i64,
    pub runs: i64,
    pub last_run_at: Option<Timestamp>,
    /// The date of the latest ledger row whose own time is earlier than that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub misdated_until: Option<Timestamp>,
    /// The gates that agents closed for the owner, the latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub relayed: Vec<TodoId>,
    /// Slots spent over the goal's life, less voids.
    pub slots_spent: i64,
    pub turns: i64,
    pub usage: Totals,
    /// What each agent's latest turn took. A hold counts only while its process lives.
    pub holds: BTreeMap<AgentId, Hold>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Closeout {
    pub at: Timestamp,
    /// The audit that passed, if the goal had one.
    #[serde(with = "As::<DefaultOnNull<OneOrMany<Same>>>")]
    pub audit: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub turn_key: TurnKey,
    pub todo_id: Option<TodoId>,
    pub slot: bool,
}

impl GoalState {
    pub fn count(&mut self, todo: &Todo, by: i64) {
        fn bump<A: Ord + Copy, B: Ord>(counts: &mut BTreeMap<A, BTreeMap<B, i64>>, outer: A, inner: B, by: i64) {
            let group = counts.entry(outer).or_default();
            *group.entry(inner).or_default() += by;
            group.retain(|_, count| *count != 0);
            counts.retain(|_, group| !group.is_empty());
        }
        bump(&mut self.queues, todo.standing, todo.claimant().cloned(), by);
        bump(&mut self.shelves, todo.status, todo.class.role(), by);
    }

    /// Todos of a standing whose claimant passes the test.
    pub fn queued(&self, standing: Standing, claimant: impl Fn(Option<&AgentId>) -> bool) -> i64 {
        let group = self.queues.get(&standing).into_iter().flatten();
        group.filter(|(name, _)| claimant(name.as_ref())).map(|(_, count)| count).sum()
    }

    pub fn shelved(&self, status: TodoStatus, role: Role) -> i64 {
        self.shelves.get(&status).and_then(|group| group.get(&role)).copied().unwrap_or(0)
    }

    pub fn progress_turns(&self, todo: &Todo) -> i64 {
        let (turns, since_replan) = todo.progress;
        if since_replan == self.replans { turns } else { 0 }
    }

    /// A time later than every ledger row's so far, whatever the clock says.
    pub fn stamp(&mut self, now: Timestamp) -> Timestamp {
        let next = self.last_run_at.map_or(i64::MIN, |last| last.as_microsecond() + 1);
        *self.last_run_at.insert(time::from_micros(now.as_microsecond().max(next)))
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub fault: HealthFault,
    /// What is wrong, and how to mend it.
    pub message: String,
    #[serde(skip)]
    pub command: String,
}

/// The length of a streak after one more event.
pub fn count_on(length: i64, streak: Streak) -> i64 {
    match streak {
        Streak::Grows => length + 1,
        Streak::Ends => 0,
        Streak::Stays => length,
    }
}

/// The counters, worked out afresh from a goal's rows.
#[derive(Default)]
pub struct Tally(GoalState);

impl Tally {
    pub fn todo(&mut self, todo: &Todo) {
        self.0.count(todo, 1);
        self.0.todos_written = self.0.todos_written.max(todo.seq);
    }

    /// Takes runs oldest first, and returns the slots that were spent before this one.
    pub fn row(&mut self, row: &LedgerRow) -> i64 {
        let before = self.0.slots_spent;
        if row.kind == RowKind::Spend && !row.voided {
            self.0.slots_spent = before.saturating_add(row.slots.unwrap_or(0));
        }
        self.0.runs += 1;
        self.0.last_run_at = Some(row.generated_at);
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
