//! Starting a goal from inside an agent, and the issue-fix route.

use crate::app::issue_fix::feasibility::{Bound, Feasibility};
use crate::app::issue_fix::plan::WorkflowPlan;
use crate::app::start::goal::Packet;
use crate::app::start::onboard::{Onboarding, Pack};
use crate::app::start::prompt::Prompt;
use crate::app::start::skills::Touched;
use crate::app::start::slash_commands::{Catalogue, SlashOutcome, SlashRow};
use crate::front::output::{Reply, outline, table};
use crate::model::to_value;

impl Reply for Packet {}
impl Reply for Pack {}

impl Reply for Onboarding {
    fn ok(&self) -> bool {
        !matches!(self, Onboarding::Unclear { .. })
    }

    fn exit_code(&self) -> u8 {
        if self.ok() { 0 } else { 2 }
    }

    fn markdown(&self) -> String {
        match self {
            Onboarding::Listed { canonical_agent_types: rows } => table(
                ["Agent type", "Host", "Activation"],
                rows.iter()
                    .map(|row| [row.agent_type.to_string(), row.title.into(), row.activation_method.to_string()]),
            ),
            Onboarding::Unclear { error, .. } => error.clone(),
            Onboarding::Ready(joining) => outline(&to_value(joining)),
        }
    }
}

impl Reply for Prompt {
    fn markdown(&self) -> String {
        self.paste_text.as_ref().unwrap_or(&self.task_body).clone()
    }
}

impl Reply for SlashOutcome {
    fn markdown(&self) -> String {
        match self {
            SlashOutcome::Listed(Catalogue { commands }) => {
                let lines = commands.iter().map(|SlashRow { command, intent, cli_reference, mutation_policy }| {
                    format!("- {command}: {intent} {mutation_policy}\n  `{cli_reference}`\n")
                });
                lines.collect::<String>() + "\nInstall them with `loopx slash-commands --install`."
            }
            SlashOutcome::Uninstalled { uninstalled, .. } if uninstalled.is_empty() => {
                "Nothing is installed.".to_owned()
            }
            SlashOutcome::Installed { dry_run, installed: files }
            | SlashOutcome::Uninstalled { dry_run, uninstalled: files } => {
                let row = |file: &Touched| [file.status.to_string(), file.path.display().to_string()];
                let note = if *dry_run { "\nThis was a dry run; nothing changed." } else { "" };
                table(["Status", "File"], files.iter().map(row)) + note
            }
        }
    }
}

impl Reply for WorkflowPlan {}
impl Reply for Feasibility {}
impl Reply for Bound {}
