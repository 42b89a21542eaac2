//! The LoopX runtime. It gathers facts, performs effects and renders replies; `spec/` holds the policy.
//!
//! [`execute`] runs any command of [`protocol::cli`] in this process. For typed access, open a
//! [`project::Project`], read a goal's [`board::Board`], and take a [`decision::Decision`] on it.
//! `examples/embed.rs` does both.

pub mod board;
mod check;
mod clock;
mod commands;
pub mod decision;
mod demo;
mod doctor;
mod error;
mod host;
mod issue_fix;
mod looping;
mod output;
mod phrases;
mod privacy;
mod process;
pub mod project;
mod report;
mod screen;
mod start;
pub mod state;
mod store;
mod text;
mod transfer;
pub mod turn;
mod workspace;

pub use check::Verdict;
pub use commands::execute;
pub use error::{Error, Result};
pub use output::{Output, Reply};
pub use phrases::Phrases;
pub use process::{Ending, Finished, Input, Surroundings};
pub use screen::Screen;
pub use store::{Address, Lane, Store, Tx, Workload, without_addresses};
pub use text::flat;
pub use {clap, loopx_generated as protocol};
