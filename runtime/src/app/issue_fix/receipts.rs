//! What a goal keeps of the route, and the todos that it authorizes.

use loopx_generated::{BindingMatch, Candidacy, ISSUE_FIX_PREFIX, TodoBinding};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::{Result, Todo, failure};
use crate::rules::Board;

/// An issue's latest admission.
#[derive(Serialize, Deserialize)]
pub struct AdmissionReceipt {
    pub candidacy: Candidacy,
    pub validation_label: Option<String>,
}

/// The todo that one observation leads to. Its action is empty if there is none.
#[derive(Serialize, Deserialize)]
pub struct Projection {
    pub binding_ref: String,
    pub action_kind: String,
    pub target_key: String,
}

impl AdmissionReceipt {
    pub fn none() -> AdmissionReceipt {
        AdmissionReceipt { candidacy: Candidacy::NoEvidence, validation_label: None }
    }

    pub fn latest(board: &Board, target_key: &str) -> Result<AdmissionReceipt> {
        Ok(receipt(board, &format!("admission {target_key}"))?.unwrap_or_else(AdmissionReceipt::none))
    }

    pub fn keep(&self, board: &Board, target_key: &str) -> Result<()> {
        board.put_receipt(&format!("admission {target_key}"), self)
    }
}

impl Projection {
    /// It becomes the issue's current row. Refs that were given earlier can still be looked up.
    pub fn keep(&self, board: &Board) -> Result<()> {
        board.put_receipt(&format!("feasibility {}", self.target_key), self)?;
        board.put_receipt(&format!("binding {}", self.binding_ref), self)
    }

    pub fn fits(&self, todo: &Todo) -> bool {
        todo.action_kind.as_ref() == Some(&self.action_kind) && todo.target_key.as_ref() == Some(&self.target_key)
    }

    /// Why the todo may do its issue's work, or else a refusal.
    pub fn authorizing(board: &Board, todo: &Todo) -> Result<BindingMatch> {
        let target = todo.target_key.as_deref().unwrap_or_default();
        let named = todo.capability_binding_ref.as_ref();
        let issued = named.map(|it| receipt::<Projection>(board, &format!("binding {it}"))).transpose()?.flatten();
        let current = receipt::<Projection>(board, &format!("feasibility {target}"))?;
        let facts = TodoBinding {
            has_ref: named.is_some(),
            ref_issued: issued.is_some(),
            ref_fits: issued.is_some_and(|row| row.fits(todo)),
            projected_now: current.is_some_and(|row| row.fits(todo)),
            receipt: AdmissionReceipt::latest(board, target)?.candidacy,
        };
        Ok(facts.binding_match()?.value)
    }
}

/// Refuses a todo that carries one of this route's binding refs without its authority.
pub fn check_new_todo(board: &Board, todo: &Todo) -> Result<()> {
    if todo.capability_binding_ref.as_ref().is_some_and(|it| it.to_lowercase().starts_with(ISSUE_FIX_PREFIX)) {
        Projection::authorizing(board, todo)?;
    }
    Ok(())
}

fn receipt<T: DeserializeOwned>(board: &Board, name: &str) -> Result<Option<T>> {
    let read = board.stored().receipt(name)?.map(serde_json::from_value).transpose();
    read.map_err(|why| failure!(Fault, "the store's receipt `{name}` is damaged ({why}); restore it from a backup"))
}
