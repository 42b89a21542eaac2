//! One goal at a glance, from its counters and a few index look-ups.

use jiff::Timestamp;
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::Result;
use crate::board::Board;
use crate::commands::should_run::QuotaView;
use crate::decision::{Asking, Decision, Detail};
use crate::looping::{UsageShown, idle_turns};
use crate::output::to_value;
use crate::phrases::Phrases;
use crate::privacy::is_private;
use crate::project::health::Finding;
use crate::state::{Journal, Run, RunKind};
use crate::text::clip;
use crate::turn::recovery::Recovery;

/// A turn has a writeback and a spend, of which only the first is news.
const RUNS_PER_EVENT: usize = 2;

#[skip_serializing_none]
#[derive(Serialize)]
pub struct GoalStatus {
    pub goal_id: String,
    pub objective: String,
    pub mode: Mode,
    pub reason: String,
    pub waiting_on: Party,
    pub quota: QuotaView,
    pub todos: Progress,
    pub next_todo: Option<String>,
    pub turns: i64,
    pub usage: UsageShown,
    pub max_cost_usd: Option<f64>,
    pub wake_at: Option<Timestamp>,
    pub questions: Vec<Question>,
    pub questions_omitted: Option<i64>,
    /// Running turns first.
    pub open_turns: Vec<OpenTurn>,
    pub open_turns_omitted: Option<i64>,
    /// Agents that a live process runs as, in a turn or between two.
    /// No host may start, because a cap is used up.
    pub capped: bool,
    pub live_agents: usize,
    pub stalled: Option<Stall>,
    /// Newest first.
    pub recent: Vec<Event>,
    pub next_command: Option<String>,
    pub health: Vec<Finding>,
    #[serde(skip)]
    pub stopped: bool,
}

/// The agents' todos by status.
#[derive(Serialize)]
pub struct Progress {
    pub open: i64,
    pub blocked: i64,
    pub deferred: i64,
    pub done: i64,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct OpenTurn {
    pub agent_id: String,
    pub running: bool,
    pub phase: String,
    pub started_at: Option<Timestamp>,
    pub work: Option<String>,
    /// It settles a turn that is not running.
    pub command: Option<String>,
}

#[derive(Serialize)]
pub struct Stall {
    pub agent_id: String,
    pub idle_turns: i64,
    pub cause: Option<String>,
    pub command: String,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Event {
    pub at: Timestamp,
    pub agent_id: Option<String>,
    pub what: String,
    pub failed: bool,
    pub text: Option<String>,
}

impl GoalStatus {
    pub fn of(board: &Board) -> Result<GoalStatus> {
        let decision = Decision::take(board, Asking::default())?;
        let mut unsettled = board.tx.unsettled_journals()?;
        unsettled.sort_by_key(|journal| !board.is_running(&journal.key));
        let mut live_agents = 0;
        for agent in board.goal.agents() {
            live_agents += usize::from(board.project.store.lane_is_taken(&board.goal.id, agent)?);
        }
        let settings = board.goal.settings();
        let launch =
            decision.launch(settings.host.unwrap_or(PLAN_HOST), ExecutionMode::IsolatedHeadless, SessionScope::Todo);
        let higher_caps = crate::looping::higher_caps(&launch, settings, board.state.usage);
        let capped = launch.route().value.starts_host() && !launch.within_caps();
        let shelved = |status| board.state.shelved(status, Role::Agent);
        Detail::fit(GOAL_STATUS_MAX_BYTES, |detail| {
            let look = Look { board, detail };
            let (questions, all_questions) = decision.questions(detail)?;
            let (open_turns, all_turns) = look.open_turns(&unsettled)?;
            let omitted = |all: i64, shown: usize| Some(all - shown as i64).filter(|&more| more > 0);
            let stalled = if decision.mode().must_attempt() { look.stall()? } else { None };
            Ok(GoalStatus {
                goal_id: board.goal.id.clone(),
                objective: look.short(&board.goal.display_name),
                mode: decision.mode(),
                reason: match board.goal.stop_reason.as_ref().filter(|_| decision.facts.quota.stopped) {
                    Some(why) => look.short(why),
                    None if capped => CAPPED_REASON.to_owned(),
                    None => decision.reason(),
                },
                waiting_on: decision.facts.awaited().value,
                quota: QuotaView::of(&decision),
                todos: Progress {
                    open: shelved(TodoStatus::Open),
                    blocked: shelved(TodoStatus::Blocked),
                    deferred: shelved(TodoStatus::Deferred),
                    done: shelved(TodoStatus::Done),
                },
                next_todo: decision.frontier.selected.as_ref().map(|todo| look.short(&todo.text())),
                turns: board.state.turns,
                usage: UsageShown::of(board.state.usage),
                max_cost_usd: board.goal.settings().max_cost_usd,
                wake_at: decision.wake_at()?,
                questions_omitted: omitted(all_questions, questions.len()),
                questions,
                open_turns_omitted: omitted(all_turns, open_turns.len()),
                open_turns,
                live_agents,
                next_command: next_command(&decision, live_agents > 0 || stalled.is_some(), &higher_caps),
                capped,
                stalled,
                recent: look.recent()?,
                health: decision.health.clone(),
                stopped: decision.facts.quota.stopped,
            })
        })
    }
}

fn next_command(decision: &Decision, seen_to: bool, higher_caps: &str) -> Option<String> {
    let goal = &decision.board.goal;
    let (has_host, has_agents) = (goal.settings().host.is_some(), !goal.agents().is_empty());
    let glance = Glance { quota: decision.facts.quota, mode: decision.mode(), seen_to, has_host, has_agents };
    Some(decision.phrases().with("higher_caps", higher_caps).fill(glance.nudge().value.command()))
        .filter(|command| !command.is_empty())
}

struct Look<'a> {
    board: &'a Board<'a>,
    detail: Detail,
}

impl Look<'_> {
    fn short(&self, text: &str) -> String {
        clip(text, self.detail.text_bytes).into_owned()
    }

    fn todo_text(&self, id: Option<&str>) -> Result<Option<String>> {
        Ok(id.map(|id| self.board.tx.todo(id)).transpose()?.flatten().map(|todo| self.short(&todo.title)))
    }

    fn phrases(&self, agent: &str) -> Phrases {
        self.board.phrases().agent(agent)
    }

    /// The first few governed turns and cooperative ticks, and how many there are.
    fn open_turns(&self, unsettled: &[Journal]) -> Result<(Vec<OpenTurn>, i64)> {
        let shown = unsettled.iter().take(self.detail.questions);
        let mut turns = shown.map(|journal| self.governed(journal)).collect::<Result<Vec<_>>>()?;
        let mut all = unsettled.len() as i64;
        for agent in self.board.goal.agents() {
            let tick = self.tick(agent)?;
            all += i64::from(tick.is_some());
            turns.extend(tick.filter(|_| turns.len() < self.detail.questions));
        }
        Ok((turns, all))
    }

    fn governed(&self, journal: &Journal) -> Result<OpenTurn> {
        let (agent, running) = (&journal.plan.agent, self.board.is_running(&journal.key));
        let recovery = Recovery::assess(self.board, journal.clone(), agent, true)?;
        // A turn that is not yet written back needs its validator named again, which is shown only if it may be.
        let validator = journal.validator.as_ref().filter(|_| !journal.written).map(|argv| to_value(argv).to_string());
        let showable = validator.as_ref().is_none_or(|json| json.len() <= self.detail.text_bytes && !is_private(json));
        let template = match recovery.verdict.action() {
            RecoveryAction::Continue if !recovery.needs_host() && showable => {
                "{loopx} turn run-once {who} --resume-turn-key {key} {validator} {retry} --execute"
            }
            _ => "{loopx} turn abandon {who} --turn-key {key} --execute",
        };
        let retry = if recovery.verdict == Reopened::Retried { "--retry-failed-turn" } else { "" };
        let phrases = self.phrases(agent).with("key", &journal.key).with("retry", retry);
        let phrases = phrases.flag("validator", "--validation-command-json", validator.as_deref());
        Ok(OpenTurn {
            agent_id: agent.clone(),
            running,
            phase: journal.state.clone(),
            started_at: Some(journal.started_at),
            work: self.todo_text(journal.todo_id())?,
            command: (!running).then(|| phrases.fill(template)),
        })
    }

    fn tick(&self, agent: &str) -> Result<Option<OpenTurn>> {
        let Some(tick) = self.board.tx.agent(agent)?.tick else { return Ok(None) };
        let (phase, template) = match self.board.tx.run_of_turn(agent, &tick.instance, RunKind::Writeback)? {
            Some(_) => (Tick::Unspent, "{loopx} quota spend-slot {who} {turn} --execute"),
            None => (Tick::Unwritten, "{loopx} turn abandon {who} {turn} --execute"),
        };
        Ok(Some(OpenTurn {
            agent_id: agent.to_owned(),
            running: false,
            phase: phase.to_string(),
            started_at: None,
            work: self.todo_text(tick.todos.last().map(|todo| todo.id.as_str()))?,
            command: Some(self.phrases(agent).flag("turn", "--turn-instance-id", [&*tick.instance]).fill(template)),
        }))
    }

    fn stall(&self) -> Result<Option<Stall>> {
        for agent in self.board.goal.agents() {
            let state = self.board.tx.agent(agent)?;
            let idle_turns = idle_turns(&state, self.board.state.outside_changes);
            if idle_turns >= IDLE_TURN_LIMIT {
                let command = self.phrases(agent).with("capabilities", "").fill(StopReason::NoProgress.carry_on());
                let cause = state.idle_cause.map(|cause| self.short(&cause));
                return Ok(Some(Stall { agent_id: agent.clone(), idle_turns, cause, command }));
            }
        }
        Ok(None)
    }

    /// A turn that failed or stopped leaves no run, and a cooperative one no journal, so both are read.
    fn recent(&self) -> Result<Vec<Event>> {
        let (tx, wanted) = (&self.board.tx, self.detail.questions);
        let mut events = Vec::new();
        for journal in tx.journals(0, wanted as i64 + 1)? {
            let Some(outcome) = journal.outcome.filter(|_| journal.status != JournalStatus::InProgress) else {
                continue;
            };
            let written = tx.run_of_turn(&journal.plan.agent, &journal.plan.instance, RunKind::Writeback)?;
            let told = journal.failure.as_ref().map(|it| it.reason.clone()).or(written.and_then(|run| run.summary));
            events.push(Event {
                at: journal.updated_at,
                what: outcome.to_string(),
                failed: journal.failure.is_some(),
                text: told.map(|text| self.short(&text)).or(self.todo_text(journal.todo_id())?),
                agent_id: Some(journal.plan.agent),
            });
        }
        let is_news = |run: &Run| run.turn_key.is_none() && run.kind != RunKind::Spend;
        for run in tx.runs(0, (wanted * RUNS_PER_EVENT) as i64)?.into_iter().filter(is_news) {
            events.push(Event {
                at: run.generated_at,
                what: self.short(&run.classification),
                failed: false,
                text: run.summary.map(|text| self.short(&text)).or(self.todo_text(run.todo_id.as_deref())?),
                agent_id: run.agent_id,
            });
        }
        events.sort_by_key(|event| std::cmp::Reverse(event.at));
        events.truncate(wanted);
        Ok(events)
    }
}

impl Progress {
    pub fn total(&self) -> i64 {
        self.open + self.blocked + self.deferred + self.done
    }
}
