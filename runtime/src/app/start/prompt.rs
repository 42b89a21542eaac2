//! `heartbeat-prompt`: the task body that a host's loop gives its agent.

use loopx_generated::cli::{self, HeartbeatPrompt};
use loopx_generated::{AgentType, BRIDGE_RECHECK, PLAIN_AGENT_TYPE, RuntimeProfile};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::body::task_body;
use crate::app::as_agent;
use crate::model::{AgentId, GoalId, Result, given, one_line, refuse};
use crate::ports::Context;
use crate::rules::Access;

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Prompt {
    goal_id: GoalId,
    agent_id: AgentId,
    agent_type: AgentType,
    pub task_body: String,
    pub paste_text: Option<String>,
    interface_budget: Budget,
    /// For a bridge or driver that asks again by itself.
    recheck_seconds: u64,
}

#[derive(Serialize)]
struct Budget {
    chars: i64,
    max_chars: i64,
    within_budget: bool,
}

pub fn heartbeat_prompt(context: &Context, args: cli::HeartbeatPrompt) -> Result<Prompt> {
    let (host, profile) = host_and_profile(&args)?;
    as_agent(context, &args.who, Access::Read, |board, agent| {
        let mut rules = String::new();
        for (label, texts) in [("Your scope", &args.agent_scope), ("Permission rule", &args.permission_rule)] {
            rules.extend(texts.iter().map(|text| format!("\n{label}: {}", one_line(text))));
        }
        let room = (host.method().max_chars() as usize).saturating_sub(rules.chars().count());
        let body = task_body(board, &agent, host, profile, &args.capabilities.available_capability, room) + &rules;
        let about = given!(AboutActivation { goal_id: &board.goal.id, agent_id: &agent, task_body: &body });
        let (chars, max_chars) = (body.chars().count() as i64, host.method().max_chars());
        let interface_budget = Budget { chars, max_chars, within_budget: chars <= max_chars };
        if !interface_budget.within_budget {
            refuse!(
                "the task body has {chars} characters, and {host} takes {max_chars}; shorten --agent-scope or \
                 --permission-rule, or move them to {}",
                board.goal.state_file.display()
            );
        }
        Ok(Prompt {
            goal_id: board.goal.id.clone(),
            agent_id: agent,
            agent_type: host,
            paste_text: args.paste.then(|| host.host_command().fill(&about)),
            task_body: body,
            interface_budget,
            recheck_seconds: BRIDGE_RECHECK.as_secs(),
        })
    })
}

fn host_and_profile(args: &HeartbeatPrompt) -> Result<(AgentType, RuntimeProfile)> {
    let short = args.codex_app.then_some(RuntimeProfile::CodexAppHeartbeat);
    let profile = only("--codex-app and --runtime-profile", short, args.runtime_profile)?;
    if let Some(host) = args.visible_goal_host.filter(|_| profile.is_none()) {
        refuse!("--visible-goal-host {host} needs --runtime-profile {}", host.profile());
    }
    match (only("--agent-type and --visible-goal-host", args.agent_type, args.visible_goal_host)?, profile) {
        (Some(host), Some(profile)) if profile != host.profile() => {
            refuse!("{host} needs --runtime-profile {}, not {profile}", host.profile())
        }
        (Some(host), _) => Ok((host, host.profile())),
        (None, None) => Ok((PLAIN_AGENT_TYPE, PLAIN_AGENT_TYPE.profile())),
        (None, Some(profile)) => {
            let mut hosts = AgentType::ALL.iter().copied().filter(|host| host.profile() == profile);
            let host = hosts.next().filter(|first| hosts.all(|other| other.body() == first.body()));
            Ok((host.unwrap_or(PLAIN_AGENT_TYPE), profile))
        }
    }
}

fn only<T: PartialEq>(flags: &str, one: Option<T>, other: Option<T>) -> Result<Option<T>> {
    match (one, other) {
        (Some(one), Some(other)) if one != other => refuse!("{flags} disagree; keep one of them"),
        (one, other) => Ok(one.or(other)),
    }
}
