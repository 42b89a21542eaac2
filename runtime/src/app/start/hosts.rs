//! How a host's loop is activated, and the task body that it is given.

use loopx_generated::{
    AGENT_PLACEHOLDER, ASK_QUOTA, ActivationMethod, AgentType, GuardStyle, HEARTBEAT_GUARD, MISSING_HOST_TOOL_GATE,
    PRINT_TASK_BODY, RuntimeProfile, StartStep, TURN_INSTRUCTIONS, UNCHANGED_POLL_LIMIT,
};
use serde::Serialize;

use super::situation::Situation;
use crate::model::{AgentId, Phrases};
use crate::rules::Board;
use crate::rules::decision::envelope::describe_boundary;

#[derive(Serialize)]
pub struct Activation {
    agent_type: Option<AgentType>,
    activation_allowed: bool,
    activation_method: Option<ActivationMethod>,
    activation_input_command: Option<String>,
    host_mutation: Option<HostMutation>,
}

#[derive(Serialize)]
struct HostMutation {
    instruction: &'static str,
    host_command: String,
    missing_host_tool_gate: String,
    paste_command: Option<String>,
}

/// Gives `{agent_type}` and `{profile}`, the flags of a quota guard.
pub(super) fn phrases(phrases: Phrases, host: AgentType, profile: RuntimeProfile) -> Phrases {
    let style = if profile == host.profile() { host.guard() } else { GuardStyle::Named };
    let flags = style.flags().replace("{profile_name}", profile.as_str());
    phrases.with("agent_type", host.as_str()).with("profile", flags)
}

impl Situation {
    pub fn activation(&self) -> Activation {
        let command = self.runnable(StartStep::ActivateHostLoop);
        let mutation = |host: AgentType| {
            let (goal, agent) = (self.goal_id.as_deref(), self.agent_id.as_deref());
            let phrases = self.phrases.clone().with("paste_into", host.paste_into());
            let phrases = phrases.with("goal_id", goal.unwrap_or("<goal-id>"));
            let phrases = phrases.with("agent_id", agent.unwrap_or(AGENT_PLACEHOLDER));
            HostMutation {
                instruction: host.activation(),
                host_command: phrases.fill(host.host_command()),
                missing_host_tool_gate: phrases.fill(MISSING_HOST_TOOL_GATE),
                paste_command: command.as_ref().map(|_| phrases.fill(&format!("{{loopx}} {PRINT_TASK_BODY} --paste"))),
            }
        };
        Activation {
            agent_type: self.host,
            activation_allowed: command.is_some(),
            activation_method: self.host.map(AgentType::method),
            host_mutation: self.host.map(mutation),
            activation_input_command: command,
        }
    }
}

/// The body, and the phrases that filled it. It spells the boundary out if `room` characters hold that; every decision has it too.
pub fn task_body(
    board: &Board,
    agent: &AgentId,
    host: AgentType,
    profile: RuntimeProfile,
    capabilities: &[String],
    room: usize,
) -> (String, Phrases) {
    let phrases = phrases(board.phrases().agent(agent), host, profile)
        .capabilities(capabilities)
        .with("goal_id", &board.goal.id)
        .with("agent_id", agent)
        .with("state_file", board.goal.state_file.to_string_lossy())
        .with("poll_limit", UNCHANGED_POLL_LIMIT.to_string());
    let guard = phrases.json_command(ASK_QUOTA);
    let guard = if profile.heartbeat() { phrases.clone().with("guard", guard).fill(HEARTBEAT_GUARD) } else { guard };
    let body = |boundary: &str| {
        let turn = phrases.clone().with("guard", &guard).with("boundary", boundary).fill(TURN_INSTRUCTIONS.trim_end());
        phrases.clone().with("turn", turn).fill(host.body().trim_end())
    };
    let whole = body(format!("\n{}", describe_boundary(&board.goal.boundary())).trim_end());
    (if whole.chars().count() <= room { whole } else { body("") }, phrases)
}
