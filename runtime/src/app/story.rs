//! What the report tells: sums over all of a goal's turns, and the newest rows in full.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use jiff::Timestamp;
use loopx_generated::{JournalStatus, REPORT_ROWS, Role, TodoStatus, Tone};

use super::status::goal::GoalView;
use crate::model::{Error, Journal, LedgerRow, Result, RowKind, Todo, TodoId, time};
use crate::ports::Project;
use crate::rules::{Board, todos};

/// Rows read at a time, so that a long history is never in memory whole.
const CHUNK: i64 = 256;

pub struct Story {
    pub status: GoalView,
    pub objective: String,
    pub now: Timestamp,
    /// Every governed turn, oldest first.
    pub marks: Vec<Mark>,
    /// The time that all turns spent in each state of the settlement.
    pub state_ms: BTreeMap<String, u64>,
    /// Every spend that stands, oldest first, with its slots.
    pub spends: Vec<(Timestamp, i64)>,
    /// Newest first.
    pub turns: Vec<Journal>,
    pub deliveries: Listed<LedgerRow>,
    pub todos: Listed<Todo>,
    pub gates: Listed<Todo>,
    /// The titles of the todos that the listed turns and deliveries name.
    titles: HashMap<TodoId, String>,
}

pub struct Listed<T> {
    pub rows: Vec<T>,
    pub total: i64,
}

pub struct Mark {
    pub at: Timestamp,
    pub course: Course,
    pub microdollars: i64,
    pub tokens: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Course {
    Delivered,
    Stopped,
    Failed,
    Open,
}

impl Course {
    pub const ALL: [Course; 4] = [Course::Delivered, Course::Stopped, Course::Failed, Course::Open];

    pub fn of(journal: &Journal) -> Course {
        match journal.status {
            JournalStatus::Committed => Course::Delivered,
            JournalStatus::Stopped => Course::Stopped,
            JournalStatus::Failed | JournalStatus::Abandoned => Course::Failed,
            JournalStatus::InProgress | JournalStatus::Waiting => Course::Open,
        }
    }

    /// How it is shown.
    pub fn look(self) -> (Tone, &'static str) {
        match self {
            Course::Delivered => (Tone::Good, "delivered"),
            Course::Stopped => (Tone::Warn, "no delivery"),
            Course::Failed => (Tone::Bad, "failed"),
            Course::Open => (Tone::Calm, "open"),
        }
    }
}

impl Story {
    pub fn of(project: &Project, board: &Board) -> Result<Story> {
        let listed = |role| {
            let (rows, total) = todos::list(board, &[role], TodoStatus::ALL, 0, REPORT_ROWS)?;
            Ok::<_, Error>(Listed { rows, total })
        };
        let mut story = Story {
            status: GoalView::of(project, board)?,
            objective: board.goal.display_name.clone(),
            now: board.now,
            marks: Vec::new(),
            state_ms: BTreeMap::new(),
            spends: Vec::new(),
            turns: Vec::new(),
            deliveries: Listed { rows: Vec::new(), total: 0 },
            todos: listed(Role::Agent)?,
            gates: listed(Role::User)?,
            titles: HashMap::new(),
        };
        let (mut seq, mut at) = (i64::MAX, Timestamp::MAX);
        while let journals = board.stored().journals_before(seq, CHUNK)?
            && let Some(oldest) = journals.last()
        {
            seq = oldest.seq;
            journals.into_iter().for_each(|journal| story.add_turn(journal));
        }
        while let runs = board.stored().ledger_before(at, CHUNK)?
            && let Some(oldest) = runs.last()
        {
            at = oldest.generated_at;
            runs.into_iter().for_each(|row| story.add_row(row));
        }
        story.marks.sort_by_key(|mark| mark.at);
        story.spends.sort();
        let delivered = story.deliveries.rows.iter().map(|row| row.todo_id.as_ref());
        for id in story.turns.iter().map(Journal::todo_id).chain(delivered).flatten() {
            story.titles.extend(board.stored().todo(id)?.map(|todo| (todo.id, todo.title)));
        }
        Ok(story)
    }

    fn add_turn(&mut self, journal: Journal) {
        let charges = || journal.attempts.iter().map(|attempt| attempt.charged);
        self.marks.push(Mark {
            at: journal.updated_at,
            course: Course::of(&journal),
            microdollars: charges().map(|it| it.microdollars).fold(0, i64::saturating_add),
            tokens: charges().map(|it| it.tokens).fold(0, i64::saturating_add),
        });
        for (state, took) in spans(&journal) {
            *self.state_ms.entry(state.to_owned()).or_default() += took.as_millis() as u64;
        }
        if self.turns.len() < REPORT_ROWS as usize {
            self.turns.push(journal);
        }
    }

    fn add_row(&mut self, row: LedgerRow) {
        if row.kind == RowKind::Spend && !row.voided {
            self.spends.push((row.time(), row.slots.unwrap_or(0)));
        } else if row.kind == RowKind::Writeback {
            self.deliveries.total += 1;
            if self.deliveries.total <= REPORT_ROWS {
                self.deliveries.rows.push(row);
            }
        }
    }

    pub fn title(&self, todo_id: Option<&TodoId>) -> Option<&str> {
        self.titles.get(todo_id?).map(String::as_str)
    }

    /// The first and the last time at which anything is charted.
    pub fn period(&self) -> Option<(Timestamp, Timestamp)> {
        let times = || self.marks.iter().map(|mark| mark.at).chain(self.spends.iter().map(|(at, _)| *at));
        times().min().zip(times().max())
    }
}

/// The states that a turn went through, with their times. One that failed has no checkpoint, and gets the rest.
pub fn spans(journal: &Journal) -> Vec<(&str, Duration)> {
    let mut spans: Vec<_> =
        journal.checkpoints.iter().map(|done| (done.state.as_str(), Duration::from_millis(done.took_ms))).collect();
    if journal.failure.is_some() {
        let whole = time::between(journal.started_at, journal.updated_at);
        spans.push((&journal.state, whole.saturating_sub(spans.iter().map(|(_, took)| *took).sum())));
    }
    spans
}
