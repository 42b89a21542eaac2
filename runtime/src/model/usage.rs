//! What host attempts have used, and what they are charged.

use loopx_generated::Usage;
use serde::{Deserialize, Serialize};

use super::is_default;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Consumption {
    pub tokens: i64,
    pub microdollars: i64,
}

/// What all host attempts of a goal have used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub attempts: i64,
    pub unreported: i64,
    pub charged: Consumption,
    pub dearest: Consumption,
    /// The attempts that reported both tokens and cost, which give a price.
    #[serde(default, skip_serializing_if = "is_default")]
    pub priced: Consumption,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unmeasured: Unmeasured,
}

/// The caps under which an attempt could not be charged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unmeasured {
    pub tokens: bool,
    pub cost: bool,
}

impl Consumption {
    pub fn microdollars(usd: f64) -> i64 {
        (usd * 1e6).round() as i64
    }

    pub fn usd(self) -> f64 {
        self.microdollars as f64 / 1e6
    }

    fn combine(self, other: Consumption, with: fn(i64, i64) -> i64) -> Consumption {
        let microdollars = with(self.microdollars, other.microdollars);
        Consumption { tokens: with(self.tokens, other.tokens), microdollars }
    }
}

impl Totals {
    /// Charges a starting attempt like the dearest so far, so that one that dies unheard is not free.
    pub fn start_attempt(&mut self) -> Consumption {
        self.attempts += 1;
        self.unreported += 1;
        self.charged = self.charged.combine(self.dearest, i64::saturating_add);
        self.dearest
    }

    /// Replaces the provisional charge by what was reported, and returns the new charge.
    pub fn report(&mut self, provisional: Consumption, usage: &Usage) -> Consumption {
        let tokens = [usage.input_tokens, usage.output_tokens].into_iter().flatten().reduce(i64::saturating_add);
        let microdollars = usage.cost_usd.map(Consumption::microdollars);
        let at_usual_price = |tokens: i64| {
            let Consumption { tokens: priced, microdollars } = self.priced;
            if priced > 0 { (tokens as f64 * microdollars as f64 / priced as f64).ceil() as i64 } else { 0 }
        };
        let charge = Consumption {
            tokens: tokens.unwrap_or(provisional.tokens),
            microdollars: microdollars.unwrap_or(provisional.microdollars.max(tokens.map_or(0, at_usual_price))),
        };
        if tokens.is_some() && microdollars.is_some() {
            self.priced = self.priced.combine(charge, i64::saturating_add);
        }
        self.unreported -= i64::from(tokens.is_some() || microdollars.is_some());
        self.charged = self.charged.combine(provisional, i64::saturating_sub).combine(charge, i64::saturating_add);
        self.dearest = self.dearest.combine(charge, i64::max);
        charge
    }
}

/// What all attempts at a goal have used. Unreported ones are charged like the dearest.
#[derive(Serialize)]
pub struct UsageShown {
    pub attempts: i64,
    pub unreported: i64,
    pub tokens: i64,
    pub cost_usd: f64,
}

impl UsageShown {
    pub fn of(Totals { attempts, unreported, charged, .. }: Totals) -> UsageShown {
        UsageShown { attempts, unreported, tokens: charged.tokens, cost_usd: charged.usd() }
    }
}
