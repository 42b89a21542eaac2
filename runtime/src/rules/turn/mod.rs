//! The rules of a governed turn.

pub mod accepted;
pub mod attempt;
pub mod failing;
pub mod journals;
pub mod recovery;
pub mod settle;
pub mod waiting;
