//! The programs that do a turn's work. An adapter turns a request into a result object or a typed failure.

mod generic;
pub mod log;

use std::time::Duration;

use jiff::Timestamp;
use loopx_generated::support::duration_text;
use loopx_generated::*;
use serde_json::{Map, Value};

use crate::Result;
use crate::error::refuse;
use crate::process::{Ending, Surroundings};
use crate::state::Conversation;

/// One attempt.
pub struct Job<'a> {
    pub request: &'a HostRequest,
    pub settings: &'a Settings,
    pub surroundings: &'a Surroundings,
    pub timeout: Option<Duration>,
    /// The facts that admitted it, with the host and what remains under each cap.
    pub launch: &'a Launch,
    /// The checks that will judge the result, which the agent may run too.
    pub checks: &'a [Vec<String>],
    /// The conversation to resume, if the plan allows one and there is one.
    pub conversation: Option<&'a Conversation>,
}

pub struct Report {
    /// The result as it came, not yet checked.
    pub answer: Result<Map<String, Value>, Mishap>,
    /// What this attempt alone used.
    pub usage: Option<Usage>,
    /// The id and the running totals of a conversation that a later turn can resume.
    pub conversation: Option<(String, Option<Usage>)>,
    pub log: String,
}

pub struct Mishap {
    pub kind: HostFailure,
    /// Public-safe: it quotes nothing that the host printed.
    pub reason: String,
    /// When the provider says that its limit lifts.
    pub retry_at: Option<Timestamp>,
}

impl Mishap {
    pub fn new(kind: HostFailure, reason: impl Into<String>) -> Mishap {
        Mishap { kind, reason: reason.into(), retry_at: None }
    }

    /// The failure that an ending is by itself, whatever the host printed.
    fn of_ending(ending: Ending, job: &Job) -> Option<Mishap> {
        Some(match ending {
            Ending::Exited(0) | Ending::Stopped => return None,
            Ending::Exited(code) => Mishap::new(HostFailure::Unknown, format!("the host exited with code {code}")),
            Ending::Signalled => Mishap::new(HostFailure::Unknown, "the host died by a signal"),
            Ending::Interrupted => Mishap::new(HostFailure::Unknown, "the host was interrupted"),
            Ending::TimedOut => {
                let limit = duration_text(job.timeout.unwrap_or_default());
                Mishap::new(
                    HostFailure::ExecutorTimeout,
                    format!("the host ran past {limit}; --timeout-seconds allows more"),
                )
            }
        })
    }
}

/// The host that a call or the goal names. It is never guessed.
pub fn named(settings: &Settings) -> Result<Host> {
    match settings.host {
        Some(host) => Ok(host),
        None => refuse!(
            "name the host with --host: {}",
            Host::ALL.iter().map(|host| host.as_str()).collect::<Vec<_>>().join(", ")
        ),
    }
}

/// Refuses settings with a cap that their host cannot report against.
pub fn check_caps(settings: &Settings) -> Result<()> {
    if let Some(host) = settings.host.filter(|host| settings.max_cost_usd.is_some() && !host.reports_cost()) {
        refuse!(
            "{host} reports no cost, so --max-cost-usd cannot hold; use --max-tokens or --max-attempts, and drop a stored cap with `configure-goal --unset max-cost-usd`"
        );
    }
    Ok(())
}

/// The program that the host starts, or why there is none.
fn program(host: Host, settings: &Settings) -> Result<&str, String> {
    match host {
        Host::GenericCli => generic::program(settings),
        other => Err(format!("this loopx has no adapter for {other}")),
    }
}

/// Why the host cannot be started, if it cannot.
pub fn unavailable(host: Host, settings: &Settings, surroundings: &Surroundings) -> Option<String> {
    match program(host, settings) {
        Ok(program) if surroundings.find(program).is_some() => None,
        Ok(program) => Some(format!(
            "the host's program `{program}` was not found or is not executable; install it or name another"
        )),
        Err(why) => Some(why),
    }
}

pub fn invoke(job: &Job) -> Report {
    generic::invoke(job).unwrap_or_else(|error| Report {
        answer: Err(Mishap::new(HostFailure::Unknown, format!("the host could not be run: {error}"))),
        usage: None,
        conversation: None,
        log: String::new(),
    })
}
