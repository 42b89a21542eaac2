//! `bootstrap-command-pack` and `agent-onboard`: how to join a project, without a goal to start.

use loopx_generated::cli::{AgentOnboard, BootstrapCommandPack, Globals};
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::slash_commands::Catalogue;
use crate::output::{Reply, outline, table, to_value};
use crate::start::{Activation, GoalGate, Heading, IdentityGate, SelectedRoute, Situation};
use crate::{Error, Result};

/// What both commands say of a project.
#[skip_serializing_none]
#[derive(Serialize)]
pub struct Joining {
    #[serde(flatten)]
    heading: Heading,
    goal_selection_gate: Option<GoalGate>,
    #[serialize_always]
    identity_selection_gate: Option<IdentityGate>,
    commands: JoiningCommands,
    host_loop_activation: Activation,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct JoiningCommands {
    connect_template: Option<String>,
    #[serialize_always]
    quota_guard: Option<String>,
}

impl Joining {
    fn of(situation: &Situation, again: &str) -> Joining {
        let connecting = situation.phrases.clone().flag("objective", "--objective", ["<goal text>"]);
        let connect =
            (!situation.is_connected()).then(|| connecting.json_command(StartStep::ConnectIfNeeded.command()));
        Joining {
            heading: situation.heading(),

            goal_selection_gate: situation.goal_gate(again),
            identity_selection_gate: situation.identity_gate(again),
            commands: JoiningCommands {
                connect_template: connect,
                quota_guard: situation.runnable(StartStep::QuotaGuard),
            },
            host_loop_activation: situation.activation(),
        }
    }
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Pack {
    #[serde(flatten)]
    joining: Joining,
    selected_capability_route: Option<SelectedRoute>,
    recommended_next_step: Advice,
    available_slash_commands: Catalogue,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct Advice {
    kind: PackAdvice,
    summary: &'static str,
    requires_user_confirmation: bool,
    command: Option<String>,
}

pub fn command_pack(globals: &Globals, args: BootstrapCommandPack) -> Result<Pack> {
    const AGAIN: &str = "bootstrap-command-pack --project . {host} {goal} {agent} {capabilities} {route} {goal_text}";
    let situation = Situation::with_intent(globals, &args.arriving, &args.goal_intent)?;
    let facts = Inspection { connected: situation.is_connected(), has_goal_text: args.goal_intent.goal_text.is_some() };
    let kind = facts.pack_advice().value;
    Ok(Pack {
        selected_capability_route: args.goal_intent.capability_route.map(|route| situation.selected_route(route)),
        recommended_next_step: Advice {
            kind,
            summary: kind.summary(),
            requires_user_confirmation: kind.requires_user_confirmation(),
            command: Some(kind.command()).filter(|it| !it.is_empty()).map(|it| situation.phrases.json_command(it)),
        },
        available_slash_commands: Catalogue::new(&situation.phrases),
        joining: Joining::of(&situation, AGAIN),
    })
}

impl Reply for Pack {}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Onboarding {
    Listed { canonical_agent_types: Vec<TypeRow> },
    Unclear { error: String, suggestions: Vec<AgentType> },
    Ready(Box<Joining>),
}

#[derive(Serialize)]
pub struct TypeRow {
    agent_type: AgentType,
    title: &'static str,
    activation_method: ActivationMethod,
}

pub fn agent_onboard(globals: &Globals, args: AgentOnboard) -> Result<Onboarding> {
    const AGAIN: &str = "agent-onboard --project . --agent-type {agent_type} {goal} {agent} {capabilities}";
    if args.list_agent_types {
        let row = |&it: &AgentType| TypeRow { agent_type: it, title: it.title(), activation_method: it.method() };
        return Ok(Onboarding::Listed { canonical_agent_types: AgentType::ALL.iter().map(row).collect() });
    }
    let Some(typed) = args.agent_type else {
        return Err(Error::Usage("give --agent-type; `loopx agent-onboard --list-agent-types` shows them".into()));
    };
    let name = typed.trim().to_lowercase().replace([' ', '_'], "-");
    let Ok(host) = name.parse() else {
        let near: Vec<_> = AgentType::ALL.iter().copied().filter(|known| known.as_str().contains(&name)).collect();
        let suggestions = if near.is_empty() { AgentType::ALL.to_vec() } else { near };
        let names: Vec<_> = suggestions.iter().map(|known| known.as_str()).collect();
        let error = format!("`{typed}` does not name one agent type; choose from {}", names.join(", "));
        return Ok(Onboarding::Unclear { error, suggestions });
    };
    Ok(Onboarding::Ready(Box::new(Joining::of(&Situation::survey(globals, &args.arriving, Some(host))?, AGAIN))))
}

impl Reply for Onboarding {
    fn ok(&self) -> bool {
        !matches!(self, Onboarding::Unclear { .. })
    }

    fn exit_code(&self) -> u8 {
        if self.ok() { 0 } else { 2 }
    }

    fn markdown(&self) -> String {
        match self {
            Onboarding::Listed { canonical_agent_types: rows } => table(
                ["Agent type", "Host", "Activation"],
                rows.iter()
                    .map(|row| [row.agent_type.to_string(), row.title.into(), row.activation_method.to_string()]),
            ),
            Onboarding::Unclear { error, .. } => error.clone(),
            Onboarding::Ready(joining) => outline(&to_value(joining)),
        }
    }
}
