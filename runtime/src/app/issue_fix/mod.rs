//! The issue-fix route: gathers what the spec's admission and feasibility tables decide on, and keeps their receipts.

pub mod evidence;
pub mod feasibility;
pub mod github;
pub mod grounding;
pub mod input;
pub mod plan;
pub mod receipts;
pub mod reference;
