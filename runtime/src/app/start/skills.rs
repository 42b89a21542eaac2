//! Installing and removing the files that teach an agent the slash commands.

use std::fs;
use std::path::{Path, PathBuf};

use loopx_generated::{
    AboutSkillFile, CLAUDE_GLOBAL_RULE, CLAUDE_SKILL_RULE, FileStatus, FoundFile, Installing, ONE_HOST_RULE,
    OWNERSHIP_COMMENT, SEVERAL_HOSTS_RULE, SKILL_COMMANDS, SkillFile, SkillSurface, SlashCommand, TYPED_ARGUMENTS,
};
use serde::Serialize;

use crate::model::{About, AtPath, Result, given, refuse};
use crate::ports::{Context, files};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Install { with_bridge: bool },
    Uninstall,
}

#[derive(Serialize)]
pub struct Touched {
    pub path: PathBuf,
    pub status: FileStatus,
}

struct Wanted {
    path: PathBuf,
    content: String,
    /// The folder that holds this command's files and no others', if the file is in one.
    own_folder: Option<PathBuf>,
    is_bridge: bool,
}

pub fn apply(context: &Context, surface: SkillSurface, operation: Operation, dry_run: bool) -> Result<Vec<Touched>> {
    let (mut touched, mut users_folders) = (Vec::new(), Vec::new());
    for Wanted { path, content, own_folder, is_bridge } in wanted(&root(context, surface)?, surface) {
        let facts = Installing {
            found: look_at(&path, &content)?,
            uninstalling: operation == Operation::Uninstall,
            unasked_bridge: is_bridge && operation != Operation::Install { with_bridge: true },
            beside_users_file: own_folder.as_ref().is_some_and(|folder| users_folders.contains(folder)),
        };
        let status = facts.file_status().value;
        match status {
            FileStatus::Absent => continue,
            FileStatus::SkippedUserFile => users_folders.extend(own_folder),
            FileStatus::Created | FileStatus::Updated if !dry_run => files::replace(&path, &content)?,
            FileStatus::Removed if !dry_run => remove(&path, own_folder.as_deref())?,
            FileStatus::Created | FileStatus::Updated | FileStatus::Removed | FileStatus::Unchanged => {}
        }
        touched.push(Touched { path, status });
    }
    Ok(touched)
}

fn wanted(root: &Path, surface: SkillSurface) -> Vec<Wanted> {
    let file = |file: &SkillFile, about: &AboutSkillFile, name: Option<&str>| {
        let within = PathBuf::from(file.path().fill(about));
        let own_folder = within.ancestors().find(|folder| name.is_some_and(|name| folder.ends_with(name)));
        Wanted {
            own_folder: own_folder.map(|folder| root.join(folder)),
            path: root.join(&within),
            content: file.content().fill(about),
            is_bridge: name.is_none(),
        }
    };
    let mut all = Vec::new();
    for &command in SlashCommand::ALL.iter().filter(|command| !command.skill().is_empty()) {
        let about = about_file(surface, command);
        all.extend(surface.files().iter().map(|it| file(it, &about, Some(command.as_str()))));
    }
    all.extend(surface.bridge().iter().map(|it| file(it, &about_file(surface, SlashCommand::Loopx), None)));
    all
}

fn about_file(surface: SkillSurface, command: SlashCommand) -> AboutSkillFile {
    // A JSON string is a YAML one too.
    let yaml = |text: &str| serde_json::Value::from(text).to_string();
    let (host, host_rule) = match surface.hosts() {
        [only] => (only.as_str(), ONE_HOST_RULE.fill(&given!(AboutReader { title: only.title(), host: only }))),
        several => {
            let hosts: Vec<_> = several.iter().map(|host| format!("`{host}` ({})", host.title())).collect();
            ("<host>", SEVERAL_HOSTS_RULE.fill(&given!(AboutReaders { hosts: hosts.join(", ") })))
        }
    };
    let cli_reference = &command.cli_reference().fill(&About::new(&[]).project());
    let rules: Vec<_> = match command {
        SlashCommand::Loopx => {
            SKILL_COMMANDS.iter().map(|command| CLAUDE_SKILL_RULE.fill(&given!(AboutCommand { command }))).collect()
        }
        _ => vec![CLAUDE_GLOBAL_RULE.fill(&given!(AboutCommand { command: cli_reference }))],
    };
    let skill = |arguments: &str| {
        let about =
            given!(AboutSkill { cli_reference, intent: command.intent(), host, host_rule: &host_rule, arguments });
        command.skill().fill(&about).trim_end().to_owned()
    };
    given!(AboutSkillFile {
        ownership: OWNERSHIP_COMMENT,
        name: command,
        description: yaml(command.intent()),
        argument_hint: yaml(command.argument_hint()),
        allowed_tools: yaml(&rules.join(", ")),
        skill: skill(surface.arguments()),
        skill_with_arguments: skill(TYPED_ARGUMENTS),
    })
}

fn root(context: &Context, surface: SkillSurface) -> Result<PathBuf> {
    let parts = |root: &'static &str| root.trim_start_matches('$').split_once('/').unwrap_or((&root[1..], ""));
    for (variable, within) in surface.roots().iter().map(parts) {
        if let Some(folder) = context.path_in(variable) {
            return Ok(context.path(folder.join(within)));
        }
    }
    let variables: Vec<_> = surface.roots().iter().map(|root| parts(root).0).collect();
    refuse!("the folder of {surface} is unknown; set {}", variables.join(" or "))
}

fn look_at(path: &Path, wanted: &str) -> Result<FoundFile> {
    match files::if_present(fs::symlink_metadata(path)).cannot("read", path)? {
        None => Ok(FoundFile::Nothing),
        // LoopX makes no links and no folders of such a name.
        Some(metadata) if !metadata.is_file() => Ok(FoundFile::TheUsers),
        Some(_) => Ok(match String::from_utf8_lossy(&fs::read(path).cannot("read", path)?) {
            text if text == wanted => FoundFile::Current,
            text if text.contains(OWNERSHIP_COMMENT) => FoundFile::Outdated,
            _ => FoundFile::TheUsers,
        }),
    }
}

fn remove(path: &Path, own_folder: Option<&Path>) -> Result<()> {
    fs::remove_file(path).cannot("remove", path)?;
    for folder in path.ancestors().skip(1).take_while(|folder| own_folder.is_some_and(|own| folder.starts_with(own))) {
        // It fails, as it should, if anything else is in there.
        let _ = fs::remove_dir(folder);
    }
    Ok(())
}
