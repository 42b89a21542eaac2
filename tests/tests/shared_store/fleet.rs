//! Many loops on one goal, each in its own checkout and home. `LOOPX_TEST_TODOS` sets the size.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crate::*;

fn todos_or(usual: usize) -> usize {
    std::env::var("LOOPX_TEST_TODOS").map_or(usual, |todos| todos.parse().unwrap())
}

struct Fleet {
    owner: Project,
    workers: Vec<Project>,
}

impl Fleet {
    fn new(url: &str, workers: usize, todos: usize) -> Fleet {
        let agents: Vec<_> = (0..workers).map(|number| format!("w{number}")).collect();
        let owner = checkout(url).started(&agents.iter().map(String::as_str).collect::<Vec<_>>());
        (0..todos).for_each(|number| drop(owner.add(&format!("'Page {number}'"))));
        // It keeps the goal from running out of work and asking for a plan.
        owner.add("Later --resume-when resume_at:2999-01-01T00:00:00Z");
        owner.ok(&format!("configure-goal --check true {} --execute", completing(&owner, "")));
        let fleet = Fleet { workers: (0..workers).map(|_| joined(&owner, url)).collect(), owner };
        fleet.allow(todos);
        fleet
    }

    fn allow(&self, slots: usize) {
        // The window is long, so that no spend leaves it.
        let hours = slots as f64 / 0.6;
        self.owner.ok(&format!("configure-goal --quota-compute 0.01 --quota-window-hours {hours} --execute"));
    }

    fn start(&self, number: usize) -> Child {
        let (worker, line) = (&self.workers[number], format!("run --agent-id w{number} --max-turns 1000000 --retry"));
        let log = std::fs::File::create(worker.outside("log")).unwrap();
        worker.command(&line).stdout(Stdio::piped()).stderr(log).spawn().unwrap()
    }

    fn start_all(&self) -> Vec<Child> {
        (0..self.workers.len()).map(|number| self.start(number)).collect()
    }

    /// Checks that exactly this many todos were each completed, written back and paid for once.
    fn audit(&self, turns: usize) {
        let ledger = self.owner.ledger();
        for kind in ["writeback", "spend"] {
            let todos: Vec<_> =
                ledger.iter().filter(|run| run["kind"] == kind).map(|run| run["todo_id"].as_str()).collect();
            assert_eq!((todos.len(), BTreeSet::from_iter(&todos).len()), (turns, turns), "{kind}");
        }
        assert_eq!(self.owner.ok("todo list --status done")["total"], turns);
        let quota = &self.owner.decide("w0")["quota"];
        assert_eq!((&quota["spent_slots"], &quota["allowed_slots"]), (&json!(turns), &json!(turns)));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn eight_loops_finish_every_todo_once_through_kills_and_restarts() {
    let (cluster, todos, mut random) = (Cluster::new(), todos_or(80), fastrand::Rng::with_seed(1));
    let fleet = Fleet::new(&cluster.url, 8, todos);
    let (mut kills, mut restarts) = (0, 0);
    // The quota first has room for only half of the todos, so that the loops fight over its last slots.
    for (slots, restart_at, how) in [(todos / 2, todos / 4, "immediate"), (todos, todos * 3 / 4, "fast")] {
        fleet.allow(slots);
        let (mut loops, mut restarted) = (fleet.start_all(), false);
        let (mut spent, mut progressed) = (0, Instant::now());
        while spent < slots {
            std::thread::sleep(Duration::from_millis(random.u64(..200)));
            let number = random.usize(..loops.len());
            kills += usize::from(loops[number].try_wait().unwrap().is_none());
            loops[number].kill().unwrap();
            loops[number].wait().unwrap();
            loops[number] = fleet.start(number);
            if spent >= restart_at && !std::mem::replace(&mut restarted, true) {
                cluster.control(&format!("restart --mode {how}"));
                restarts += 1;
            }
            let now = fleet.owner.decide("w0")["quota.spent_slots"].as_u64().unwrap() as usize;
            progressed = if now > std::mem::replace(&mut spent, now) { Instant::now() } else { progressed };
            assert!(progressed.elapsed() < Duration::from_secs(120), "stuck at {spent} of {slots}");
        }
        loops.into_iter().for_each(|child| drop(finish(child)));
        // A recovered result may be written back beside a full quota, but its spend waits for a slot.
        assert_eq!(fleet.owner.ledger().iter().filter(|run| run["kind"] == "spend").count(), slots);
    }
    fleet.audit(todos);
    println!("{todos} todos, {kills} kills, {restarts} restarts");
    assert!(kills > 0 && restarts > 0);
}

/// A measurement; docs/performance.md says how to run it.
#[test]
#[ignore = "needs PostgreSQL"]
fn throughput() {
    let todos = todos_or(1000);
    for workers in [1, 8, 32] {
        let fleet = Fleet::new(&store(), workers, todos);
        let began = Instant::now();
        let ends: Vec<_> = fleet.start_all().into_iter().map(finish).collect();
        let rate = todos as f64 / began.elapsed().as_secs_f64();
        assert!(ends.iter().all(|end| end["stop_reason"] == "wait"), "{ends:?}");
        fleet.audit(todos);
        println!("{workers} workers: {rate:.0} turns a second");
    }
}
