//! `loopx demo`: real `loopx run` processes drive a scripted host to the end of a goal in a temporary project.

mod host;

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use clap::Parser;
use loopx_generated::DemoPart;
use loopx_generated::cli::{self, Cli};
use serde::Serialize;
use serde_json::{Value, json};

use super::output::Reply;
use crate::app::run;
use crate::model::{AtPath, Event, Result, RowKind, failure};
use crate::ports::process::kill_self;
use crate::ports::{Caller, Context, Project, locate};

const GOAL: &str = "Write a small docs site";

#[derive(Serialize)]
pub struct Demonstrated {
    stop_reason: String,
    hosts_started: i64,
    writebacks: usize,
    spends: usize,
    files: Vec<String>,
}

pub fn demo(context: &Context, args: cli::Demo) -> Result<Demonstrated> {
    let loopx = std::env::current_exe().cannot("find", Path::new("loopx"))?;
    match args.part {
        Some(DemoPart::Host) => {
            println!("{}", host::answer()?);
            std::process::exit(0)
        }
        Some(DemoPart::DoomedRun) => doomed_run(context, &loopx),
        None => direct(context, &loopx),
    }
}

fn direct(context: &Context, loopx: &Path) -> Result<Demonstrated> {
    let say = |lines: &str| lines.split('\n').for_each(|line| context.tell(Event::Notice(line)));
    let folder = tempfile::tempdir().cannot("create", Path::new("a temporary project"))?;
    let root = folder.path().canonicalize().cannot("find", folder.path())?;
    let (project, home) = (root.join("project"), root.join("home"));
    std::fs::create_dir(&project).cannot("create", &project)?;
    let registry = locate::registry_in(&project);
    let call = |args: &[&str]| -> Result<Value> {
        let mut command = Command::new(loopx);
        command.args(["--format", "json", "--registry"]).arg(&registry).args(args).current_dir(&project);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).env("HOME", &home);
        let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output().cannot("run", loopx)?;
        // The run that is killed prints nothing.
        let reply = (!output.stdout.is_empty()).then(|| serde_json::from_slice(&output.stdout)).transpose();
        Ok(reply.cannot("understand", loopx)?.unwrap_or_default())
    };
    say("A scripted host works in a temporary project: no model and no network, but the real engine.\n");
    say(&format!("$ loopx run \"{GOAL}\" --host generic-cli --check … --done-when …"));
    call(&["demo", "--part", "doomed_run"])?;
    say("\n$ loopx run");
    let asked = call(&["run"])?;
    let Some(gate) = asked["questions"][0]["todo_id"].as_str() else {
        return Err(failure!(Fault, "the demo's loop should have stopped at a question, but gave {asked}"));
    };
    say(&format!("stopped, because all that is left waits for you: {}", asked["questions"][0]["text"]));
    say(&format!("\n$ loopx approve {gate}\n$ loopx run"));
    call(&["approve", gate])?;
    let ended = call(&["run"])?;
    let ledger = call(&["history"])?;
    let count = |kind: RowKind| {
        ledger["runs"].as_array().into_iter().flatten().filter(|run| run["kind"] == kind.to_string()).count()
    };
    let site = project.join("site");
    let pages = std::fs::read_dir(&site).cannot("read", &site)?.flatten();
    let mut files: Vec<_> = pages.map(|page| format!("site/{}", page.file_name().to_string_lossy())).collect();
    files.sort();
    say("");
    Ok(Demonstrated {
        stop_reason: ended["stop_reason"].as_str().unwrap_or_default().to_owned(),
        hosts_started: ended["usage"]["attempts"].as_i64().unwrap_or_default(),
        writebacks: count(RowKind::Writeback),
        spends: count(RowKind::Spend),
        files,
    })
}

/// The first `loopx run`, which is killed between a writeback and its spend.
fn doomed_run(context: &Context, loopx: &Path) -> Result<Demonstrated> {
    if Project::find(context).is_ok() {
        return Err(failure!(Usage, "this part of the demo runs only in the demo's own new project"));
    }
    let host = json!([loopx, "demo", "--part", "host"]).to_string();
    let line = ["loopx", "run", GOAL, "--host", "generic-cli", "--host-command-json", &host].into_iter();
    if let Some(cli::Command::Run(args)) =
        Cli::parse_from(line.chain(["--check", host::CHECK, "--done-when", host::AUDIT])).command
    {
        run::run(&Context { caller: Arc::new(Killer(context.caller.clone())), ..context.clone() }, args)?;
    }
    Err(failure!(Fault, "the demo's first run should have been killed"))
}

struct Killer(Arc<dyn Caller>);

impl Caller for Killer {
    fn hear(&self, event: Event) {
        if let Event::Entered(_, journal, _) = event
            && journal.written
            && Path::new("site/faq.md").exists()
        {
            self.0.hear(Event::Notice(&format!(
                "turn {}: written back, not yet paid for, and killed with SIGKILL",
                journal.seq
            )));
            kill_self();
        }
        self.0.hear(event);
    }
}

impl Reply for Demonstrated {
    fn ok(&self) -> bool {
        self.stop_reason == loopx_generated::StopReason::Terminal.as_str() && self.spends == self.writebacks
    }

    fn markdown(&self) -> String {
        let Demonstrated { stop_reason, hosts_started, writebacks, spends, files } = self;
        format!(
            "Stopped ({stop_reason}) after {hosts_started} host starts, with {writebacks} writebacks and {spends} spends.\nWritten: {}",
            files.join(", ")
        )
    }
}
