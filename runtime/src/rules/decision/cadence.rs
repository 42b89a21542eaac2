//! Brings a heartbeat's recurrence rule into line with the decision: propose, apply, read back, acknowledge.

use std::time::Duration;

use jiff::Timestamp;
use loopx_generated::support::Refusal;
use loopx_generated::{Cadence, CadenceEvent, Convergence, Goal, HostAction, HostReadback, SchedulerAction, Tick};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::Decision;
use crate::model::{AgentId, CadenceRecord, Result, digest, time};
use crate::rules::standing;

/// What a host reports in place of a rule once it has stopped its heartbeat.
const PAUSED: &str = "PAUSED";

/// The cadence that the present decision wants, beside what is on record.
pub struct Proposal {
    pub action: SchedulerAction,
    pub identity: String,
    pub reset_token: String,
    step: usize,
    minutes: u64,
    /// The step's own length, which a near due time may shorten.
    step_minutes: u64,
    /// Only a record of the present identity.
    pub record: Option<CadenceRecord>,
    observed: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct AppAutomation {
    pub host_action: Option<HostAction>,
    pub recommended_rrule: Option<String>,
    pub ack_hint: Option<Hint>,
    pub failure_hint: Option<Hint>,
    stateful_backoff: Backoff,
}

#[derive(Serialize)]
pub struct Hint {
    pub cli_args: Vec<String>,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct Backoff {
    state: Convergence,
    apply_needed: bool,
    ack_needed: bool,
    current_rrule: Option<String>,
    reset_token: String,
    identity_signature: String,
    host_observation: Observed,
}

#[derive(Serialize)]
struct Observed {
    status: HostReadback,
}

impl Proposal {
    /// `observed` is the rule that the host reports.
    pub fn of(decision: &Decision, agent: &AgentId, observed: Option<&str>) -> Result<Proposal> {
        let board = decision.board;
        // The proposal must be the same when its acknowledgement, which names no turn, asks again.
        let mode = Goal { tick: Tick::Fresh, ..decision.facts }.mode().value;
        let action = mode.wake();
        let identity = digest(&[mode.as_str(), &board.state.changes.to_string()])[..12].to_owned();
        let record = board.store.agent(agent)?.cadence.filter(|record| record.identity == identity);
        let settled = record.as_ref().filter(|record| record.state.in_force());
        let elapsed =
            settled.is_some_and(|record| time::after(record.at, Duration::from_mins(record.minutes)) <= board.now);
        let last_step = action.cadence().len().saturating_sub(1);
        let step = record.as_ref().map_or(0, |record| (record.step + usize::from(elapsed)).min(last_step));
        let step_minutes = action.cadence().get(step).map_or(0, |interval| (interval.as_secs() / 60).max(1));
        let due = if mode.must_attempt() { None } else { standing::first_wake(board)? };
        let until_due = due.map_or(u64::MAX, |due| (time::between(board.now, due).as_secs() / 60).max(1));
        // A rule that was acknowledged or failed stays the target while its interval runs, however near the due time.
        let minutes = record.as_ref().filter(|_| !elapsed).map_or(step_minutes.min(until_due), |record| record.minutes);
        let reset_token = digest(&[&board.goal.id, agent, &identity])[..12].to_owned();
        let observed = observed.map(normal);
        Ok(Proposal { action, identity, reset_token, step, minutes, step_minutes, record, observed })
    }

    fn target(&self) -> String {
        if self.action.stops() { PAUSED.to_owned() } else { rrule(self.minutes) }
    }

    fn facts(&self, event: CadenceEvent, report_current: bool) -> Cadence {
        let record = self.record.as_ref();
        Cadence {
            recorded: record.map_or(Convergence::Proposed, |record| record.state),
            event,
            action: self.action,
            current: record.is_some_and(|record| record.minutes == self.minutes),
            report_current,
            readback: match &self.observed {
                None => HostReadback::Unreported,
                Some(observed) if *observed == self.target() => HostReadback::Matches,
                Some(_) => HostReadback::Differs,
            },
            same_as_failed: record.is_some_and(|record| record.host_rrule == self.observed),
        }
    }

    pub fn state(&self) -> Convergence {
        self.facts(CadenceEvent::Look, false).convergence().map_or(Convergence::Proposed, |state| state.value)
    }

    /// The record that an event leaves. `named` is the rule that a report is about, if its token is the present one.
    pub fn after(&self, event: CadenceEvent, named: Option<&str>, now: Timestamp) -> Result<CadenceRecord, Refusal> {
        // A due time comes nearer between the proposal and the report, which may thus name a longer interval.
        let mut acceptable = self.minutes..=self.step_minutes.max(self.minutes);
        let named = named.map(normal).and_then(|named| acceptable.find(|&minutes| rrule(minutes) == named));
        let state = self.facts(event, named.is_some()).convergence()?.value;
        let minutes = named.unwrap_or(self.minutes);
        let (identity, host_rrule) = (self.identity.clone(), self.observed.clone());
        Ok(CadenceRecord { state, identity, step: self.step, minutes, at: now, host_rrule })
    }

    pub fn hint(&self, decision: &Decision, agent: &AgentId) -> AppAutomation {
        let state = self.state();
        let rule = Some(self.target()).filter(|_| !self.action.stops());
        let report = |verb: &str, flag: &str| {
            let mut words = vec!["quota", verb, "--goal-id", &decision.board.goal.id, "--agent-id", agent, "-A"];
            words.extend([flag, rule.as_ref()?]);
            words.extend(["--reset-token", &self.reset_token, "--identity-signature", &self.identity]);
            words.extend(self.observed.iter().flat_map(|observed| ["--app-automation-current-rrule", observed]));
            words.extend(decision.asking.seeker.capabilities.iter().flat_map(|name| ["--available-capability", name]));
            let global = decision.board.site.global_args().iter().map(String::as_str);
            Some(Hint { cli_args: global.chain(words).chain(["--execute"]).map(str::to_owned).collect() })
        };
        let facts = self.facts(CadenceEvent::Look, false);
        AppAutomation {
            host_action: state.apply_needed().then_some(facts.host_action().value),
            recommended_rrule: rule.clone().filter(|_| state.apply_needed()),
            ack_hint: report("scheduler-ack-current", "--applied-rrule").filter(|_| state.ack_needed()),
            failure_hint: report("scheduler-fail-current", "--failed-rrule").filter(|_| state.apply_needed()),
            stateful_backoff: Backoff {
                state,
                apply_needed: state.apply_needed(),
                ack_needed: state.ack_needed(),
                current_rrule: rule.clone(),
                reset_token: self.reset_token.clone(),
                identity_signature: self.identity.clone(),
                host_observation: Observed { status: facts.readback },
            },
        }
    }
}

fn rrule(minutes: u64) -> String {
    format!("FREQ=MINUTELY;INTERVAL={minutes}")
}

/// One spelling for rules that mean the same interval. RFC 5545 allows any order and case, and defaults the interval to 1.
fn normal(typed: &str) -> String {
    let upper = typed.trim().to_ascii_uppercase();
    let (mut unit, mut interval, mut plain) = (None, Some(1), true);
    for part in upper.trim_start_matches("RRULE:").split(';').map(str::trim).filter(|part| !part.is_empty()) {
        match part.split_once('=') {
            Some(("FREQ", "MINUTELY")) => unit = Some(1),
            Some(("FREQ", "HOURLY")) => unit = Some(60),
            Some(("INTERVAL", count)) => interval = count.parse::<u32>().ok(),
            _ => plain = false,
        }
    }
    unit.zip(interval).filter(|_| plain).map_or(upper, |(unit, interval)| rrule(unit * u64::from(interval)))
}
