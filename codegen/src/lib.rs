//! A checked spec in; Rust, diagrams and docs out.

mod build;
mod check;
mod cli;
mod diagnostics;
mod diff;
mod docs;
mod eval;
mod fmt;
mod graph;
mod help;
mod lsp;
mod output;
mod rust;
mod schema;
pub mod sources;
mod terminal;
mod text;
mod walk;

pub use cli::run;
