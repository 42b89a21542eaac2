//! Times whole release processes on small and large goals, and prints the tables of `docs/performance.md`.
//!
//! `cargo run -p loopx-tests --example bench -- [--todos N] [--turns N] [--runs N] [--peer LAUNCHER]`
//!
//! With `LOOPX_TEST_STORE` set to a server's address, the goals are kept in PostgreSQL.

mod compiler;
mod goals;
mod looping;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use clap::Parser;
use goals::SHAPES;
use loopx_tests::{Project, Reply};

#[derive(Parser)]
struct Options {
    /// Open todos in a large goal.
    #[arg(long, default_value_t = 10_000)]
    todos: usize,
    /// Settled turns in a large goal.
    #[arg(long, default_value_t = 10_000)]
    turns: usize,
    /// Runs of each command, of which the median is shown.
    #[arg(long, default_value_t = 41)]
    runs: usize,
    /// The launcher of LoopX 2.1.1, to time beside the small goal.
    #[arg(long)]
    peer: Option<PathBuf>,
}

/// The peer demands a replan after its sixth turn.
const PEER_RUNS: usize = 5;
const WHO: &str = "--goal-id g --agent-id a";

/// Each command's name and line; `#` is the number of the run.
fn frequent_commands() -> [(&'static str, String); 6] {
    [
        ("quota should-run", format!("quota should-run {WHO} --runtime-profile generic_cli")),
        ("turn plan", format!("turn plan {WHO} --host generic-cli --execution-mode isolated-headless")),
        ("status", "status".into()),
        ("todo list", "todo list --goal-id g --limit 20".into()),
        ("todo add", "todo add --goal-id g --role agent --text '[P1] Timed #'".into()),
        (
            "turn run-once",
            format!(
                "turn run-once {WHO} --project . --turn-instance-id timed-# {} --validation-command-json '[\"true\"]' --execute",
                goals::host()
            ),
        ),
    ]
}

fn main() {
    let Options { todos, turns, runs, peer } = Options::parse();
    let build = loopx_tests::cargo().args(["build", "--release", "--workspace"]).status();
    assert!(build.unwrap().success());
    let release = loopx_tests::bin("loopx").parent().unwrap().with_file_name("release");
    let loopx = release.join("loopx");

    let small = goals::small(&loopx, false);
    let worked = looping::work(&loopx, turns);
    worked.ok("export --output ../history.jsonl");
    let history = worked.outside("history.jsonl");
    let large: Vec<_> = SHAPES.iter().map(|&(_, shape)| goals::large(&loopx, &history, shape, todos)).collect();
    let names: String = SHAPES.iter().map(|(name, _)| format!(" {name} |")).collect();
    println!("\n| ms | Small |{names} Peak MB |");
    for (name, line) in frequent_commands() {
        let projects: Vec<_> = [&small].into_iter().chain(&large).collect();
        let times = medians(&projects, &line, runs);
        let memory = projects
            .iter()
            .filter_map(|project| peak_megabytes(project, &line.replace('#', "memory")))
            .reduce(f64::max);
        let cells: String = times.iter().map(|ms| format!(" {ms:.2} |")).collect();
        println!("| `{name}` |{cells} {} |", memory.map_or("-".into(), |mb| format!("{mb:.1}")));
    }

    if let Some(peer) = peer {
        println!("\n| ms | LoopX | LoopX 2.1.1 | Ratio |");
        let (ours, theirs) = (goals::small(&loopx, false), goals::small(&peer, true));
        for (name, line) in frequent_commands() {
            let times = medians(&[&ours, &theirs], &line, PEER_RUNS);
            println!("| `{name}` | {:.1} | {:.0} | {:.0}x |", times[0], times[1], times[1] / times[0]);
        }
    }

    println!("\n| ms | Small | Large |");
    let pair = [&small, &large[0]];
    for line in [
        "history",
        "start-goal --goal-id g --agent-id a --host-surface claude-code --goal-text Ship",
        "global-summary",
        &format!("refresh-state {WHO} --delivery-outcome outcome_progress"),
        &format!("quota spend-slot {WHO} --execute"),
        "configure-goal --write-scope docs-# --execute",
        "report --output ../report.html",
        "doctor",
        "export --output ../goal-#.jsonl",
    ] {
        let times = medians(&pair, line, PEER_RUNS);
        println!("| `{}` | {:.1} | {:.1} |", line.split(" --").next().unwrap(), times[0], times[1]);
    }
    let imports =
        pair.map(|project| time(goals::empty(&loopx).command("import --execute").arg(project.outside("goal-0.jsonl"))));
    println!("| `import` | {:.1} | {:.1} |", imports[0], imports[1]);

    looping::wait(&large[0]);
    compiler::print_table(&release.join("loopxc"), runs);
}

/// The projects take turns, so that a busy moment of the machine falls on all alike.
fn medians(projects: &[&Project], line: &str, runs: usize) -> Vec<f64> {
    let round = |run: usize| {
        projects.iter().map(|project| time(&mut project.command(&line.replace('#', &run.to_string())))).collect()
    };
    let rounds: Vec<Vec<f64>> = (0..runs).map(round).collect();
    (0..projects.len()).map(|index| median(rounds.iter().map(|round| round[index]).collect())).collect()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The milliseconds of one successful run.
fn time(command: &mut Command) -> f64 {
    let began = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
    let took = began.elapsed();
    assert!(status.success(), "{command:?} failed");
    took.as_secs_f64() * 1e3
}

/// None without GNU time.
fn peak_megabytes(project: &Project, line: &str) -> Option<f64> {
    let time = Some(Path::new("/usr/bin/time")).filter(|time| time.exists())?;
    let reply =
        Reply::of(project.program(time).args(["-f", "%M"]).arg(&project.loopx).args(project.command(line).get_args()));
    Some(reply.stderr.lines().last()?.parse::<f64>().ok()? / 1024.0)
}
