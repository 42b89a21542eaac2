//! One attempt of a host, and what comes of it.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use loopx_generated::support::duration_text;
use loopx_generated::{Host, HostFailure, HostRequest, Launch, Settings, Usage};
use serde_json::{Map, Value};

use crate::model::{Argv, Conversation};
use crate::ports::{Exit, Surroundings};

/// One attempt.
pub struct Job<'a> {
    pub request: &'a HostRequest,
    pub settings: &'a Settings,
    pub surroundings: &'a Surroundings,
    pub timeout: Option<Duration>,
    /// The facts that admitted it, with the host and what remains under each cap.
    pub launch: &'a Launch,
    /// The checks that will judge the result, which the agent may run too.
    pub checks: &'a [Argv],
    /// The conversation to resume, if the plan allows one and there is one.
    pub conversation: Option<&'a Conversation>,
    /// Where a program that needs a home of its own keeps it.
    pub state_folder: &'a Path,
    pub registry: &'a Path,
    pub now: Timestamp,
}

impl Job<'_> {
    pub fn host(&self) -> Host {
        self.launch.metering.host
    }
}

pub struct Report {
    /// The result as it came, not yet checked.
    pub answer: Result<Map<String, Value>, Mishap>,
    /// What the adapter had to leave out of it, for the next turn and the owner.
    pub left_out: Vec<String>,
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
    pub fn of_exit(exit: Exit, job: &Job) -> Option<Mishap> {
        Some(match exit {
            Exit::Exited(0) | Exit::Stopped => return None,
            Exit::Exited(code) => Mishap::new(HostFailure::Unknown, format!("the host exited with code {code}")),
            Exit::Signalled => Mishap::new(HostFailure::Unknown, "the host died by a signal"),
            Exit::Interrupted => Mishap::new(HostFailure::Unknown, "the host was interrupted"),
            Exit::TimedOut => {
                let limit = duration_text(job.timeout.unwrap_or_default());
                Mishap::new(
                    HostFailure::ExecutorTimeout,
                    format!("the host ran past {limit}; --timeout-seconds allows more"),
                )
            }
        })
    }
}
