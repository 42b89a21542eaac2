//! Starting a goal from inside an agent. Nothing here writes to a project: packets only say what to run.

mod body;
pub mod gates;
pub mod goal;
pub mod hosts;
pub mod onboard;
pub mod prompt;
pub mod situation;
pub mod skills;
pub mod slash_commands;
