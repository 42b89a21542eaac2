//! How a host's loop is activated, and the task body that it is given.

use loopx_generated::{
    AGENT_PLACEHOLDER, ASK_QUOTA, AboutSeat, ActivationMethod, AgentType, GuardStyle, HEARTBEAT_GUARD,
    MISSING_HOST_TOOL_GATE, PASTE_TASK_BODY, RuntimeProfile, StartStep, TURN_INSTRUCTIONS, UNCHANGED_POLL_LIMIT,
};
use serde::Serialize;

use super::situation::Situation;
use crate::model::{About, AgentId, given};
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

pub(super) fn seat(about: &About, host: Option<(AgentType, RuntimeProfile)>, capabilities: &[String]) -> AboutSeat {
    let profile = host.map_or_else(String::new, |(host, profile)| {
        let style = if profile == host.profile() { host.guard() } else { GuardStyle::Named };
        style.flags().fill(&given!(AboutProfile { profile_name: profile }))
    });
    given!(AboutSeat { about_agent: about.agent(), agent_type: host.map(|(host, _)| host), profile, capabilities })
}

impl Situation {
    pub fn activation(&self) -> Activation {
        let command = self.runnable(StartStep::ActivateHostLoop);
        let mutation = |host: AgentType| {
            let about = given!(AboutActivation {
                goal_id: self.goal_id.as_deref().unwrap_or("<goal-id>"),
                agent_id: self.agent_id.as_deref().unwrap_or(AGENT_PLACEHOLDER),
                task_body: "<task_body>",
            });
            let seat = AboutSeat { about_agent: self.about.agent(), ..self.call.about_seat.clone() };
            HostMutation {
                instruction: host.activation(),
                host_command: host.host_command().fill(&about),
                missing_host_tool_gate: MISSING_HOST_TOOL_GATE
                    .fill(&given!(AboutPasting { paste_into: host.paste_into() })),
                paste_command: command.as_ref().map(|_| PASTE_TASK_BODY.fill(&seat)),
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

/// It spells the boundary out if `room` characters hold that; every decision has it too.
pub fn task_body(
    board: &Board,
    agent: &AgentId,
    host: AgentType,
    profile: RuntimeProfile,
    capabilities: &[String],
    room: usize,
) -> String {
    let about = board.about().with_agent(agent);
    let guard = ASK_QUOTA.fill(&seat(&about.clone().in_json(), Some((host, profile)), capabilities));
    let guard = if profile.heartbeat() { HEARTBEAT_GUARD.fill(&given!(AboutGuard { guard })) } else { guard };
    let body = |boundary: &str| {
        let turn = TURN_INSTRUCTIONS.fill(&given!(AboutInstructions {
            about_agent: about.agent(),
            guard: &guard,
            goal_id: &board.goal.id,
            agent_id: agent,
            state_file: board.goal.state_file.display(),
            boundary,
        }));
        let about = given!(AboutBody { turn: turn.trim_end(), poll_limit: UNCHANGED_POLL_LIMIT });
        host.body().fill(&about).trim_end().to_owned()
    };
    let whole = body(format!("\n{}", describe_boundary(&board.goal.boundary())).trim_end());
    if whole.chars().count() <= room { whole } else { body("") }
}
