//! From a program's running totals to what one attempt used.

use loopx_generated::Usage;

use crate::state::Consumption;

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
