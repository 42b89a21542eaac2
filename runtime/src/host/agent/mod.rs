//! What the built-in hosts share: one attempt, from the prompt to a result or a typed failure.

mod lines;
mod reading;

use std::io;
use std::ops::ControlFlow;
use std::time::Instant;

use jiff::Timestamp;
pub use lines::Lines;
use loopx_generated::*;
pub use reading::Reading;
use regex_lite::Regex;
use serde_json::{Map, Value};

use super::{Job, Mishap, Report, claude, codex, dsh, launch, prompt, result};
use crate::process::{Ending, Finished, Input};
use crate::project::files;
use crate::state::Conversation;

/// dsh's name for an ending at a limit of tokens, which serves for every program.
const OUT_OF_TOKENS: &str = "max-tokens";

/// What a program's events have said so far.
#[derive(Default)]
pub struct Heard {
    pub conversation: Option<String>,
    /// The model answered at least once.
    pub answered: bool,
    /// Its last message called a tool, so no result comes without another request.
    pub calls_tool: bool,
    pub result: Option<Map<String, Value>>,
    /// The program has said how the run ended, and has only to exit.
    pub concluded: bool,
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

    /// Reads what the program has used, if its events do not say so as it works.
    fn meter(&mut self, _: &mut Heard) {}

    fn is_worth_logging(&self, _line: &[u8]) -> bool {
        true
    }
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
    let (answer, left_out) = match (mishap(cli, job, &heard, finished.ending), heard.result) {
        (Some(mishap), _) => (Err(mishap), Vec::new()),
        (None, Some(given)) => {
            let (result, left_out) = result::complete(given, job);
            (Ok(result), left_out)
        }
        (None, None) => (Err(Mishap::new(ErrorSign::NoResult.failure(), ErrorSign::NoResult.says())), Vec::new()),
    };
    let spoilt = answer.as_ref().is_err_and(|mishap| FAILURES_THAT_END_A_CONVERSATION.contains(&mishap.kind));
    let id = heard.conversation.or(resumed.map(|known| known.id.clone())).filter(|_| !(spoilt && resumed.is_some()));
    Ok(Report { answer, left_out, usage, conversation: id.map(|id| (id, totals.or(before))), log: finished.output })
}

fn converse(cli: AgentCli, job: &Job, began: Instant, known: Option<&Conversation>) -> io::Result<(Heard, Finished)> {
    let resume = known.map(|known| known.id.as_str());
    let mut dialect: Box<dyn Dialect> = match cli {
        AgentCli::ClaudeCode => Box::new(claude::Claude::default()),
        AgentCli::CodexCli => Box::new(codex::Codex::new(job)),
        AgentCli::Dsh => Box::new(dsh::Dsh::new(job, resume)),
    };
    let (command, _schema_file) = launch::command(cli, job, resume)?;
    let (mut heard, mut lines) = (Heard::default(), Lines::default());
    let mut input = dialect.open(prompt::of(job));
    input.logged = Some(Vec::new());
    let timeout = job.timeout.map(|timeout| timeout.saturating_sub(began.elapsed()));
    let (mut delivered, mut past_cap) = (false, false);
    let mut listen = |bytes: &[u8], input: &mut Input| {
        let mut keep_cap = |heard: &Heard| {
            past_cap |= !heard.concluded && tokens_used(heard, known) >= job.launch.tokens_left;
            if past_cap && heard.calls_tool { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let flow = lines.feed(bytes, |line| {
            input.logged.iter_mut().filter(|_| dialect.is_worth_logging(line)).for_each(|log| log.extend(line));
            let flow = dialect.hear(line, &mut heard, input);
            delivered |= heard.concluded && heard.error.is_none() && heard.result.is_some();
            keep_cap(&heard)?;
            flow
        });
        dialect.meter(&mut heard);
        let capped = keep_cap(&heard);
        if heard.concluded || past_cap {
            input.wrap_up();
        }
        if capped.is_break() { capped } else { flow }
    };
    let mut finished = job.surroundings.run(command, input, timeout, &mut listen)?;
    // The last line need not be ended.
    let mut rest = Input::default();
    rest.logged = Some(Vec::new());
    let _ = listen(b"\n", &mut rest);
    finished.output += String::from_utf8_lossy(&rest.logged.unwrap_or_default()).trim_end();
    if finished.ending.is_cut_short() && delivered {
        // What it says of being ended takes nothing from its result.
        (finished.ending, heard.error) = (Ending::Stopped, None);
    } else if finished.ending == Ending::Stopped && past_cap {
        heard.error = Some(OUT_OF_TOKENS.to_owned());
    }
    Ok((heard, finished))
}

fn tokens_used(heard: &Heard, known: Option<&Conversation>) -> i64 {
    let before =
        known.filter(|known| heard.conversation.as_ref() == Some(&known.id)).and_then(|it| it.reported.as_ref());
    let used = heard.reading.map(|reading| reading.since(before).0);
    used.iter().flat_map(|used| [used.input_tokens, used.output_tokens]).flatten().fold(0, i64::saturating_add)
}

fn sign(heard: &Heard) -> Option<ErrorSign> {
    sign_of(heard.error.as_deref()?)
}

pub fn sign_of(error: &str) -> Option<ErrorSign> {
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
