//! One row of a goal's ledger.

use jiff::Timestamp;
use loopx_generated::{BatchScale, DeliveryOutcome, Proof};
use serde::{Deserialize, Serialize};
use serde_with::{apply, skip_serializing_none};

use super::{AgentId, InstanceId, TodoId, TurnKey, is_default};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[serde(rename_all = "snake_case")]
#[display(rename_all = "snake_case")]
pub enum RowKind {
    #[default]
    Writeback,
    Spend,
    Void,
    Poll,
    Abandon,
}

#[apply(Vec => #[serde(skip_serializing_if = "is_default")], bool => #[serde(skip_serializing_if = "is_default")])]
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LedgerRow {
    /// Unique in its goal.
    pub generated_at: Timestamp,
    /// When it happened, if an earlier row under a clock that was ahead has pushed its date away from that.
    pub clock: Option<Timestamp>,
    pub kind: RowKind,
    pub classification: String,
    pub agent_id: Option<AgentId>,
    pub todo_id: Option<TodoId>,
    pub turn_instance_id: Option<InstanceId>,
    pub turn_key: Option<TurnKey>,
    pub summary: Option<String>,
    pub next_action: Option<String>,
    pub delivery_batch_scale: Option<BatchScale>,
    pub delivery_outcome: Option<DeliveryOutcome>,
    pub work_evidence: Vec<String>,
    pub validation_evidence: Vec<String>,
    pub check: Option<Check>,
    /// The commit that the workspace was at.
    pub commit: Option<String>,
    pub vision: Option<String>,
    /// What the spec decided of a writeback. A store of version 1 has not kept it.
    pub earned: Option<bool>,
    /// A writeback that has earned a spend and not had it.
    pub unspent: bool,
    pub slots: Option<i64>,
    /// The writeback that a spend pays for, or the spend that a void cancels.
    pub settles: Option<Timestamp>,
    pub voided: bool,
    pub result_hash: Option<String>,
    pub material_change: Option<bool>,
}

/// What proved a delivery.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub proof: Proof,
    pub says: String,
    pub command: Option<String>,
}

impl LedgerRow {
    pub fn new(kind: RowKind, classification: &str, agent: Option<&AgentId>) -> LedgerRow {
        LedgerRow { kind, classification: classification.to_owned(), agent_id: agent.cloned(), ..LedgerRow::default() }
    }

    pub fn time(&self) -> Timestamp {
        self.clock.unwrap_or(self.generated_at)
    }
}
