//! Claude Code: its `stream-json` events.

mod rules;

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use jiff::Timestamp;
pub use rules::rules;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::agent::{Dialect, Heard, Reading};
use crate::process::Input;

#[derive(Default)]
pub struct Claude {
    /// The name that the last message gave to its API error.
    error: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    System {
        session_id: Option<String>,
    },
    Assistant {
        error: Option<String>,
    },
    #[serde(rename = "rate_limit_event")]
    Limited {
        rate_limit_info: RateLimit,
    },
    Result(Box<Outcome>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RateLimit {
    status: String,
    resets_at: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Outcome {
    session_id: Option<String>,
    is_error: bool,
    subtype: String,
    api_error_status: Option<u16>,
    terminal_reason: Option<String>,
    startup_failure_reason: Option<String>,
    errors: Vec<String>,
    structured_output: Option<Map<String, Value>>,
    total_cost_usd: Option<f64>,
    /// Of this run, but it can miss the last request, and misses subagents.
    usage: Option<Tokens>,
    /// Of the whole conversation.
    #[serde(rename = "modelUsage")]
    by_model: BTreeMap<String, Tokens>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    #[serde(alias = "inputTokens")]
    input_tokens: i64,
    #[serde(alias = "cacheCreationInputTokens")]
    cache_creation_input_tokens: i64,
    #[serde(alias = "outputTokens")]
    output_tokens: i64,
}

impl Dialect for Claude {
    fn hear(&mut self, line: &[u8], heard: &mut Heard, _: &mut Input) -> ControlFlow<()> {
        match serde_json::from_slice(line) {
            Ok(Event::System { session_id }) => heard.conversation = heard.conversation.take().or(session_id),
            Ok(Event::Assistant { error }) => {
                heard.answered |= error.is_none();
                self.error = error;
            }
            Ok(Event::Limited { rate_limit_info: RateLimit { status, resets_at } }) => {
                let reset = resets_at.filter(|_| status == "rejected");
                heard.retry_at = reset.and_then(|second| Timestamp::from_second(second).ok());
            }
            Ok(Event::Result(outcome)) => self.conclude(*outcome, heard),
            Err(_) => {}
        }
        ControlFlow::Continue(())
    }
}

impl Claude {
    fn conclude(&self, outcome: Outcome, heard: &mut Heard) {
        let tokens_are_own = outcome.by_model.is_empty();
        let counts: Vec<_> = outcome.by_model.values().chain(outcome.usage.iter().filter(|_| tokens_are_own)).collect();
        let sum = |count: fn(&Tokens) -> i64| counts.iter().map(|tokens| count(tokens)).fold(0, i64::saturating_add);
        heard.reading = (!counts.is_empty() || outcome.total_cost_usd.is_some()).then(|| Reading {
            input: sum(|tokens| tokens.input_tokens.saturating_add(tokens.cache_creation_input_tokens)),
            output: sum(|tokens| tokens.output_tokens),
            tokens_are_own,
            usd: outcome.total_cost_usd,
        });
        let status = outcome.api_error_status.map(|status| format!("status {status}"));
        let names = [
            self.error.clone(),
            status,
            Some(outcome.subtype),
            outcome.terminal_reason,
            outcome.startup_failure_reason,
        ];
        let fields = names.into_iter().flatten().chain(outcome.errors);
        heard.error = outcome.is_error.then(|| fields.collect::<Vec<_>>().join(" "));
        heard.conversation = outcome.session_id.or(heard.conversation.take());
        // Background work that ends late gets a reply of its own, which need not repeat the result.
        heard.result = outcome.structured_output.or(heard.result.take());
    }
}
