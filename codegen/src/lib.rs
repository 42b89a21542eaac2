//! A checked spec in; Rust, diagrams and docs out.

pub mod build;
pub mod check;
pub mod eval;
mod help;
mod output;
pub mod rust;
mod schema;
pub mod sources;
mod walk;
