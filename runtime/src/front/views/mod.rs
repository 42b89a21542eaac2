//! Each reply as a person reads it.

mod global;
pub mod parts;
mod setup;
mod start;
pub mod status;
mod ticks;
mod todos;
mod turns;
mod upkeep;
