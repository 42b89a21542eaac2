//! Claude Code: its `stream-json` events.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use jiff::Timestamp;
use loopx_generated::{CLAUDE_RESET_PATTERN, SIGNS_OF_A_LIMIT};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::adapter::{Adapter, Heard, Reading, sign_of};
use crate::ports::Input;

/// The tool through which the model gives its result.
const RESULT_TOOL: &str = "StructuredOutput";

#[derive(Default)]
pub struct Claude {
    /// The name that the last message gave to its API error.
    error: Option<String>,
    /// When the limit lifts that the last notice said is turning requests away.
    resets_at: Option<Timestamp>,
    /// What each message has used so far, by its id. Every block of a message repeats that.
    messages: BTreeMap<String, Tokens>,
    /// The message that is being streamed, for the agent and for each subagent.
    streaming: BTreeMap<Option<String>, String>,
    has_totals: bool,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    System {
        session_id: Option<String>,
    },
    Assistant {
        error: Option<String>,
        #[serde(default)]
        message: Message,
    },
    /// A tool's result.
    User,
    #[serde(rename = "stream_event")]
    Streamed {
        event: Part,
        parent_tool_use_id: Option<String>,
    },
    #[serde(rename = "rate_limit_event")]
    Limited {
        rate_limit_info: RateLimit,
    },
    Result(Box<Outcome>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part {
    MessageStart { message: Message },
    MessageDelta { usage: Tokens },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    id: String,
    content: Vec<Block>,
    usage: Option<Tokens>,
}

/// Only a call of a tool has a name.
#[derive(Deserialize)]
struct Block {
    name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RateLimit {
    status: String,
    resets_at: Option<i64>,
    /// Requests are served as extra usage, although the plan's own limit rejects them.
    #[serde(default)]
    is_using_overage: bool,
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
    /// After an API error the provider's message, and otherwise the agent's words.
    result: Option<String>,
    structured_output: Option<Map<String, Value>>,
    total_cost_usd: Option<f64>,
    /// Of this run, but it can miss the last request, and misses subagents.
    usage: Option<Tokens>,
    /// Of the whole conversation.
    #[serde(rename = "modelUsage")]
    by_model: BTreeMap<String, Tokens>,
}

#[serde_with::serde_as]
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Tokens {
    #[serde(alias = "inputTokens")]
    #[serde_as(as = "serde_with::DefaultOnNull")]
    input_tokens: i64,
    #[serde(alias = "cacheCreationInputTokens")]
    #[serde_as(as = "serde_with::DefaultOnNull")]
    cache_creation_input_tokens: i64,
    #[serde(alias = "outputTokens")]
    #[serde_as(as = "serde_with::DefaultOnNull")]
    output_tokens: i64,
}

impl Adapter for Claude {
    fn open(&mut self, prompt: String) -> Input {
        let mut input = Input::of(prompt);
        // It answers SIGINT with its cost, and SIGTERM with nothing.
        input.interrupts_first = true;
        input
    }

    fn is_worth_logging(&self, line: &[u8]) -> bool {
        !line.starts_with(br#"{"type":"stream_event""#)
    }

    fn hear(&mut self, line: &[u8], heard: &mut Heard, _: &mut Input) -> ControlFlow<()> {
        match serde_json::from_slice(line) {
            Ok(Event::System { session_id }) => heard.conversation = heard.conversation.take().or(session_id),
            Ok(Event::Assistant { error, message }) => {
                heard.answered |= error.is_none();
                heard.calls_tool =
                    message.content.iter().filter_map(|it| it.name.as_deref()).any(|it| it != RESULT_TOOL);
                self.count(message.id, message.usage.filter(|_| error.is_none()), heard);
                self.error = error;
            }
            Ok(Event::User) => heard.calls_tool = false,
            Ok(Event::Streamed { event: Part::MessageStart { message }, parent_tool_use_id }) => {
                self.streaming.insert(parent_tool_use_id, message.id.clone());
                self.count(message.id, message.usage, heard);
            }
            Ok(Event::Streamed { event: Part::MessageDelta { usage }, parent_tool_use_id }) => {
                let id = self.streaming.remove(&parent_tool_use_id).unwrap_or_default();
                self.count(id, Some(usage), heard);
            }
            Ok(Event::Limited { rate_limit_info: RateLimit { status, resets_at, is_using_overage } }) => {
                let reset = resets_at.filter(|_| status == "rejected" && !is_using_overage);
                self.resets_at = reset.and_then(|second| Timestamp::from_second(second).ok());
            }
            Ok(Event::Result(outcome)) => self.conclude(*outcome, heard),
            Err(_) => {}
        }
        ControlFlow::Continue(())
    }
}

impl Claude {
    /// It is all that is known of a run that never gives its totals.
    fn count(&mut self, message: String, usage: Option<Tokens>, heard: &mut Heard) {
        let Some(usage) = usage.filter(|_| !self.has_totals) else { return };
        let known = self.messages.entry(message).or_default();
        known.input_tokens = known.input_tokens.max(usage.input_tokens);
        known.cache_creation_input_tokens = known.cache_creation_input_tokens.max(usage.cache_creation_input_tokens);
        known.output_tokens = known.output_tokens.max(usage.output_tokens);
        heard.reading = Some(reading(self.messages.values(), true, None));
    }

    fn conclude(&mut self, outcome: Outcome, heard: &mut Heard) {
        if !outcome.by_model.is_empty() {
            heard.reading = Some(reading(outcome.by_model.values(), false, outcome.total_cost_usd));
        } else if outcome.usage.is_some() || outcome.total_cost_usd.is_some() {
            let (said, seen) =
                (reading(&outcome.usage, true, outcome.total_cost_usd), heard.reading.unwrap_or_default());
            heard.reading =
                Some(Reading { input: said.input.max(seen.input), output: said.output.max(seen.output), ..said });
        }
        self.has_totals = heard.reading.is_some();
        let from_provider = outcome.result.filter(|_| outcome.api_error_status.is_some());
        let status = outcome.api_error_status.map(|status| format!("status {status}"));
        let names = [
            self.error.clone(),
            status,
            Some(outcome.subtype),
            outcome.terminal_reason,
            outcome.startup_failure_reason,
        ];
        let fields = names.into_iter().flatten().chain(outcome.errors).chain(from_provider);
        heard.error = outcome.is_error.then(|| fields.collect::<Vec<_>>().join(" "));
        let limit =
            heard.error.as_deref().filter(|error| sign_of(error).is_some_and(|it| SIGNS_OF_A_LIMIT.contains(&it)));
        heard.retry_at = limit.and_then(|error| reset_in(error).or(self.resets_at));
        heard.conversation = outcome.session_id.or(heard.conversation.take());
        // Background work that ends late gets a reply of its own, which need not repeat the result.
        heard.result = outcome.structured_output.or(heard.result.take());
        heard.concluded = heard.result.is_some() || outcome.is_error;
    }
}

fn reading<'a>(counts: impl IntoIterator<Item = &'a Tokens>, tokens_are_own: bool, usd: Option<f64>) -> Reading {
    counts.into_iter().fold(Reading { tokens_are_own, usd, ..Reading::default() }, |sum, tokens| Reading {
        input: sum.input.saturating_add(tokens.input_tokens).saturating_add(tokens.cache_creation_input_tokens),
        output: sum.output.saturating_add(tokens.output_tokens),
        ..sum
    })
}

fn reset_in(message: &str) -> Option<Timestamp> {
    let found = CLAUDE_RESET_PATTERN.compile().captures(message)?;
    format!("{}T{}Z", &found[1], &found[2]).parse().ok()
}
