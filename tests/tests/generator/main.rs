//! What `loopxc` generates: Rust that is really compiled and run, schemas, diagrams, docs and differences.

mod agreement;
mod build;
mod compiled;
mod diff;
mod graph;
mod outside;
mod project;
mod spellings;
