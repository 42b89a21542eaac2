//! Codex: the events of `codex exec --json`, and the file in which it records a thread.

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use loopx_generated::CODEX_RESET_PATTERN;
use serde::Deserialize;

use super::adapter::{Adapter, Heard, Lines, Reading};
use super::job::Job;
use super::result;
use crate::ports::{Input, Surroundings};

/// A home has thousands of rollouts, so one that is not there yet is sought no more often.
const SEARCH_PAUSE: Duration = Duration::from_millis(200);

pub struct Codex<'a> {
    job: &'a Job<'a>,
    /// Only the thread's file has what a turn used before its end, or if it fails. It is read as it grows.
    rollout: Option<(File, Lines)>,
    sought_at: Option<Instant>,
    has_totals: bool,
}

#[derive(Deserialize)]
#[serde(tag = "type", content = "payload", rename_all = "snake_case")]
enum Record {
    TokenUsageRecord { thread_token_usage: Tokens },
}

/// Events and items of the type `error` are warnings and notices of retries, so they are not among these.
#[derive(Deserialize)]
#[serde(tag = "type")]
enum Event {
    #[serde(rename = "thread.started")]
    Started { thread_id: String },
    #[serde(rename = "item.started")]
    Working {},
    #[serde(rename = "item.completed")]
    Item { item: Item },
    #[serde(rename = "turn.completed")]
    Completed { usage: Tokens },
    #[serde(rename = "turn.failed")]
    Failed { error: Failure },
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item {
    AgentMessage {
        text: String,
    },
    Error,
    #[serde(other)]
    Work,
}

/// Of the whole thread. The input includes what was read from the cache.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input_tokens: i64,
    cached_input_tokens: i64,
    output_tokens: i64,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

impl Adapter for Codex<'_> {
    fn hear(&mut self, line: &[u8], heard: &mut Heard, _: &mut Input) -> ControlFlow<()> {
        match serde_json::from_slice(line) {
            Ok(Event::Started { thread_id }) => heard.conversation = Some(thread_id),
            Ok(Event::Working {}) => (heard.answered, heard.calls_tool) = (true, true),
            Ok(Event::Item { item: Item::AgentMessage { text } }) => {
                (heard.answered, heard.calls_tool, heard.result) = (true, false, result::find(&text));
            }
            Ok(Event::Item { item: Item::Work }) => (heard.answered, heard.calls_tool) = (true, false),
            Ok(Event::Completed { usage }) => {
                (heard.reading, heard.concluded, self.has_totals) = (Some(usage.reading()), true, true);
            }
            Ok(Event::Failed { error }) => {
                (heard.retry_at, heard.error, heard.concluded) =
                    (self.reset_in(&error.message), Some(error.message), true);
            }
            Ok(Event::Item { item: Item::Error }) | Err(_) => return ControlFlow::Continue(()),
        }
        self.sought_at = None;
        ControlFlow::Continue(())
    }

    fn meter(&mut self, heard: &mut Heard) {
        let Some(thread) = heard.conversation.as_ref().filter(|_| !self.has_totals) else { return };
        if self.rollout.is_none() && self.sought_at.is_none_or(|at| at.elapsed() >= SEARCH_PAUSE) {
            (self.rollout, self.sought_at) = (self.open_rollout(thread), Some(Instant::now()));
        }
        let Some((file, lines)) = &mut self.rollout else { return };
        let mut buffer = [0; 16 * 1024];
        while let Ok(length @ 1..) = file.read(&mut buffer) {
            let _ = lines.feed(&buffer[..length], |line| {
                if let Ok(Record::TokenUsageRecord { thread_token_usage }) = serde_json::from_slice(line) {
                    heard.reading = Some(thread_token_usage.reading());
                }
                ControlFlow::Continue(())
            });
        }
    }
}

impl Tokens {
    fn reading(&self) -> Reading {
        let input = self.input_tokens.saturating_sub(self.cached_input_tokens);
        Reading { input, output: self.output_tokens, tokens_are_own: false, usd: None }
    }
}

impl<'a> Codex<'a> {
    pub fn new(job: &'a Job<'a>) -> Codex<'a> {
        Codex { job, rollout: None, sought_at: None, has_totals: false }
    }

    fn open_rollout(&self, thread: &str) -> Option<(File, Lines)> {
        let Surroundings { context, folder, .. } = self.job.surroundings;
        let home =
            context.variable("CODEX_HOME").map(|home| folder.join(home)).or_else(|| context.in_home(".codex"))?;
        let [home, thread] = [home.to_str()?, thread].map(glob::Pattern::escape);
        let path = glob::glob(&format!("{home}/sessions/*/*/*/rollout-*-{thread}.jsonl")).ok()?.flatten().next()?;
        Some((File::open(path).ok()?, Lines::default()))
    }

    fn reset_in(&self, message: &str) -> Option<Timestamp> {
        let found = CODEX_RESET_PATTERN.compile().captures(message)?;
        let zone = (self.job.surroundings.context.clock.zone)();
        let date = match found.get(1) {
            Some(day) => Date::strptime("%b %d %Y", format!("{} {}", day.as_str(), &found[2])).ok()?,
            None => zone.to_datetime(self.job.now).date(),
        };
        // The message leaves out the seconds.
        let time = Time::strptime("%I:%M %p", &found[3]).ok()?.with().second(59).build().ok()?;
        zone.to_timestamp(date.to_datetime(time)).ok()
    }
}
