//! The LoopX runtime. It gathers facts, performs effects and renders replies; `spec/` holds the policy.
//!
//! [`execute`] runs any command of [`protocol::cli`] in this process. For typed access, open a
//! [`project::Project`], read a goal's [`board::Board`], and take a [`decision::Decision`] on it.
//! `examples/embed.rs` does both.

mod app;
mod engine;
mod front;
pub mod model;
mod ports;
pub mod rules;

pub use front::dispatch::{execute, execute_in};
pub use front::output::{Output, without_addresses};
pub use model::{Code, Error, Result};
pub use ports::context::{Caller, Context};
pub use ports::project;
pub use rules::{board, decision};
pub use {clap, loopx_generated as protocol};
