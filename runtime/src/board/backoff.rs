//! The pauses that an agent's loop takes between turns. They are stored, and kept by the wall clock.

use std::time::Duration;

use jiff::Timestamp;
use loopx_generated::*;

use super::Board;
use crate::state::{AgentState, Attempt, Limit, Rest};
use crate::{Result, clock};

/// The pause after the given attempt, counted from 1.
pub fn backoff(kind: HostFailure, attempt: usize) -> Duration {
    kind.backoff()
        .saturating_mul((BACKOFF_FACTOR as u32).saturating_pow(attempt.saturating_sub(1) as u32))
        .min(MAX_BACKOFF)
}

impl Board<'_> {
    /// The limit that holds now. One that began in the future was stored under a wrong clock.
    pub fn limit(&self, agent: &AgentState, host: Host) -> Option<Limit> {
        agent.limit.filter(|limit| limit.host == host && self.is_between(limit.since, limit.until))
    }

    pub fn rest(&self, agent: &AgentState) -> Option<Rest> {
        agent.rest.filter(|rest| rest.at_change == self.state.changes && self.is_between(rest.since, rest.until))
    }

    fn is_between(&self, since: Timestamp, until: Timestamp) -> bool {
        (clock::before(since, CLOCK_TOLERANCE)..until).contains(&self.now)
    }

    /// An attempt that was turned away lengthens the limit, and any other ends it.
    pub fn note_limit(&self, agent: &str, host: Host, attempt: &Attempt) -> Result<()> {
        self.change_agent(agent, |agent| {
            let goes_on =
                |it: &Limit| it.host == host && self.is_between(it.since, clock::after(it.until, MAX_BACKOFF));
            let (since, refusals) = agent.limit.filter(goes_on).map_or((self.now, 1), |it| (it.since, it.refusals + 1));
            agent.limit = attempt.failure.filter(|kind| kind.setback() == Setback::Limited).map(|kind| {
                let named = attempt.retry_at.filter(|at| *at > self.now);
                Limit { host, since, refusals, until: named.unwrap_or(clock::after(self.now, backoff(kind, refusals))) }
            });
        })
    }

    /// The end of the pause after one more wait that names no time.
    pub fn back_off(&self, agent: &str) -> Result<Timestamp> {
        self.change_agent(agent, |agent| {
            let pause = WAIT_BACKOFF.get(agent.waits).or(WAIT_BACKOFF.last()).copied().unwrap_or_default();
            agent.waits += 1;
            clock::after(self.now, pause)
        })
    }
}
