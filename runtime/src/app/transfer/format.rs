//! The lines of an export. Each is a JSON object whose one key says what it holds.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::model::{AgentId, AgentState, GoalEntry, GoalState, Journal, LedgerRow, Result, Todo};
use crate::ports::GoalTx;

/// Rises when an older loopx would misread an export, or drop part of it.
pub const VERSION: u64 = 2;

/// The first line.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub loopx_export: u64,
    pub exported_at: Option<Timestamp>,
}

/// The second line.
#[derive(Serialize, Deserialize)]
pub struct GoalLine {
    pub goal: GoalEntry,
    /// The text of the state file, if the goal had one.
    pub state_file: Option<String>,
    pub counters: GoalState,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Line {
    Agent { id: AgentId, state: Box<AgentState> },
    Todo(Box<Todo>),
    Run(Box<LedgerRow>),
    Turn { journal: Box<Journal>, effects: Vec<String> },
    Receipt { name: String, doc: serde_json::Value },
    End(End),
}

#[derive(Serialize, Deserialize)]
pub struct End {
    /// The lines before this one.
    pub lines: u64,
    /// Of those lines without their ends. Whoever edits an export on purpose takes it out.
    pub sha256: Option<String>,
}

/// Everything that the store holds for a goal, but its counters and what is derived.
pub fn each_row(tx: &GoalTx, mut visit: impl FnMut(Line) -> Result<()>) -> Result<()> {
    tx.each_agent(|id, state| visit(Line::Agent { id, state: Box::new(state) }))?;
    tx.each_todo(|filed| visit(Line::Todo(Box::new(filed.doc))))?;
    tx.each_ledger_row(|filed, _| visit(Line::Run(Box::new(filed.doc))))?;
    tx.each_turn(|filed, effects| visit(Line::Turn { journal: Box::new(filed.doc), effects }))?;
    tx.each_receipt(|name, doc| visit(Line::Receipt { name, doc }))
}

/// Tells whether two sets of rows are the same, in whatever order each engine gives them.
#[derive(Default, PartialEq)]
pub struct Fingerprint(u128);

impl Fingerprint {
    pub fn add(&mut self, row: &Line) {
        let digest = Sha256::digest(serde_json::to_vec(row).expect("stored types have text keys"));
        self.0 = self.0.wrapping_add(u128::from_le_bytes(*digest.first_chunk().expect("a digest has 32 bytes")));
    }
}
