//! A checked spec in; Rust, diagrams and docs out.

pub mod sources;
