//! What every built-in host's events come down to.

use std::ops::ControlFlow;

use jiff::Timestamp;
use loopx_generated::{EVENT_MAX_BYTES, ErrorSign, Usage};
use serde_json::{Map, Value};

use crate::model::Consumption;
use crate::ports::Input;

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
pub trait Adapter {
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

pub fn sign_of(error: &str) -> Option<ErrorSign> {
    let fits = |sign: &ErrorSign| sign.pattern().compile().is_match(error);
    ErrorSign::ALL.iter().copied().find(fits)
}

/// Tokens and cost, each as the program counts it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Reading {
    /// Without cache reads.
    pub input: i64,
    pub output: i64,
    /// The tokens are those of this attempt, and not of the whole conversation.
    pub tokens_are_own: bool,
    /// For the whole conversation.
    pub usd: Option<f64>,
}

impl Reading {
    /// What this attempt used, and the conversation's totals after it.
    pub fn since(self, before: Option<&Usage>) -> (Usage, Usage) {
        let count = |now: i64, before: Option<i64>, is_own: bool| match (now.max(0), before.unwrap_or(0)) {
            (now, before) if is_own || now == 0 => (now, before.saturating_add(now)),
            // A total that went down was begun again.
            (now, before) if now < before => (now, now),
            (now, before) => (now - before, now),
        };
        let input = count(self.input, before.and_then(|it| it.input_tokens), self.tokens_are_own);
        let output = count(self.output, before.and_then(|it| it.output_tokens), self.tokens_are_own);
        let paid = before.and_then(|it| it.cost_usd).map(Consumption::microdollars);
        let cost = self.usd.map(|usd| count(Consumption::microdollars(usd), paid, false));
        let usage = |part: fn((i64, i64)) -> i64| Usage {
            input_tokens: Some(part(input)),
            output_tokens: Some(part(output)),
            cost_usd: cost.map(|cost| Consumption { tokens: 0, microdollars: part(cost) }.usd()),
        };
        let mut own = usage(|(own, _)| own);
        // No tokens cost no money.
        own.cost_usd = own.cost_usd.or((self == Reading::default()).then_some(0.0));
        let totals = usage(|(_, total)| total);
        (own, Usage { cost_usd: totals.cost_usd.or(before.and_then(|it| it.cost_usd)), ..totals })
    }
}

#[derive(Default)]
pub struct Lines {
    line: Vec<u8>,
    too_long: bool,
}

impl Lines {
    pub fn feed(&mut self, bytes: &[u8], mut hear: impl FnMut(&[u8]) -> ControlFlow<()>) -> ControlFlow<()> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.too_long |= self.line.len() + piece.len() > EVENT_MAX_BYTES as usize;
            if !self.too_long {
                self.line.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                let Lines { line, too_long } = std::mem::take(self);
                if !too_long {
                    hear(&line)?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}
