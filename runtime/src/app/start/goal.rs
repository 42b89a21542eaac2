//! `start-goal`: the steps from a goal's text to its first decision.

use std::collections::BTreeMap;

use loopx_generated::{
    CapabilityRoute, PLAN_FIELDS, PLAN_RULES, PlanProfile, SHOW_SLASH_COMMANDS, START_AGAIN, STOP_CONDITIONS,
    StartGate, StartStep, StepOffer, cli,
};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::gates::{GoalGate, HostGate, IdentityGate};
use super::hosts::Activation;
use super::situation::{Heading, SelectedRoute, Situation};
use crate::model::{Result, failure};
use crate::ports::Context;

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Packet {
    #[serde(flatten)]
    heading: Heading,
    goal_text: String,
    host_surface_selection_gate: Option<HostGate>,
    goal_selection_gate: Option<GoalGate>,
    guided_transaction: Transaction,
    command_pack: CommandPack,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct Transaction {
    command_cwd_source: &'static str,
    blocked_by: Option<StartGate>,
    identity_selection_gate: Option<IdentityGate>,
    selected_capability_route: Option<SelectedRoute>,
    ordered_steps: Vec<Step>,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct Step {
    id: StartStep,
    prompt: Option<&'static str>,
    command: Option<String>,
    command_template: Option<String>,
}

#[derive(Serialize)]
struct CommandPack {
    goal_start_contract: Contract,
    host_loop_activation: Activation,
    slash_commands_help: String,
}

#[derive(Serialize)]
struct Contract {
    planner: Planner,
    stop_conditions: &'static [&'static str],
}

#[derive(Serialize)]
struct Planner {
    profiles: BTreeMap<PlanProfile, PlanSize>,
    required_fields: &'static [&'static str],
    rules: &'static [&'static str],
}

#[derive(Serialize)]
struct PlanSize {
    applies_to: &'static str,
    min_items: i64,
    max_items: Option<i64>,
}

pub fn start_goal(context: &Context, args: cli::StartGoal) -> Result<Packet> {
    let intent = match (&args.slash_command_arguments, &args.goal_intent.goal_text) {
        (Some(raw), None) => typed_after_slash(raw, args.goal_intent)?,
        (None, Some(_)) => args.goal_intent,
        _ => {
            return Err(failure!(Usage, "give the goal once, as in: loopx start-goal --goal-text 'Fix the tests'"));
        }
    };
    let situation = Situation::with_intent(context, &args.arriving, &intent)?;
    let route = intent.capability_route;
    let transaction = Transaction {
        command_cwd_source: "#/project",
        blocked_by: Some(situation.arrival().start_gate().value).filter(|&gate| gate != StartGate::Nothing),
        identity_selection_gate: situation.identity_gate(START_AGAIN),
        selected_capability_route: route.map(|route| situation.selected_route(route)),
        ordered_steps: StartStep::ALL.iter().filter_map(|&id| Step::of(&situation, id, route)).collect(),
    };
    Ok(Packet {
        heading: situation.heading(),
        goal_text: intent.goal_text.unwrap_or_default().trim().to_owned(),

        host_surface_selection_gate: situation.host_gate(START_AGAIN),
        goal_selection_gate: situation.goal_gate(START_AGAIN),
        guided_transaction: transaction,
        command_pack: CommandPack {
            goal_start_contract: Contract { planner: Planner::new(), stop_conditions: STOP_CONDITIONS },
            host_loop_activation: situation.activation(),
            slash_commands_help: SHOW_SLASH_COMMANDS.fill(&situation.about.project()),
        },
    })
}

/// Only a switch at the very start is one. All that follows it is the goal's text.
fn typed_after_slash(raw: &str, mut intent: cli::GoalIntent) -> Result<cli::GoalIntent> {
    let mut text = raw.trim();
    let is_parted = |rest: &&str| rest.chars().next().is_none_or(|next| next == '=' || next.is_whitespace());
    if let Some(rest) = text.strip_prefix("--capability-route").filter(is_parted) {
        let rest = rest.strip_prefix('=').unwrap_or(rest).trim_start();
        let (route, rest) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let unknown = |why| failure!(Refused, "the --capability-route {why}");
        (intent.capability_route, text) = (Some(route.parse().map_err(unknown)?), rest);
    }
    Ok(cli::GoalIntent { goal_text: Some(text.to_owned()), ..intent })
}

impl Step {
    fn of(situation: &Situation, id: StartStep, route: Option<CapabilityRoute>) -> Option<Step> {
        let named = Step { id, prompt: None, command: None, command_template: None };
        let prompt = Some(id.prompt()).filter(|text| !text.is_empty());
        let line = id.command().fill_if_any(&situation.call);
        match situation.offer(id, route) {
            StepOffer::Omitted => None,
            StepOffer::Withheld => Some(named),
            StepOffer::Template => Some(Step { prompt, command_template: line, ..named }),
            StepOffer::Runnable => Some(Step { prompt, command: line, ..named }),
        }
    }
}

impl Planner {
    fn new() -> Planner {
        let size = |&profile: &PlanProfile| {
            let max_items = Some(profile.max_items()).filter(|&most| most > 0);
            (profile, PlanSize { applies_to: profile.applies_to(), min_items: profile.min_items(), max_items })
        };
        Planner {
            profiles: PlanProfile::ALL.iter().map(size).collect(),
            required_fields: PLAN_FIELDS,
            rules: PLAN_RULES,
        }
    }
}
