//! The `todo` commands, and `approve`, `reject` and `answer`.

mod add;
mod change;
mod finish;
mod list;
mod reply;

pub use add::add;
pub use change::{claim, update};
pub use finish::{answer, answer_in_words, audit_declared_end, complete, successors, supersede};
pub use list::list;
use loopx_generated::AgentShell;
use loopx_generated::cli::Who;
pub use reply::TodoRow;

/// The agent in whose shell this command runs. It may well leave out `--agent-id`.
fn agent_shell() -> Option<AgentShell> {
    AgentShell::ALL.iter().copied().find(|agent| std::env::var_os(agent.variable()).is_some())
}

fn is_agent(who: &Who) -> bool {
    who.agent_id.is_some() || agent_shell().is_some()
}

/// The owner's own words are kept as they are typed.
fn mask_agents_words<'a>(who: &Who, texts: impl IntoIterator<Item = &'a mut String>) {
    texts.into_iter().filter(|_| is_agent(who)).for_each(crate::privacy::mask_in_place);
}
