//! The task body that a host's loop is given.

use loopx_generated::{
    ASK_QUOTA, AboutSeat, AgentType, GuardStyle, HEARTBEAT_GUARD, RuntimeProfile, TURN_INSTRUCTIONS,
    UNCHANGED_POLL_LIMIT,
};

use crate::model::{About, AgentId, given};
use crate::rules::Board;
use crate::rules::decision::envelope::describe_boundary;

pub(super) fn seat(about: &About, host: Option<(AgentType, RuntimeProfile)>, capabilities: &[String]) -> AboutSeat {
    let profile = host.map_or_else(String::new, |(host, profile)| {
        let style = if profile == host.profile() { host.guard() } else { GuardStyle::Named };
        style.flags().fill(&given!(AboutProfile { profile_name: profile }))
    });
    given!(AboutSeat { about_agent: about.agent(), agent_type: host.map(|(host, _)| host), profile, capabilities })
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
