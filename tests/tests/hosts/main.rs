//! The built-in hosts, against stand-ins that print what the real programs print. No agent on PATH is ever started.

mod claude;
mod codex;
mod dsh;
mod results;
mod shared;
mod stand_in;
