//! What the built-in hosts share: one attempt, from the prompt to a result or a typed failure.

use std::io;
use std::ops::ControlFlow;
use std::time::Instant;

use loopx_generated::{ErrorSign, FAILURES_THAT_END_A_CONVERSATION, HostFailure, Resumption, Trouble};

use super::adapter::{Adapter, Heard, Lines, Reading, sign_of};
use super::job::{Job, Mishap, Report};
use super::{launch, prompt, result};
use crate::model::{Conversation, given};
use crate::ports::{Exit, Input, Ran, files};

/// dsh's name for an ending at a limit of tokens, which serves for every program.
const OUT_OF_TOKENS: &str = "max-tokens";

/// `adapter` makes one for a conversation, which resumes the one of this id if there is one.
pub fn invoke<'j>(job: &'j Job, adapter: impl Fn(Option<&'j str>) -> Box<dyn Adapter + 'j>) -> io::Result<Report> {
    let began = Instant::now();
    for file in job.host().files() {
        files::replace(&job.state_folder.join(file.name()), file.content()).map_err(io::Error::other)?;
    }
    let (mut heard, mut finished) =
        converse(adapter(job.conversation.map(|known| &*known.id)), job, began, job.conversation)?;
    let ended = Resumption {
        exited_with_error: matches!(finished.exit, Exit::Exited(1..)),
        answered: heard.answered,
        named_conversation: heard.conversation.is_some(),
        failure: sign(&heard).map_or(HostFailure::Unknown, ErrorSign::failure),
    };
    let lost = ended.conversation_lost().value;
    if job.conversation.is_some() && lost {
        (heard, finished) = converse(adapter(None), job, began, None)?;
    }
    // Asked for a conversation that it does not know, a program may begin another.
    let resumed =
        job.conversation.filter(|known| heard.conversation.as_ref().is_none_or(|id| *id == known.id) && !lost);
    let free = sign(&heard).is_some_and(|sign| Trouble { sign, answered: heard.answered }.cost_nothing().value);
    let reading = heard.reading.or(free.then(Reading::default));
    let before = resumed.and_then(|known| known.reported.clone());
    let (usage, totals) = reading.map(|reading| reading.since(before.as_ref())).unzip();
    let (answer, left_out) = match (mishap(job, &heard, finished.exit), heard.result) {
        (Some(mishap), _) => (Err(mishap), Vec::new()),
        (None, Some(given)) => {
            let (result, left_out) = result::complete(given, job);
            (Ok(result), left_out)
        }
        (None, None) => (Err(signed(job, ErrorSign::NoResult)), Vec::new()),
    };
    let spoilt = answer.as_ref().is_err_and(|mishap| FAILURES_THAT_END_A_CONVERSATION.contains(&mishap.kind));
    let id = heard.conversation.or(resumed.map(|known| known.id.clone())).filter(|_| !(spoilt && resumed.is_some()));
    Ok(Report { answer, left_out, usage, conversation: id.map(|id| (id, totals.or(before))), log: finished.output })
}

fn converse(
    mut adapter: Box<dyn Adapter + '_>,
    job: &Job,
    began: Instant,
    known: Option<&Conversation>,
) -> io::Result<(Heard, Ran)> {
    let (command, _schema_file) = launch::command(job, known.map(|known| known.id.as_str()))?;
    let (mut heard, mut lines) = (Heard::default(), Lines::default());
    let mut input = adapter.open(prompt::of(job));
    input.logged = Some(Vec::new());
    let timeout = job.timeout.map(|timeout| timeout.saturating_sub(began.elapsed()));
    let (mut delivered, mut past_cap) = (false, false);
    let mut listen = |bytes: &[u8], input: &mut Input| {
        let mut keep_cap = |heard: &Heard| {
            past_cap |= !heard.concluded && tokens_used(heard, known) >= job.launch.tokens_left;
            if past_cap && heard.calls_tool { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let flow = lines.feed(bytes, |line| {
            input.logged.iter_mut().filter(|_| adapter.is_worth_logging(line)).for_each(|log| log.extend(line));
            let flow = adapter.hear(line, &mut heard, input);
            delivered |= heard.concluded && heard.error.is_none() && heard.result.is_some();
            keep_cap(&heard)?;
            flow
        });
        adapter.meter(&mut heard);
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
    if finished.exit.is_cut_short() && delivered {
        // What it says of being ended takes nothing from its result.
        (finished.exit, heard.error) = (Exit::Stopped, None);
    } else if finished.exit == Exit::Stopped && past_cap {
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

fn signed(job: &Job, sign: ErrorSign) -> Mishap {
    let says = sign.says().fill(&given!(AboutKey { key_help: job.host().key_help() }));
    Mishap::new(sign.failure(), format!("{}: {says}", job.host()))
}

fn mishap(job: &Job, heard: &Heard, exit: Exit) -> Option<Mishap> {
    match sign(heard) {
        Some(sign) => Some(Mishap { retry_at: heard.retry_at, ..signed(job, sign) }),
        None => Mishap::of_exit(exit, job)
            .or_else(|| heard.error.as_ref().map(|_| Mishap::new(HostFailure::Unknown, "the host reported an error"))),
    }
}
