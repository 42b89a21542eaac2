//! A checked spec in; Rust, diagrams and docs out.

pub mod build;
pub mod check;
pub mod eval;
pub mod fmt;
mod help;
pub mod lsp;
mod output;
pub mod rust;
mod schema;
pub mod sources;
mod walk;
