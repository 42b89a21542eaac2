//! The choices that LoopX never makes for a caller: the host, the goal and the agent.
//!
//! `again` is the template of the caller's own command.

use loopx_generated::support::Template;
use loopx_generated::{
    ADD_NEW_AGENT, AGENT_PLACEHOLDER, AboutStart, AgentType, IDENTITY_RULE, ROW_TEXT_MAX_BYTES, StartGate,
    TRY_NEW_AGENT,
};
use serde::Serialize;

use super::situation::Situation;
use crate::model::{AgentId, GoalId, clip};

#[derive(Serialize)]
pub struct HostGate {
    choices: Vec<HostChoice>,
}

#[derive(Serialize)]
struct HostChoice {
    host_surface: AgentType,
    title: &'static str,
    rerun_command: String,
}

#[derive(Serialize)]
pub struct GoalGate {
    choices: Vec<GoalChoice>,
    new_goal_command_template: String,
}

#[derive(Serialize)]
struct GoalChoice {
    goal_id: GoalId,
    objective: String,
    rerun_command: String,
}

#[derive(Serialize)]
pub struct IdentityGate {
    default_action: &'static str,
    rule: &'static str,
    fresh_agent_registration: Registration,
    choices: Vec<Takeover>,
    rerun_command_template: String,
}

#[derive(Serialize)]
struct Registration {
    agent_id: &'static str,
    preview_command: String,
    execute_command: String,
}

#[derive(Serialize)]
struct Takeover {
    agent_id: AgentId,
}

impl Situation {
    pub fn host_gate(&self, again: Template<AboutStart>) -> Option<HostGate> {
        let choice = |&host: &AgentType| HostChoice {
            host_surface: host,
            title: host.title(),
            rerun_command: again.fill(&AboutStart { host: vec![host.to_string()], ..self.call.clone() }),
        };
        self.is_at(StartGate::HostSurfaceSelection)
            .then(|| HostGate { choices: AgentType::ALL.iter().map(choice).collect() })
    }

    pub fn goal_gate(&self, again: Template<AboutStart>) -> Option<GoalGate> {
        let rerun = |id: &str| {
            let mut call = self.call.clone();
            call.about_seat.about_agent.about_goal.goal = vec![id.to_owned()];
            again.fill(&call)
        };
        let choices = self.registry.goals.iter().map(|goal| GoalChoice {
            goal_id: goal.id.clone(),
            objective: clip(&goal.display_name, ROW_TEXT_MAX_BYTES as usize).into_owned(),
            rerun_command: rerun(&goal.id),
        });
        self.is_at(StartGate::GoalSelection)
            .then(|| GoalGate { choices: choices.collect(), new_goal_command_template: rerun("<new-goal-id>") })
    }

    pub fn identity_gate(&self, again: Template<AboutStart>) -> Option<IdentityGate> {
        let agents = self.goal().into_iter().flat_map(|goal| goal.agents());
        self.is_at(StartGate::AgentIdentitySelection).then(|| IdentityGate {
            default_action: "register_fresh_agent",
            rule: IDENTITY_RULE,
            fresh_agent_registration: Registration {
                agent_id: AGENT_PLACEHOLDER,
                preview_command: TRY_NEW_AGENT.fill(&self.call.about_seat.about_agent),
                execute_command: ADD_NEW_AGENT.fill(&self.call.about_seat.about_agent),
            },
            choices: agents.map(|id| Takeover { agent_id: id.clone() }).collect(),
            rerun_command_template: again
                .fill(&AboutStart { named: vec![AGENT_PLACEHOLDER.into()], ..self.call.clone() }),
        })
    }

    fn is_at(&self, gate: StartGate) -> bool {
        self.arrival().start_gate().value == gate
    }
}
