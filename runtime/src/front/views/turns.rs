//! Governed turns, and the loop.

use loopx_generated::JournalStatus;

use super::parts::describe_questions;
use crate::app::run::LoopEnded;
use crate::app::should_run::Explained;
use crate::app::turn::abandon::Abandoned;
use crate::app::turn::inspect::InspectedTurn;
use crate::app::turn::managed_step::ManagedStep;
use crate::app::turn::plan::{PlannedTurn, Transaction};
use crate::app::turn::run_once::{Execution, TurnStatus};
use crate::front::figures::counted;
use crate::front::output::Reply;
use crate::model::{flat, listed, one_line};

impl Reply for LoopEnded {
    fn exit_code(&self) -> u8 {
        self.halt.stop_reason.exit_code() as u8
    }

    fn markdown(&self) -> String {
        let mut text = format!("Stopped ({}): {}\n\n", self.halt.stop_reason, flat(&self.halt.reason));
        let earlier = self.todos_completed.saturating_sub(DONE_SHOWN);
        text.extend((earlier > 0).then(|| format!("- Done: {}\n", counted(earlier as i64, "earlier todo"))));
        text.extend(
            self.completed[self.completed.len().saturating_sub(DONE_SHOWN)..]
                .iter()
                .map(|todo| format!("- Done: {todo}\n")),
        );
        let (turns, slots) = (counted(self.turns, "turn"), counted(self.slots_spent, "slot"));
        text += &format!("- This run: {turns}, {slots}, {:#}\n", jiff::SignedDuration::from_secs(self.seconds));
        text += &format!("- The goal so far: {}\n", self.halt.usage);
        text.extend(self.halt.wake_at.iter().map(|at| format!("- Next wake: {at:.0}\n")));
        text += &describe_questions(&self.halt.questions, None);
        text.extend(self.continue_command.iter().map(|command| format!("\nTo go on: `{command}`\n")));
        text
    }
}

impl Reply for PlannedTurn {
    fn ok(&self) -> bool {
        self.error.is_none()
    }

    fn markdown(&self) -> String {
        let (route, envelope) = (&self.route, &self.turn_envelope);
        let mut text = format!("Route {}: {}\n\n", route.kind, self.error.as_ref().unwrap_or(&route.reason));
        let starts = if route.would_invoke_host { "would start" } else { "would not start" };
        text += &format!("- Host: {} ({}) {starts}\n", self.host.kind, self.host.execution_mode);
        text += &format!("- Do: {}\n", one_line(&envelope.action.primary_action));
        if let Some(Transaction { turn_key, phases }) = &self.transaction {
            text += &format!("- Key: {turn_key}\n- Phases: {}\n", listed(*phases));
        }
        text += &describe_questions(&envelope.user.questions, envelope.user.omitted);
        text + &self.explain.as_ref().map(Explained::markdown).unwrap_or_default()
    }
}

impl Reply for Execution {
    fn ok(&self) -> bool {
        self.status == TurnStatus::Preview || matches!(self.status, TurnStatus::Journaled(status) if status.ok())
    }

    fn markdown(&self) -> String {
        let needs = describe_questions(&self.questions, None);
        let key = self.resume_turn_key.as_deref().unwrap_or_default();
        let (TurnStatus::Journaled(status), Some(receipt)) = (self.status, &self.receipt) else {
            return self.error.as_ref().map_or(format!("The turn {key} would run. Add --execute to run it."), |why| {
                format!("No turn ran: {why}\n{needs}").trim_end().to_owned()
            });
        };
        let kind = self.result_kind.map(|kind| format!(": {kind}")).unwrap_or_default();
        let tense = match status {
            JournalStatus::Waiting => "is ",
            _ if self.replayed => "had already ",
            _ => "",
        };
        let mut text = format!("The turn {tense}{status}{kind}\n\n");
        text.extend(self.reason.iter().map(|why| format!("- Why: {}\n", flat(why))));
        text.extend(
            self.validation.iter().flat_map(|it| &it.check).map(|check| format!("- Checked: {}\n", check.says)),
        );
        text.extend(
            self.todo_completion.iter().map(|done| format!("- Done: {} ({})\n", done.todo_id, done.continuation)),
        );
        let phases =
            if receipt.completed_phases.is_empty() { "none".to_owned() } else { receipt.completed_phases.join(", ") };
        text + &format!("- Phases: {phases}\n- Slots spent: {}\n- Key: {key}\n{needs}", self.quota_slot_spend_count)
    }
}

impl Reply for InspectedTurn {}
impl Reply for ManagedStep {}
impl Reply for Abandoned {}

/// The summary names this many of the todos that were done.
const DONE_SHOWN: usize = 10;
