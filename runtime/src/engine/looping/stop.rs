//! Why the loop stopped, in words that say what to do.

use jiff::Timestamp;
use loopx_generated::{LOOP_QUESTION_MAX_BYTES, Launch, Question, Round, Settings, StopReason, Wakes};
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::model::{Result, Totals, UsageShown, given, one_line};
use crate::rules::{Decision, Detail};

const SHOWN: Detail = Detail { text_bytes: LOOP_QUESTION_MAX_BYTES as usize, ..Detail::FULL };

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Halt {
    pub stop_reason: StopReason,
    pub reason: String,
    pub wake_at: Option<Timestamp>,
    pub questions: Vec<Question>,
    pub usage: UsageShown,
    /// The flags that give each cap that is used up as much again.
    #[serde(skip)]
    pub higher_caps: String,
}

impl Halt {
    pub fn of(
        decision: &Decision,
        round: &Round,
        unusable: Option<String>,
        idle_cause: Option<String>,
        backoff_ends: Option<Timestamp>,
    ) -> Result<Halt> {
        let (stop, cause) = (round.stop_reason()?.value, round.stop_cause());
        let about = given!(AboutHalt {
            about_agent: decision.about().agent(),
            reason: decision.reason(),
            admission: decision.why_not_admitted(&round.launch).unwrap_or_default(),
            problem: unusable.unwrap_or_default(),
            idle_cause: idle_cause.as_deref().unwrap_or("it left the workspace, the todos and the gates as they were"),
            missing: decision.frontier.missing_capabilities.iter().flatten(),
        });
        let wake_at = match cause.value.wakes() {
            Wakes::Never => None,
            Wakes::ByGoal => decision.wake_at()?,
            Wakes::ByBackoff => backoff_ends,
        };
        Ok(Halt {
            stop_reason: stop,
            reason: cause.value.says().fill(&about),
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
