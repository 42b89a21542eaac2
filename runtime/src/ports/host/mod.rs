//! The programs that do a turn's work. An adapter turns a request into a result object or a typed failure.

mod adapter;
mod claude;
mod codex;
mod converse;
mod dsh;
mod generic;
pub mod job;
mod launch;
pub mod log;
mod prompt;
mod result;
mod schema;

use loopx_generated::{Dialect, Host, HostFailure, Settings};

use self::claude::Claude;
use self::codex::Codex;
use self::dsh::Dsh;
use self::job::{Job, Mishap, Report};
use super::Surroundings;

/// Why the host cannot be started, if it cannot.
pub fn unavailable(host: Host, settings: &Settings, surroundings: &Surroundings) -> Option<String> {
    let (program, flag) = match host.dialect() {
        Dialect::Request => (generic::program(settings), "--host-command-json"),
        _ => (Ok(launch::program(host, settings)), "--host-executable"),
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
    let report = match job.host().dialect() {
        Dialect::Request => generic::invoke(job),
        Dialect::ClaudeStream => converse::invoke(job, |_| Box::<Claude>::default()),
        Dialect::CodexEvents => converse::invoke(job, |_| Box::new(Codex::new(job))),
        Dialect::DshSdk => converse::invoke(job, |resume| Box::new(Dsh::new(job, resume))),
    };
    report.unwrap_or_else(|error| {
        let answer = Err(Mishap::new(HostFailure::Unknown, format!("the host could not be run: {error}")));
        Report { answer, left_out: Vec::new(), usage: None, conversation: None, log: String::new() }
    })
}
