//! The issue-fix route: gathers what the spec's admission and feasibility tables decide on, and keeps their receipts.

pub mod context;
pub mod evidence;
pub mod github;
pub mod input;
mod receipts;
mod reference;

pub use receipts::{AdmissionReceipt, Projection, check_new_todo};
pub use reference::Issue;
