//! Codex: the events of `codex exec --json`.

use std::ops::ControlFlow;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use loopx_generated::CODEX_RESET_PATTERN;
use regex_lite::Regex;
use serde::Deserialize;

use super::agent::{Dialect, Heard, Reading};
use super::result;
use crate::process::Input;

pub struct Codex {
    pub now: Timestamp,
}

/// Events and items of the type `error` are warnings and notices of retries, so they are not among these.
#[derive(Deserialize)]
#[serde(tag = "type")]
enum Event {
    #[serde(rename = "thread.started")]
    Started { thread_id: String },
    #[serde(rename = "item.started", alias = "item.completed")]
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

impl Dialect for Codex {
    fn hear(&mut self, line: &[u8], heard: &mut Heard, _: &mut Input) -> ControlFlow<()> {
        match serde_json::from_slice(line) {
            Ok(Event::Started { thread_id }) => heard.conversation = Some(thread_id),
            Ok(Event::Item { item: Item::AgentMessage { text } }) => {
                (heard.answered, heard.result) = (true, result::find(&text));
            }
            Ok(Event::Item { item: Item::Work }) => heard.answered = true,
            Ok(Event::Completed { usage }) => {
                let input = usage.input_tokens.saturating_sub(usage.cached_input_tokens);
                heard.reading = Some(Reading { input, output: usage.output_tokens, tokens_are_own: false, usd: None });
            }
            Ok(Event::Failed { error }) => {
                (heard.retry_at, heard.error) = (self.reset_in(&error.message), Some(error.message));
            }
            Ok(Event::Item { item: Item::Error }) | Err(_) => {}
        }
        ControlFlow::Continue(())
    }
}

impl Codex {
    fn reset_in(&self, message: &str) -> Option<Timestamp> {
        let found = Regex::new(CODEX_RESET_PATTERN).expect("the spec's patterns are valid").captures(message)?;
        let zone = TimeZone::system();
        let date = match found.get(1) {
            Some(day) => Date::strptime("%b %d %Y", format!("{} {}", day.as_str(), &found[2])).ok()?,
            None => zone.to_datetime(self.now).date(),
        };
        // The message leaves out the seconds.
        let time = Time::strptime("%I:%M %p", &found[3]).ok()?.with().second(59).build().ok()?;
        zone.to_timestamp(date.to_datetime(time)).ok()
    }
}
