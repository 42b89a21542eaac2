//! The `todo` commands, and `approve`, `reject` and `answer`.

pub mod add;
pub mod change;
pub mod finish;
pub mod show;

use std::ffi::OsStr;

use loopx_generated::{AgentShell, cli};

use crate::model::Mask;
use crate::ports::Context;

/// The agent in whose shell this command runs. It may well leave out `--agent-id`.
fn agent_shell(context: &Context) -> Option<AgentShell> {
    AgentShell::ALL.iter().copied().find(|agent| context.env.contains_key(OsStr::new(agent.variable())))
}

fn is_agent(context: &Context, who: &cli::Who) -> bool {
    who.agent_id.is_some() || agent_shell(context).is_some()
}

/// The owner's own words are kept as they are typed.
fn mask_agents_words<'a>(context: &Context, who: &cli::Who, texts: impl IntoIterator<Item = &'a mut String>) {
    texts.into_iter().filter(|_| is_agent(context, who)).for_each(|text| context.mask_in_place(text));
}
