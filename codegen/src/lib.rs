//! A checked spec in; Rust, diagrams and docs out.

pub mod build;
pub mod check;
pub mod diff;
mod docs;
pub mod eval;
pub mod fmt;
pub mod graph;
mod help;
pub mod lsp;
mod output;
pub mod rust;
mod schema;
pub mod sources;
mod text;
mod walk;
