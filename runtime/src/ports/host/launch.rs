//! A built-in host's command line and environment, filled in from the spec's lists.

use std::io::{self, Write};
use std::process::Command;

use loopx_generated::support::Template;
use loopx_generated::{
    AboutJob, CLAUDE_COMMAND_RULE, CLAUDE_LONGER_COMMAND_RULE, CLAUDE_READ_RULE, DSH_FULL_SANDBOX,
    DSH_WORKSPACE_SANDBOX, Host, HostAccess, Settings,
};
use tempfile::NamedTempFile;

use super::job::Job;
use super::schema;
use crate::model::{Consumption, command_line, given, simple_commands};

pub fn program(host: Host, settings: &Settings) -> &str {
    settings.host_executable.as_deref().unwrap_or(host.program())
}

/// The file holds the schema, and must outlive the program.
pub fn command(job: &Job, resume: Option<&str>) -> io::Result<(Command, NamedTempFile)> {
    let Job { settings, launch, .. } = job;
    let host = job.host();
    let schema = schema::strict().to_string();
    let mut schema_file = NamedTempFile::with_suffix(".json")?;
    schema_file.write_all(schema.as_bytes())?;
    let (access, sandbox) = match settings.host_access() {
        HostAccess::Workspace => (host.workspace_access(), DSH_WORKSPACE_SANDBOX),
        HostAccess::Full => (host.full_access(), DSH_FULL_SANDBOX),
    };
    let about = given!(AboutJob {
        schema,
        schema_file: schema_file.path().display(),
        workspace: job.surroundings.folder.display(),
        state: job.state_folder.display(),
        // A JSON string is a TOML one too.
        registry: serde_json::to_string(&job.registry.to_string_lossy())?,
        sandbox,
        rules: serde_json::to_string(&claude_rules(job))?,
        model: settings.model.as_deref().unwrap_or_default(),
        usd: Consumption { tokens: 0, microdollars: launch.microdollars_left }.usd(),
        conversation: resume.unwrap_or_default(),
    });
    let filled = |words: &[Template<AboutJob>], given: bool| -> Vec<String> {
        words.iter().filter(|_| given).map(|word| word.fill(&about)).collect()
    };
    let argv: [Vec<String>; _] = [
        vec![program(host, settings).to_owned()],
        filled(host.args(), true),
        filled(access, true),
        filled(host.model(), settings.model.is_some()),
        filled(host.cost_cap(), launch.metering.has_cost_cap),
        settings.host_args_json.clone().unwrap_or_default(),
        filled(host.resume(), resume.is_some()),
        filled(host.last(), true),
    ];
    let mut command = job.surroundings.command(&argv.concat());
    let (usual, fixed) = (filled(host.usual_env(), true), filled(host.fixed_env(), true));
    let [usual, fixed] = [&usual, &fixed].map(|entries| entries.iter().filter_map(|entry| entry.split_once('=')));
    command.envs(usual.filter(|(name, _)| job.surroundings.context.variable(name).is_none()).chain(fixed));
    Ok((command, schema_file))
}

/// Claude Code asks of every command in a list whether it is allowed. This allows those of each check, and
/// the required reads that lie outside the workspace.
fn claude_rules(job: &Job) -> Vec<String> {
    let literal = |text: &str| {
        ['\\', '(', ')', '*'].iter().fold(text.to_owned(), |text, mark| text.replace(*mark, &format!("\\{mark}")))
    };
    let mut rules = Vec::new();
    for line in job.checks.iter().map(|argv| command_line(argv)) {
        for command in simple_commands(&line).map(literal) {
            let about = given!(AboutCommand { command: &command });
            rules.push(CLAUDE_COMMAND_RULE.fill(&about));
            // More arguments let it run one test. After the bare `sh` of `cat checks | sh` they would let it run anything.
            if command.contains(' ') || command == line {
                rules.push(CLAUDE_LONGER_COMMAND_RULE.fill(&about));
            }
        }
    }
    let outside = job.request.turn_envelope.required_reads.iter().filter(|read| read.path.starts_with('/'));
    rules.extend(outside.map(|read| CLAUDE_READ_RULE.fill(&given!(AboutPath { path: literal(&read.path) }))));
    rules
}
