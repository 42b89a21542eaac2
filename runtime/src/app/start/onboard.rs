//! `bootstrap-command-pack` and `agent-onboard`: how to join a project, without a goal to start.

use loopx_generated::support::Template;
use loopx_generated::{
    AboutStart, ActivationMethod, AgentType, Inspection, LOOK_AGAIN, ONBOARD_AGAIN, PackAdvice, StartStep, cli,
};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::gates::{GoalGate, IdentityGate};
use super::hosts::Activation;
use super::situation::{Heading, SelectedRoute, Situation};
use super::slash_commands::Catalogue;
use crate::model::{Result, failure, listed};
use crate::ports::Context;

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
    fn of(situation: &Situation, again: Template<AboutStart>) -> Joining {
        let connecting = AboutStart { objective: vec!["<goal text>".into()], ..situation.call.clone() };
        let connect = (!situation.is_connected()).then(|| StartStep::ConnectIfNeeded.command().fill(&connecting));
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

pub fn command_pack(context: &Context, args: cli::BootstrapCommandPack) -> Result<Pack> {
    let situation = Situation::with_intent(context, &args.arriving, &args.goal_intent)?;
    let facts = Inspection { connected: situation.is_connected(), has_goal_text: args.goal_intent.goal_text.is_some() };
    let kind = facts.pack_advice().value;
    Ok(Pack {
        selected_capability_route: args.goal_intent.capability_route.map(|route| situation.selected_route(route)),
        recommended_next_step: Advice {
            kind,
            summary: kind.summary(),
            requires_user_confirmation: kind.requires_user_confirmation(),
            command: kind.command().fill_if_any(&situation.call),
        },
        available_slash_commands: Catalogue::new(&situation.about),
        joining: Joining::of(&situation, LOOK_AGAIN),
    })
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Onboarding {
    Listed { canonical_agent_types: Vec<TypeRow> },
    Unclear { error: String, suggestions: Vec<AgentType> },
    Ready(Box<Joining>),
}

#[derive(Serialize)]
pub struct TypeRow {
    pub agent_type: AgentType,
    pub title: &'static str,
    pub activation_method: ActivationMethod,
}

pub fn agent_onboard(context: &Context, args: cli::AgentOnboard) -> Result<Onboarding> {
    if args.list_agent_types {
        let row = |&it: &AgentType| TypeRow { agent_type: it, title: it.title(), activation_method: it.method() };
        return Ok(Onboarding::Listed { canonical_agent_types: AgentType::ALL.iter().map(row).collect() });
    }
    let Some(typed) = args.agent_type else {
        return Err(failure!(Usage, "give --agent-type; `loopx agent-onboard --list-agent-types` shows them"));
    };
    let name = typed.trim().to_lowercase().replace([' ', '_'], "-");
    let Ok(host) = name.parse() else {
        let near: Vec<_> = AgentType::ALL.iter().copied().filter(|known| known.as_str().contains(&name)).collect();
        let suggestions = if near.is_empty() { AgentType::ALL.to_vec() } else { near };
        let error = format!("`{typed}` does not name one agent type; choose from {}", listed(&suggestions));
        return Ok(Onboarding::Unclear { error, suggestions });
    };
    Ok(Onboarding::Ready(Box::new(Joining::of(
        &Situation::survey(context, &args.arriving, Some(host))?,
        ONBOARD_AGAIN,
    ))))
}
