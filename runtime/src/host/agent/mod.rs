//! What the built-in hosts share: one attempt, from the prompt to a result or a typed failure.

mod lines;
mod reading;

use std::io;
use std::ops::ControlFlow;
use std::time::Instant;

use jiff::Timestamp;
use lines::Lines;
use loopx_generated::*;
pub use reading::Reading;
use regex_lite::Regex;
use serde_json::{Map, Value};

use super::{Job, Mishap, Report, claude, codex, dsh, launch, prompt, result};
use crate::process::{Ending, Finished, Input};
use crate::project::files;
use crate::state::Conversation;

/// What a program's events have said so far.
#[derive(Default)]
pub struct Heard {
    pub conversation: Option<String>,
    /// The model answered at least once.
    pub answered: bool,
    pub result: Option<Map<String, Value>>,
    /// The program's own error fields, and never the agent's words.
    pub error: Option<String>,
    pub retry_at: Option<Timestamp>,
    pub reading: Option<Reading>,
}

/// One program's way of talking.
pub trait Dialect {
    fn open(&mut self, prompt: String) -> Input {
        Input::of(prompt)
    }

    /// Takes one line of standard output. What it does not know, it ignores.
    fn hear(&mut self, line: &[u8], heard: &mut Heard, input: &mut Input) -> ControlFlow<()>;
}

pub fn invoke(cli: AgentCli, job: &Job) -> io::Result<Report> {
    let began = Instant::now();
    for file in cli.files() {
        files::replace(&job.state_folder.join(file.name()), file.content()).map_err(io::Error::other)?;
    }
    let (mut heard, mut finished) = converse(cli, job, began, job.conversation)?;
    let ended = Resumption {
        exited_with_error: matches!(finished.ending, Ending::Exited(1..)),
        answered: heard.answered,
        named_conversation: heard.conversation.is_some(),
        failure: sign(&heard).map_or(HostFailure::Unknown, ErrorSign::failure),
    };
    let lost = ended.conversation_lost().value;
    if job.conversation.is_some() && lost {
        (heard, finished) = converse(cli, job, began, None)?;
    }
    // Asked for a conversation that it does not know, a program may begin another.
    let resumed =
        job.conversation.filter(|known| heard.conversation.as_ref().is_none_or(|id| *id == known.id) && !lost);
    let free = sign(&heard).is_some_and(|sign| Trouble { sign, answered: heard.answered }.cost_nothing().value);
    let reading = heard.reading.or(free.then(Reading::default));
    let before = resumed.and_then(|known| known.reported.clone());
    let (usage, totals) = reading.map(|reading| reading.since(before.as_ref())).unzip();
    let answer = match (mishap(cli, job, &heard, finished.ending), heard.result) {
        (Some(mishap), _) => Err(mishap),
        (None, Some(given)) => Ok(result::complete(given, job)),
        (None, None) => Err(Mishap::new(ErrorSign::NoResult.failure(), ErrorSign::NoResult.says())),
    };
    let spoilt = answer.as_ref().is_err_and(|mishap| FAILURES_THAT_END_A_CONVERSATION.contains(&mishap.kind));
    let id = heard.conversation.or(resumed.map(|known| known.id.clone())).filter(|_| !(spoilt && resumed.is_some()));
    Ok(Report { answer, usage, conversation: id.map(|id| (id, totals.or(before))), log: finished.output })
}

fn converse(cli: AgentCli, job: &Job, began: Instant, resume: Option<&Conversation>) -> io::Result<(Heard, Finished)> {
    let resume = resume.map(|known| known.id.as_str());
    let mut dialect: Box<dyn Dialect> = match cli {
        AgentCli::ClaudeCode => Box::new(claude::Claude::default()),
        AgentCli::CodexCli => Box::new(codex::Codex { now: job.now }),
        AgentCli::Dsh => Box::new(dsh::Dsh::new(job, resume)),
    };
    let (command, _schema_file) = launch::command(cli, job, resume)?;
    let (mut heard, mut lines) = (Heard::default(), Lines::default());
    let input = dialect.open(prompt::of(job));
    let timeout = job.timeout.map(|timeout| timeout.saturating_sub(began.elapsed()));
    let finished = job.surroundings.run(command, input, timeout, &mut |bytes, input| {
        lines.feed(bytes, |line| dialect.hear(line, &mut heard, input))
    })?;
    // The last line need not be ended.
    let _ = lines.feed(b"\n", |line| dialect.hear(line, &mut heard, &mut Input::default()));
    Ok((heard, finished))
}

fn sign(heard: &Heard) -> Option<ErrorSign> {
    let error = heard.error.as_deref()?;
    let fits = |sign: &ErrorSign| Regex::new(sign.pattern()).expect("the spec's patterns are valid").is_match(error);
    ErrorSign::ALL.iter().copied().find(fits)
}

fn mishap(cli: AgentCli, job: &Job, heard: &Heard, ending: Ending) -> Option<Mishap> {
    match sign(heard) {
        Some(sign) => {
            let reason = format!("{}: {}", job.launch.metering.host, sign.says().replace("{key_help}", cli.key_help()));
            Some(Mishap { retry_at: heard.retry_at, ..Mishap::new(sign.failure(), reason) })
        }
        None => Mishap::of_ending(ending, job)
            .or_else(|| heard.error.as_ref().map(|_| Mishap::new(HostFailure::Unknown, "the host reported an error"))),
    }
}
