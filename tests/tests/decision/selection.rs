//! The indexed query for the next todo agrees with the spec's rules, applied to every todo.

use loopx_generated::*;
use loopx_tests::Project;

use crate::{MONITOR, SELECTED, set_clock};

struct Model {
    id: String,
    facts: TodoFacts,
    /// The day on which it resumes or is due.
    day: u8,
    rank: i64,
    claim: Option<&'static str>,
    needs: Vec<&'static str>,
}

fn random_todo(project: &Project, random: &mut fastrand::Rng, n: usize) -> Model {
    let (rank, day, claim) = (random.i64(0..3), random.u8(2..6), [None, None, Some("a"), Some("b")][random.usize(..4)]);
    let needs: Vec<_> = ["network", "gpu"].into_iter().filter(|_| random.u8(..4) == 0).collect();
    let mut flags = format!("'[P{rank}] Todo {n}'");
    flags.extend(claim.map(|agent| format!(" --claimed-by {agent}")));
    flags.extend(needs.iter().map(|name| format!(" --required-capability {name}")));
    let mut facts = TodoFacts {
        class: TaskClass::AdvancementTask,
        status: TodoStatus::Open,
        resumes_on: ResumesOn::Nothing,
        condition_met: false,
        stops_agents: false,
        covered: false,
        unapproved: false,
        ungranted: false,
        due: false,
        expired: false,
        todo_readings: TodoReadings { watch_only: false },
    };
    match random.u8(..7) {
        0 => {
            (facts.status, facts.resumes_on) = (TodoStatus::Deferred, ResumesOn::Time);
            flags += &format!(" --resume-when resume_at:2030-01-0{day}");
        }
        1 | 2 => {
            (facts.class, facts.todo_readings.watch_only) = (TaskClass::ContinuousMonitor, random.bool());
            let watch = if facts.todo_readings.watch_only { "--watch-only" } else { "" };
            flags += &format!(" {MONITOR} --next-due-at 2030-01-0{day} --expires-at 2030-01-0{} {watch}", day + 2);
        }
        3 => {
            facts.unapproved = true;
            flags += " --required-decision-scope other:action:x";
        }
        _ => {}
    }
    Model { id: project.add(&flags), facts, day, rank, claim, needs }
}

fn next_by_the_spec<'a>(todos: &'a [Model], today: u8, capabilities: &[&str]) -> Option<&'a Model> {
    let first = |queue: Standing| {
        let eligible = todos.iter().enumerate().filter(|(_, todo)| {
            let (come, monitor) = (todo.day <= today, todo.facts.class == TaskClass::ContinuousMonitor);
            let facts = TodoFacts {
                condition_met: come,
                due: come && monitor,
                expired: monitor && todo.day + 2 <= today,
                ..todo.facts
            };
            let lacks_capability = todo.needs.iter().any(|name| !capabilities.contains(name));
            let candidate =
                Candidate { claimed_by_other: todo.claim == Some("b"), in_other_turn: false, lacks_capability };
            facts.standing().value == queue && candidate.eligibility().value == Eligibility::Eligible
        });
        let best = eligible.min_by_key(|(written, todo)| (todo.claim.is_none(), todo.rank, *written));
        best.map(|(_, todo)| todo)
    };
    let (task, due, watch) = (first(Standing::Ready), first(Standing::Due), first(Standing::DueWatch));
    let rank = |head: Option<&Model>| head.map_or(0, |todo| todo.rank);
    let heads = Heads {
        has_task: task.is_some(),
        has_due: due.is_some(),
        has_due_watch: watch.is_some(),
        task_rank: rank(task),
        due_rank: rank(due),
    };
    match heads.next_queue().ok()?.value {
        Queue::Ready => task,
        Queue::Due => due,
        Queue::DueWatch => watch,
    }
}

#[test]
fn the_query_selects_what_the_rules_select() {
    for seed in 0..6 {
        let (mut random, mut project) = (fastrand::Rng::with_seed(seed), Project::with_agents(&["a", "b"]));
        set_clock(&mut project, "2030-01-01");
        let mut todos: Vec<_> = (0..20).map(|n| random_todo(&project, &mut random, n)).collect();
        for step in 0..32 {
            let today = 1 + step / 4;
            set_clock(&mut project, &format!("2030-01-0{today}"));
            let capabilities: Vec<_> = ["network", "gpu"].into_iter().filter(|_| random.bool()).collect();
            let flags: String = capabilities.iter().map(|name| format!(" --available-capability {name}")).collect();
            let decision = project.ok(&format!("quota should-run --agent-id a{flags}"));
            let offered = decision[SELECTED].as_str().filter(|_| decision[crate::MODE] != "control_plane_self_repair");
            let expected = next_by_the_spec(&todos, today, &capabilities).map(|todo| todo.id.clone());
            assert_eq!(offered, expected.as_deref(), "seed {seed}, step {step}");
            if let Some(id) = expected.filter(|_| random.bool()) {
                project.ok(&format!("todo complete --todo-id {id}"));
                todos.retain(|todo| todo.id != id);
            }
        }
    }
}
