//! `slash-commands`: the catalogue, and installing it as skills.

use loopx_generated::cli::{Globals, SlashCommands};
use loopx_generated::{SkillSurface, SlashCommand};
use serde::Serialize;

use crate::output::{Reply, table};
use crate::phrases::Phrases;
use crate::project::Place;
use crate::start::skills::{self, Operation, Touched};
use crate::{Error, Result};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outcome {
    Listed(Catalogue),
    Installed { dry_run: bool, installed: Vec<Touched> },
    Uninstalled { dry_run: bool, uninstalled: Vec<Touched> },
}

#[derive(Serialize)]
pub struct Catalogue {
    commands: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    command: &'static str,
    intent: &'static str,
    cli_reference: String,
    mutation_policy: &'static str,
}

impl Catalogue {
    pub fn new(phrases: &Phrases) -> Catalogue {
        let listed = |it: &SlashCommand| Listed {
            command: it.command(),
            intent: it.intent(),
            cli_reference: phrases.fill(it.cli_reference()),
            mutation_policy: it.mutation_policy(),
        };
        Catalogue { commands: SlashCommand::ALL.iter().map(listed).collect() }
    }
}

pub fn slash_commands(globals: &Globals, args: SlashCommands) -> Result<Outcome> {
    let usage = |text: &str| Err(Error::Usage(text.to_owned()));
    let (dry_run, with_bridge) = (args.dry_run, args.with_goal_bridge);
    let is_chosen = |surface: &&SkillSurface| args.surface.is_empty() || args.surface.contains(surface);
    let surfaces = || SkillSurface::ALL.iter().filter(is_chosen);
    let apply = |operation| -> Result<Vec<Touched>> {
        let each: Vec<_> =
            surfaces().map(|&surface| skills::apply(surface, operation, dry_run)).collect::<Result<_>>()?;
        Ok(each.into_iter().flatten().collect())
    };
    match (args.install, args.uninstall) {
        (true, true) => usage("give --install or --uninstall, not both"),
        (true, _) if with_bridge && surfaces().all(|surface| surface.bridge().is_empty()) => {
            usage("--with-goal-bridge needs --surface opencode")
        }
        (true, _) => Ok(Outcome::Installed { dry_run, installed: apply(Operation::Install { with_bridge })? }),
        (_, true) => Ok(Outcome::Uninstalled { dry_run, uninstalled: apply(Operation::Uninstall)? }),
        _ if dry_run || with_bridge || !args.surface.is_empty() => {
            usage("--surface, --dry-run and --with-goal-bridge go with --install or --uninstall")
        }
        _ => Ok(Outcome::Listed(Catalogue::new(&Phrases::new(&Place::find(globals, None)?.global_args)))),
    }
}

impl Reply for Outcome {
    fn markdown(&self) -> String {
        match self {
            Outcome::Listed(Catalogue { commands }) => {
                let lines = commands.iter().map(|Listed { command, intent, cli_reference, mutation_policy }| {
                    format!("- {command}: {intent} {mutation_policy}\n  `{cli_reference}`\n")
                });
                lines.collect::<String>() + "\nInstall them with `loopx slash-commands --install`."
            }
            Outcome::Uninstalled { uninstalled, .. } if uninstalled.is_empty() => "Nothing is installed.".to_owned(),
            Outcome::Installed { dry_run, installed: files } | Outcome::Uninstalled { dry_run, uninstalled: files } => {
                let row = |file: &Touched| [file.status.to_string(), file.path.display().to_string()];
                let note = if *dry_run { "\nThis was a dry run; nothing changed." } else { "" };
                table(["Status", "File"], files.iter().map(row)) + note
            }
        }
    }
}
