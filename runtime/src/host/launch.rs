//! A built-in host's command line and environment, filled in from the spec's lists.

use std::io::{self, Write};
use std::process::Command;

use loopx_generated::*;
use tempfile::NamedTempFile;

use super::{Job, claude, schema};
use crate::phrases::Phrases;
use crate::state::Consumption;

pub fn program(cli: AgentCli, settings: &Settings) -> &str {
    settings.host_executable.as_deref().unwrap_or(cli.program())
}

/// The file holds the schema, and must outlive the program.
pub fn command(cli: AgentCli, job: &Job, resume: Option<&str>) -> io::Result<(Command, NamedTempFile)> {
    let Job { settings, launch, .. } = job;
    let schema = schema::strict().to_string();
    let mut schema_file = NamedTempFile::with_suffix(".json")?;
    schema_file.write_all(schema.as_bytes())?;
    let (access, sandbox) = match settings.host_access() {
        HostAccess::Workspace => (cli.workspace_access(), DSH_WORKSPACE_SANDBOX),
        HostAccess::Full => (cli.full_access(), DSH_FULL_SANDBOX),
    };
    let phrases = Phrases::new(&[])
        .with("schema", schema)
        .with("schema_file", schema_file.path().to_string_lossy())
        .with("workspace", job.surroundings.folder.to_string_lossy())
        .with("state", job.state_folder.to_string_lossy())
        // A JSON string is a TOML one too.
        .with("registry", serde_json::to_string(&job.registry.to_string_lossy())?)
        .with("sandbox", sandbox)
        .with("rules", serde_json::to_string(&claude::rules(job))?)
        .with("model", settings.model.as_deref().unwrap_or_default())
        .with("usd", Consumption { tokens: 0, microdollars: launch.microdollars_left }.usd().to_string())
        .with("conversation", resume.unwrap_or_default());
    let filled = |words: &[&str], given: bool| words.iter().filter(|_| given).map(|word| phrases.fill(word)).collect();
    let argv: [Vec<String>; _] = [
        vec![program(cli, settings).to_owned()],
        filled(cli.args(), true),
        filled(access, true),
        filled(cli.model(), settings.model.is_some()),
        filled(cli.cost_cap(), launch.metering.has_cost_cap),
        settings.host_args_json.clone().unwrap_or_default(),
        filled(cli.resume(), resume.is_some()),
        filled(cli.last(), true),
    ];
    let mut command = job.surroundings.command(&argv.concat());
    let pairs = |entries: &'static [&'static str]| entries.iter().filter_map(|entry| entry.split_once('='));
    let unset = pairs(cli.usual_env()).filter(|(name, _)| std::env::var_os(name).is_none_or(|value| value.is_empty()));
    command.envs(unset.chain(pairs(cli.fixed_env())).map(|(name, value)| (name, phrases.fill(value))));
    Ok((command, schema_file))
}
