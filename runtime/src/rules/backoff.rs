//! The pauses that an agent's loop takes between turns. They are stored, and kept by the wall clock.

use std::time::Duration;

use jiff::Timestamp;
use loopx_generated::{CLOCK_TOLERANCE, Host, Idleness, LIMIT_MEMORY, Setback, WAIT_BACKOFF};

use super::Board;
use crate::model::{AgentId, AgentState, Attempt, Limit, Rest, Result, time};

/// The pause after so many tries in a row. The last of the spec's list repeats.
pub fn pause(pauses: &[Duration], tries: usize) -> Duration {
    pauses.iter().take(tries.max(1)).next_back().copied().unwrap_or_default()
}

/// The limit that holds now. One that began in the future was stored under a wrong clock.
pub fn limit(board: &Board, agent: &AgentState, host: Host) -> Option<Limit> {
    agent.limit.filter(|limit| limit.host == host && is_between(board, limit.since, limit.until))
}

pub fn rest(board: &Board, agent: &AgentState) -> Option<Rest> {
    agent.rest.filter(|rest| rest.at_change == board.state.changes && is_between(board, rest.since, rest.until))
}

fn is_between(board: &Board, since: Timestamp, until: Timestamp) -> bool {
    (time::before(since, CLOCK_TOLERANCE)..until).contains(&board.now)
}

/// An attempt that was turned away lengthens the limit, and any other ends it.
pub fn note_attempt(board: &Board, agent: &AgentId, host: Host, attempt: &Attempt) -> Result<()> {
    board.change_agent(agent, |agent| {
        let goes_on = |it: &Limit| it.host == host && is_between(board, it.since, time::after(it.until, LIMIT_MEMORY));
        let (since, refusals) = agent.limit.filter(goes_on).map_or((board.now, 1), |it| (it.since, it.refusals + 1));
        agent.limit = attempt.failure.filter(|kind| kind.setback() == Setback::Limited).map(|kind| {
            let named = attempt.retry_at.filter(|at| *at > board.now);
            Limit {
                host,
                since,
                refusals,
                until: named.unwrap_or(time::after(board.now, pause(kind.backoff(), refusals))),
            }
        });
    })
}

/// The end of the pause after one more wait that names no time.
pub fn next_wait(board: &Board, agent: &AgentId) -> Result<Timestamp> {
    board.change_agent(agent, |agent| {
        agent.waits += 1;
        time::after(board.now, pause(WAIT_BACKOFF, agent.waits))
    })
}

/// The count starts again once someone has changed a todo or a gate from outside.
pub fn idleness(agent: &AgentState, outside_changes: i64) -> Idleness {
    Idleness { idle_turns: if agent.idle_at_change == outside_changes { agent.idle_turns } else { 0 } }
}
