//! One entry of a goal's ledger.

use jiff::Timestamp;
use loopx_generated::{BatchScale, DeliveryOutcome, Proof};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::is_default;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunKind {
    #[default]
    Writeback,
    Spend,
    Void,
    Poll,
    Abandon,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    /// Unique in its goal.
    pub generated_at: Timestamp,
    /// When it happened, if an earlier run under a clock that was ahead has pushed its date away from that.
    pub clock: Option<Timestamp>,
    pub kind: RunKind,
    pub classification: String,
    pub agent_id: Option<String>,
    pub todo_id: Option<String>,
    pub turn_instance_id: Option<String>,
    pub turn_key: Option<String>,
    pub summary: Option<String>,
    pub next_action: Option<String>,
    pub delivery_batch_scale: Option<BatchScale>,
    pub delivery_outcome: Option<DeliveryOutcome>,
    #[serde(skip_serializing_if = "is_default")]
    pub work_evidence: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub validation_evidence: Vec<String>,
    pub check: Option<Check>,
    /// The commit that the workspace was at.
    pub commit: Option<String>,
    pub vision: Option<String>,
    /// What the spec decided of a writeback. A store of version 1 has not kept it.
    pub earned: Option<bool>,
    /// A writeback that has earned a spend and not had it.
    #[serde(skip_serializing_if = "is_default")]
    pub unspent: bool,
    pub slots: Option<i64>,
    /// The writeback that a spend pays for, or the spend that a void cancels.
    pub settles: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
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

impl Run {
    pub fn time(&self) -> Timestamp {
        self.clock.unwrap_or(self.generated_at)
    }
}

impl RunKind {
    pub fn as_str(self) -> &'static str {
        match self {
            RunKind::Writeback => "writeback",
            RunKind::Spend => "spend",
            RunKind::Void => "void",
            RunKind::Poll => "poll",
            RunKind::Abandon => "abandon",
        }
    }
}
