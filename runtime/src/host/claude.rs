//! Claude Code: its `stream-json` events, and the permission rules that let it run the checks.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use jiff::Timestamp;
use loopx_generated::{CLAUDE_COMMAND_RULE, CLAUDE_LONGER_COMMAND_RULE, CLAUDE_READ_RULE};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Job;
use super::agent::{Dialect, Heard, Reading};
use crate::process::{Input, command_line};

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
        let fields = self.error.iter().chain(&status).chain([&outcome.subtype]).chain(&outcome.errors);
        heard.error = outcome.is_error.then(|| fields.map(String::as_str).collect::<Vec<_>>().join(" "));
        heard.conversation = outcome.session_id.or(heard.conversation.take());
        heard.result = outcome.structured_output;
    }
}

/// Allows each command of each check, and the required reads that lie outside the workspace.
pub fn rules(job: &Job) -> Vec<String> {
    let literal = |text: &str| {
        ['\\', '(', ')', '*'].iter().fold(text.to_owned(), |text, mark| text.replace(*mark, &format!("\\{mark}")))
    };
    let mut rules = Vec::new();
    for line in job.checks.iter().map(|argv| command_line(argv)) {
        for command in simple_commands(&line).map(literal) {
            rules.push(CLAUDE_COMMAND_RULE.replace("{command}", &command));
            // More arguments let it run one test. After the bare `sh` of `cat checks | sh` they would let it run anything.
            if command.contains(' ') || command == line {
                rules.push(CLAUDE_LONGER_COMMAND_RULE.replace("{command}", &command));
            }
        }
    }
    let outside = job.request.turn_envelope.required_reads.iter().filter(|read| read.path.starts_with('/'));
    rules.extend(outside.map(|read| CLAUDE_READ_RULE.replace("{path}", &literal(&read.path))));
    rules
}

/// Claude Code asks of every command in a list or pipeline whether it is allowed, less its redirections.
fn simple_commands(line: &str) -> impl Iterator<Item = &str> {
    fn before_redirection(command: &str) -> &str {
        let Some((words, _)) = command.split_once(unquoted(|_, mark| matches!(mark, '<' | '>'))) else {
            return command;
        };
        words.strip_suffix(" 1").or(words.strip_suffix(" 2")).unwrap_or(words)
    }
    let separates = |before, mark| "|;\n()".contains(mark) || mark == '&' && !matches!(before, '<' | '>');
    line.split(unquoted(separates)).map(|command| before_redirection(command).trim()).filter(|it| !it.is_empty())
}

/// To be given a shell line's characters in order. `test` sees those outside quotes, each after the one before it.
fn unquoted(test: impl Fn(char, char) -> bool) -> impl FnMut(char) -> bool {
    let (mut quote, mut escaped, mut last) = (None, false, ' ');
    move |mark| {
        let before = std::mem::replace(&mut last, mark);
        match (mark, quote) {
            _ if std::mem::take(&mut escaped) => {}
            ('\\', None | Some('"')) => escaped = true,
            ('"' | '\'', None) => quote = Some(mark),
            (_, None) => return test(before, mark),
            (_, Some(open)) => quote = quote.filter(|_| open != mark),
        }
        false
    }
}
