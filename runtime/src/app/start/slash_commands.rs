//! `slash-commands`: the catalogue, and installing it as skills.

use loopx_generated::{SkillSurface, SlashCommand, cli};
use serde::Serialize;

use super::skills::{self, Operation, Touched};
use crate::model::{About, Result, failure};
use crate::ports::{Context, Place};

#[derive(Serialize)]
#[serde(untagged)]
pub enum SlashOutcome {
    Listed(Catalogue),
    Installed { dry_run: bool, installed: Vec<Touched> },
    Uninstalled { dry_run: bool, uninstalled: Vec<Touched> },
}

#[derive(Serialize)]
pub struct Catalogue {
    pub commands: Vec<SlashRow>,
}

#[derive(Serialize)]
pub struct SlashRow {
    pub command: &'static str,
    pub intent: &'static str,
    pub cli_reference: String,
    pub mutation_policy: &'static str,
}

impl Catalogue {
    pub fn new(about: &About) -> Catalogue {
        let listed = |it: &SlashCommand| SlashRow {
            command: it.command(),
            intent: it.intent(),
            cli_reference: it.cli_reference().fill(&about.project()),
            mutation_policy: it.mutation_policy(),
        };
        Catalogue { commands: SlashCommand::ALL.iter().map(listed).collect() }
    }
}

pub fn slash_commands(context: &Context, args: cli::SlashCommands) -> Result<SlashOutcome> {
    let usage = |text: &str| Err(failure!(Usage, "{text}"));
    let (dry_run, with_bridge) = (args.dry_run, args.with_goal_bridge);
    let is_chosen = |surface: &&SkillSurface| args.surface.is_empty() || args.surface.contains(surface);
    let surfaces = || SkillSurface::ALL.iter().filter(is_chosen);
    let apply = |operation| -> Result<Vec<Touched>> {
        let each: Vec<_> =
            surfaces().map(|&surface| skills::apply(context, surface, operation, dry_run)).collect::<Result<_>>()?;
        Ok(each.into_iter().flatten().collect())
    };
    match (args.install, args.uninstall) {
        (true, true) => usage("give --install or --uninstall, not both"),
        (true, _) if with_bridge && surfaces().all(|surface| surface.bridge().is_empty()) => {
            usage("--with-goal-bridge needs --surface opencode")
        }
        (true, _) => Ok(SlashOutcome::Installed { dry_run, installed: apply(Operation::Install { with_bridge })? }),
        (_, true) => Ok(SlashOutcome::Uninstalled { dry_run, uninstalled: apply(Operation::Uninstall)? }),
        _ if dry_run || with_bridge || !args.surface.is_empty() => {
            usage("--surface, --dry-run and --with-goal-bridge go with --install or --uninstall")
        }
        _ => Ok(SlashOutcome::Listed(Catalogue::new(&Place::find(context, None)?.about()))),
    }
}
