//! Why the loop stopped, in words that say what to do.

use std::fmt;

use jiff::Timestamp;
use loopx_generated::*;
use serde::Serialize;

use crate::Result;
use crate::decision::{Decision, Detail};
use crate::screen::{counted, dollars, grouped};
use crate::state::Totals;
use crate::text::one_line;

const SHOWN: Detail = Detail { text_bytes: LOOP_QUESTION_MAX_BYTES as usize, ..Detail::FULL };

pub struct Stop {
    pub reason: StopReason,
    pub why: String,
    pub wake_at: Option<Timestamp>,
    pub questions: Vec<Question>,
    pub usage: UsageShown,
    /// The flags that give each cap that is used up as much again.
    pub higher_caps: String,
}

/// What all attempts at a goal have used. Unreported ones are charged like the dearest.
#[derive(Serialize)]
pub struct UsageShown {
    pub attempts: i64,
    pub unreported: i64,
    pub tokens: i64,
    pub cost_usd: f64,
}

impl Stop {
    pub fn of(
        decision: &Decision,
        round: &Round,
        unusable: Option<String>,
        idle_cause: Option<String>,
        backoff_ends: Option<Timestamp>,
    ) -> Result<Stop> {
        let (stop, cause) =
            (round.stop_reason().map_err(|refusal| decision.phrases().refusal(refusal))?, round.stop_cause());
        let missing: Vec<_> = decision.frontier.missing_capabilities.iter().flatten().map(String::as_str).collect();
        let phrases = decision.phrases().with("reason", decision.reason());
        let admission = round.launch.admission().err().map(|refusal| phrases.fill(refusal.why));
        let phrases = phrases
            .with("admission", admission.unwrap_or_default())
            .with("problem", unusable.unwrap_or_default())
            .with(
                "idle_cause",
                idle_cause.unwrap_or_else(|| "it left the workspace, the todos and the gates as they were".to_owned()),
            )
            .flag("missing", "--available-capability", missing);
        let wake_at = match cause.value.wakes() {
            Wakes::Never => None,
            Wakes::ByGoal => decision.wake_at()?,
            Wakes::ByBackoff => backoff_ends,
        };
        Ok(Stop {
            reason: stop.value,
            why: phrases.fill(cause.value.says()),
            wake_at,
            questions: decision.user_channel(SHOWN)?.questions,
            usage: UsageShown::of(decision.board.state.usage),
            higher_caps: higher_caps(&round.launch, decision.board.goal.settings(), decision.board.state.usage),
        })
    }
}

/// The flags that raise each used-up cap by as much again, or allow one more attempt under a cap that is not measured.
pub fn higher_caps(launch: &Launch, caps: &Settings, used: Totals) -> String {
    let again = |used: i64, cap: i64| used.saturating_add(cap.max(1));
    let (attempts, tokens, usd) = (caps.max_attempts, caps.max_tokens, caps.max_cost_usd);
    let flags = [
        attempts.filter(|_| !launch.has_attempt()).map(|cap| format!("--max-attempts {}", again(used.attempts, cap))),
        tokens.filter(|_| !launch.has_tokens()).map(|cap| format!("--max-tokens {}", again(used.charged.tokens, cap))),
        usd.filter(|_| !launch.has_money())
            .map(|cap| format!("--max-cost-usd {:.2}", used.charged.usd() + cap.max(0.01))),
        (launch.tokens_unmeasured || launch.cost_unmeasured).then(|| "--retry".to_owned()),
    ];
    flags.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// What a sleeping loop waits for.
pub fn waiting_for(decision: &Decision) -> Result<String> {
    let until = decision.wake_at()?.map(|at| format!(", until {at:.0}")).unwrap_or_default();
    let question = decision.user_channel(SHOWN)?.questions.into_iter().next();
    let question = question.map(|question| format!(": {} (`{}`)", one_line(&question.text), question.command));
    Ok(format!("{}{until}{}", decision.reason(), question.unwrap_or_default()))
}

impl UsageShown {
    pub fn of(totals: Totals) -> UsageShown {
        UsageShown {
            attempts: totals.attempts,
            unreported: totals.unreported,
            tokens: totals.charged.tokens,
            cost_usd: totals.charged.usd(),
        }
    }

    pub fn tokens(&self) -> Option<String> {
        (self.tokens > 0).then(|| counted(self.tokens, "token"))
    }

    /// A host that reports no cost did not work for nothing, so a zero is not shown.
    pub fn cost(&self) -> Option<String> {
        (self.cost_usd > 0.0).then(|| dollars(self.cost_usd))
    }
}

impl fmt::Display for UsageShown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = [
            Some(counted(self.attempts, "attempt")),
            self.tokens(),
            self.cost(),
            (self.unreported > 0).then(|| format!("{} unreported", grouped(self.unreported))),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
