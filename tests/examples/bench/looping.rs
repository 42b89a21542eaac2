//! `loopx run` as it works through a long goal, and as it waits. Its memory and CPU time are read from `/proc`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use loopx_tests::Project;

use crate::{goals, median, time};

const LOOK: [&str; 6] = ["git", "--no-optional-locks", "ls-files", "--cached", "--others", "--exclude-standard"];
const WAIT: Duration = Duration::from_secs(10);

/// Takes a goal through `turns` turns, and prints what a turn cost in each tenth of them.
pub fn work(loopx: &Path, turns: usize) -> Project {
    let project = goals::started(loopx);
    goals::add_todos(&project, turns, |_| {});
    let started = Instant::now();
    let mut child = start(&project, &format!("--check true --max-turns {turns}"));
    let progress = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let (tenth, mut began) = ((turns / 10).max(1), Instant::now());
    print!("\n`loopx run`, ms a turn and resident MB after each {tenth} turns:");
    for (done, _) in (1..).zip(progress.filter(|line| line.contains("validated_completion"))) {
        if done % tenth == 0 {
            let resident = figure(&child, "status", "VmRSS:").map(|kilobytes| format!(" ({:.1})", kilobytes / 1024.0));
            print!(" {:.2}{}", began.elapsed().as_secs_f64() * 1e3 / tenth as f64, resident.unwrap_or_default());
            began = Instant::now();
        }
    }
    child.wait().unwrap();
    let each_turn = started.elapsed().as_secs_f64() * 1e3 / turns as f64;
    assert_eq!(project.decide("a")["quota.spent_slots"], turns);
    // Without a request the host ends at once, so a little of its work counts as the loop's.
    let alone = |argv: &[&str]| median((0..201).map(|_| time(project.program(argv[0]).args(&argv[1..]))).collect());
    let host = alone(&goals::host_argv().each_ref().map(String::as_str));
    let (check, look) = (alone(&["sh", "-c", "true"]), alone(&LOOK));
    println!(
        "\nThe host takes {host:.2}, the check {check:.2} and each of two looks at the workspace {look:.2}; the loop adds {:.2}",
        each_turn - host - check - 2.0 * look
    );
    project.ok("configure-goal --unset check --execute");
    project
}

/// Prints the share of one core that a loop uses while a gate holds its goal.
pub fn wait(project: &Project) {
    project.add("'May we go on?' --task-class user_gate --global-gate");
    let mut child = start(project, "--wait");
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(progress.any(|line| line.starts_with("waiting")), "the loop should wait");
    let before = figure(&child, "schedstat", "");
    std::thread::sleep(WAIT);
    if let Some((before, after)) = before.zip(figure(&child, "schedstat", "")) {
        println!("\nA waiting loop uses {:.3}% of a core", (after - before) / WAIT.as_nanos() as f64 * 100.0);
    }
    child.kill().unwrap();
    child.wait().unwrap();
}

fn start(project: &Project, flags: &str) -> Child {
    let mut command = project.command(&format!("run --agent-id a {} {flags}", goals::host()));
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The first number after a label in one of a process's files.
fn figure(child: &Child, file: &str, label: &str) -> Option<f64> {
    let text = std::fs::read_to_string(format!("/proc/{}/{file}", child.id())).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next()?.parse().ok())
}
