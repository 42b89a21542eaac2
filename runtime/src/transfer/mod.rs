//! Moving goals in and out: as an export of our own, and from a project that LoopX 2.1.1 saved.

mod arrival;
pub mod export;
mod format;
pub mod import;
pub mod peer;
mod reader;

pub use arrival::{Arrival, Counts};
