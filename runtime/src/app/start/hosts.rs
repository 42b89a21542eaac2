//! How a host's loop is activated.

use loopx_generated::{
    AGENT_PLACEHOLDER, AboutSeat, ActivationMethod, AgentType, MISSING_HOST_TOOL_GATE, PASTE_TASK_BODY, StartStep,
};
use serde::Serialize;

use super::situation::Situation;
use crate::model::given;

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
