//! The programs that do a turn's work. An adapter turns a request into a result object or a typed failure.

mod agent;
mod claude;
mod codex;
mod dsh;
mod generic;
mod launch;
pub mod log;
mod prompt;
mod result;
mod schema;

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use loopx_generated::support::duration_text;
use loopx_generated::*;
use serde_json::{Map, Value};

use crate::Result;
use crate::error::refuse;
use crate::phrases::Phrases;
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
    /// Where a program that needs a home of its own keeps it.
    pub state_folder: &'a Path,
    pub registry: &'a Path,
    pub now: Timestamp,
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
    let Some(host) = settings.host else { return Ok(()) };
    let verdict = Metering { host, has_cost_cap: settings.max_cost_usd.is_some() }.caps_hold();
    verdict.map(drop).map_err(|refusal| Phrases::new(&[]).with("host_name", host.as_str()).refusal(refusal))
}

/// Refuses settings that no loop could run under.
pub fn check_for_loop(settings: &Settings) -> Result<()> {
    named(settings).and(check_caps(settings))
}

/// Lays new settings over stored ones. What was set for one host is never handed to another.
pub fn overlay(settings: &mut Settings, new: &Settings) {
    if settings.host.zip(new.host).is_some_and(|(old, new)| old != new) {
        for name in SETTINGS_OF_ONE_HOST {
            settings.clear(name);
        }
    }
    settings.overlay(new);
}

/// Leaves what is the goal's, whoever does the work.
pub fn forget_host(settings: &mut Settings) {
    (settings.host, settings.host_command_json) = (None, None);
    SETTINGS_OF_ONE_HOST.iter().for_each(|name| _ = settings.clear(name));
}

/// What [`forget_host`] takes.
pub fn own_settings(all: &Settings) -> Settings {
    let mut own = all.clone();
    let is_the_hosts = |name: &&&str| SETTINGS_OF_ONE_HOST.contains(name);
    Settings::NAMES.iter().filter(|name| !is_the_hosts(name)).for_each(|name| _ = own.clear(name));
    Settings { host: all.host, host_command_json: all.host_command_json.clone(), ..own }
}

fn built_in(host: Host) -> Option<AgentCli> {
    match host {
        Host::GenericCli => None,
        Host::ClaudeCode => Some(AgentCli::ClaudeCode),
        Host::CodexCli => Some(AgentCli::CodexCli),
        Host::Dsh => Some(AgentCli::Dsh),
    }
}

/// Why the host cannot be started, if it cannot.
pub fn unavailable(host: Host, settings: &Settings, surroundings: &Surroundings) -> Option<String> {
    let (program, flag) = match built_in(host) {
        Some(cli) => (Ok(launch::program(cli, settings)), "--host-executable"),
        None => (generic::program(settings), "--host-command-json"),
    };
    match program {
        Ok(program) if surroundings.find(program).is_some() => None,
        Ok(program) => Some(format!(
            "the host's program `{program}` was not found or is not executable; install it, or name it with {flag}"
        )),
        Err(why) => Some(why),
    }
}

pub fn invoke(job: &Job) -> Report {
    let report = built_in(job.launch.metering.host).map_or_else(|| generic::invoke(job), |cli| agent::invoke(cli, job));
    report.unwrap_or_else(|error| Report {
        answer: Err(Mishap::new(HostFailure::Unknown, format!("the host could not be run: {error}"))),
        left_out: Vec::new(),
        usage: None,
        conversation: None,
        log: String::new(),
    })
}
