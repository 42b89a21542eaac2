//! A decision, and the ledger.

use std::fmt::Write;

use loopx_generated::PromptSection;

use super::parts::describe_questions;
use crate::app::accounting::{Recorded, Reported};
use crate::app::history::{Log, Runs};
use crate::app::should_run::{Contract, DecisionShown, Explained, ShouldRun, ShouldRunView};
use crate::front::figures::{counted, local};
use crate::front::output::{Reply, outline};
use crate::front::screen::{COMMAND, DIM, GOOD, PLAIN, Screen};
use crate::model::{LedgerRow, RowKind, flat, listed, one_line, shell_line, to_value};
use crate::rules::decision::envelope::describe_boundary;

impl Reply for ShouldRun {
    fn ok(&self) -> bool {
        self.error.is_none()
    }

    fn markdown(&self) -> String {
        let text = match &self.view {
            ShouldRunView::Decided(decided) => decided.markdown(),
            ShouldRunView::Envelope(envelope) => outline(&to_value(envelope)),
            ShouldRunView::Undecided { reason, .. } => format!("Do not run: {reason}\n"),
        };
        text + &self.explain.as_ref().map(Explained::markdown).unwrap_or_default()
    }
}

impl Reply for Recorded {
    fn markdown(&self) -> String {
        let what = flat(self.classification.as_deref().unwrap_or("the void"));
        let mut text = match (self.repeat, self.generated_at) {
            (true, _) => format!("Already recorded: {what}."),
            (false, Some(at)) => format!("Recorded {what} at {at}."),
            (false, None) => format!("Would record {what}. Add --execute to do it."),
        };
        text += &format!(" {} of {} slots are spent.", self.spent_slots, self.allowed_slots);
        text.extend(self.successor_todo_ids.iter().flatten().map(|id| format!("\nAdded {id}")));
        text.extend(self.audit_failed.iter().map(|why| format!("\nThe goal has not ended: {why}")));
        text
    }
}

impl Reply for Reported {}

impl Reply for Runs {
    fn on_screen(&self, screen: Screen) -> String {
        if self.runs.is_empty() {
            return self.paging.nothing("Nothing has been written back yet.");
        }
        let row = |row: &LedgerRow| {
            let text = |field: Option<&str>| field.unwrap_or_default().to_owned();
            let (style, what) = match row.kind {
                RowKind::Spend if row.voided => (DIM, "spend (void)".to_owned()),
                RowKind::Spend => (DIM, format!("spent {}", counted(row.slots.unwrap_or(1), "slot"))),
                RowKind::Writeback => (GOOD, row.classification.clone()),
                _ => (PLAIN, row.classification.clone()),
            };
            [
                (DIM, local(row.time(), "%F %T")),
                (PLAIN, text(row.agent_id.as_deref())),
                (style, what),
                (COMMAND, short_id(&text(row.todo_id.as_deref())).to_owned()),
                (PLAIN, text(row.summary.as_deref())),
            ]
        };
        screen.table(["Time", "Agent", "Entry", "Todo", "Summary"], self.runs.iter().map(row)) + &self.paging.footer()
    }
}

impl Reply for Log {
    fn markdown(&self) -> String {
        format!("Attempt {} of {} in the turn {}\n\n{}", self.attempt, self.attempts, self.turn_key, self.output)
    }
}

impl DecisionShown {
    fn markdown(&self) -> String {
        let Contract { mode, user_channel, agent_channel, cli_channel } = &self.interaction_contract;
        let (verdict, hint) = (if self.should_run { "Run" } else { "Do not run" }, &self.scheduler_hint);
        let mut text = format!("{verdict}: {} ({}, {mode})\n\n", self.reason, self.state);
        let _ = writeln!(text, "- Do: {}", one_line(&agent_channel.primary_action));
        text.extend(self.goal_boundary.as_ref().map(describe_boundary));
        let reads = self.required_reads.as_ref().map(|reads| listed(reads.iter().map(|it| one_line(&it.path))));
        text.extend(reads.map(|paths| format!("- {}: {paths}\n", PromptSection::Reads.heading())));
        let _ = writeln!(text, "- Slots: {} of {} spent", self.quota.spent_slots, self.quota.allowed_slots);
        let _ = writeln!(
            text,
            "- Wake: {}{}",
            hint.action,
            hint.wake_at.map(|at| format!(", by {at:.0}")).unwrap_or_default()
        );
        text += &describe_questions(&user_channel.questions, user_channel.omitted);
        let reentries = cli_channel.runtime_capability_reentry.iter().flat_map(|reentry| &reentry.candidates);
        let mut commands: Vec<_> =
            cli_channel.next_cli_actions.iter().map(|command| format!("- `{command}`\n")).collect();
        commands.extend(reentries.map(|it| format!("- if {} works: `{}`\n", it.capability, it.command)));
        if let Some(heartbeat) = &hint.app_automation {
            let rule = heartbeat.recommended_rrule.as_deref().unwrap_or_default();
            commands.extend(heartbeat.host_action.map(|action| format!("- {action} {rule}\n")));
            for (when, hint) in [("once it holds", &heartbeat.ack_hint), ("if that fails", &heartbeat.failure_hint)] {
                commands.extend(hint.iter().map(|hint| format!("- {when}: `loopx {}`\n", shell_line(&hint.cli_args))));
            }
        }
        if !commands.is_empty() {
            text += &format!("\nThen:\n{}", commands.concat());
        }
        text
    }
}

/// Enough of a todo's id to name it in a command.
fn short_id(id: &str) -> &str {
    id.strip_prefix("todo_").and_then(|digits| digits.get(..8)).unwrap_or(id)
}
