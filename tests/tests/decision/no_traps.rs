//! From any state that commands can reach, what a decision advertises works, and the goal can be brought to its end.

use loopx_tests::{Project, Reply};

use crate::*;

struct Walk {
    project: Project,
    random: fastrand::Rng,
    todos: Vec<String>,
    turns: u32,
    hours: i64,
}

impl Walk {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn wait(&mut self, hours: i64) {
        self.hours += hours;
        let time = self.in_hours(0);
        set_clock(&mut self.project, &time);
    }

    fn in_hours(&self, hours: i64) -> String {
        let start: jiff::Timestamp = "2030-01-01T00:00:00Z".parse().unwrap();
        (start + jiff::SignedDuration::from_hours(self.hours + hours)).to_string()
    }

    /// Any command, which may well be refused.
    fn meddle(&mut self, n: usize) {
        let mut any_todo = || self.random.choice(&self.todos).cloned().unwrap_or_else(|| "none".into());
        let (todo, other, soon) = (any_todo(), any_todo(), self.in_hours(3));
        let (agent, who) = (self.pick(&["a", "b"]), self.pick(&["", "--agent-id a", "--agent-id b"]));
        let scope = self.pick(&["direction:action:x", "direction:goal:x", "production:action:y"]);
        let lines = [
            format!("todo add T{n}"),
            format!("todo add T{n} --claimed-by {agent}"),
            format!("todo add T{n} --required-decision-scope {scope}"),
            format!("todo add T{n} --required-capability {}", self.pick(&["network", "credentials", "gpu,network"])),
            format!("todo add T{n} --required-write-scope src"),
            format!("todo add T{n} --task-class {}", self.pick(&["blocker", "user_action"])),
            format!("todo add T{n} {MONITOR} --expires-at {soon}"),
            format!("todo add G{n} --task-class user_gate --decision-scope {scope}"),
            format!("todo add G{n} --task-class user_gate --blocks-agent {agent} --unblocks-todo-id {todo}"),
            format!("todo add G{n} --task-class user_gate --global-gate"),
            format!("todo claim --agent-id {agent} --todo-id {todo}"),
            format!("todo update {who} --todo-id {todo} --status blocked --reason why"),
            format!("todo update {who} --todo-id {todo} --status deferred --resume-when resume_at:{soon}"),
            format!("todo update {who} --todo-id {todo} --status deferred --resume-when todo_done:{other}"),
            format!("todo update {who} --todo-id {todo} --text R{n}"),
            format!("todo complete {who} --todo-id {todo} {}", self.pick(&["", "--no-follow-up"])),
            format!("todo supersede {who} --todo-id {todo} {}", self.pick(&["", "--next-agent-todo Instead"])),
            format!("{} {todo}", self.pick(&["approve", "reject"])),
            format!("quota should-run --agent-id {agent} --turn-instance-id left{n}"),
            format!("refresh-state --agent-id {agent} --delivery-outcome surface_only"),
            format!("refresh-state --agent-id {agent} --classification focus_wait"),
            format!(
                "configure-goal --execute {}",
                self.pick(&[
                    "--write-scope docs",
                    "--quota-compute 0.05 --quota-window-hours 1",
                    "--waiting-on user_or_controller"
                ])
            ),
            self.pick(&["stop", "resume", "resume"]).to_owned(),
        ];
        let line = self.random.choice(lines).unwrap();
        let reply = self.project.attempt(&line);
        assert!(matches!(reply.code, Some(0 | 1)) && reply["ok"].is_boolean(), "{line}: {reply:?}");
        self.todos.extend(reply["todo_id"].as_str().map(str::to_owned));
    }

    /// Takes a decision, and runs every command that it advertises to the agent.
    fn obey(&mut self, agent: &str, finish: bool) -> Reply {
        self.turns += 1;
        let mut decision =
            self.project.ok(&format!("quota should-run --agent-id {agent} --turn-instance-id t{}", self.turns));
        while let Some(command) =
            decision["interaction_contract.cli_channel.runtime_capability_reentry.candidates.0.command"].as_str()
        {
            decision = self.project.shell(command);
        }
        if let Some(todo) =
            decision[SELECTED].as_str().filter(|_| finish && decision[MODE] != "control_plane_self_repair")
            && decision["selected_todo.task_class"] == "advancement_task"
        {
            self.project
                .ok(&format!("todo complete --agent-id {agent} --todo-id {todo} --turn-instance-id t{}", self.turns));
        }
        follow(&self.project, &decision);
        decision
    }

    /// The agents obey, the owner runs what each question offers, and time passes.
    fn bring_to_end(&mut self) -> bool {
        self.project.ok("resume");
        for _ in 0..60 {
            for agent in ["a", "b"] {
                let decision = self.obey(agent, true);
                match decision[MODE].as_str().unwrap() {
                    "terminal_no_followup" => return true,
                    "autonomous_replan" if decision["selected_todo"].is_null() => {
                        drop(self.project.ok(&format!("refresh-state --agent-id {agent} --no-follow-up")))
                    }
                    "monitor_quiet_skip" => decision
                        .text("recommended_action")
                        .split('`')
                        .skip(1)
                        .take(1)
                        .for_each(|end| drop(self.project.shell(end))),
                    "blocked_wait" => drop(self.project.ok(&format!("refresh-state --agent-id {agent}"))),
                    _ => {}
                }
                if let Some(command) = decision[&format!("{QUESTIONS}.0.command")].as_str() {
                    self.project.shell(command);
                }
            }
            self.wait(2);
        }
        false
    }
}

#[test]
fn no_sequence_of_commands_leads_into_a_trap() {
    let seeds = std::env::var("LOOPX_TEST_SEEDS").map_or(12, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let project = Project::with_agents(&["a", "b"]);
        let mut walk = Walk { project, random: fastrand::Rng::with_seed(seed), todos: Vec::new(), turns: 0, hours: 0 };
        println!("seed {seed}");
        walk.wait(0);
        for n in 0..walk.random.usize(3..25) {
            walk.meddle(n);
            let (agent, finish, hours) = (walk.pick(&["a", "b"]), walk.random.u8(..5) == 0, walk.random.i64(0..2));
            walk.obey(agent, finish);
            walk.wait(hours);
        }
        assert!(
            walk.bring_to_end(),
            "seed {seed} cannot end: {:?}\n{:?}",
            walk.project.decide("a"),
            walk.project.ok("todo list")
        );
    }
}
