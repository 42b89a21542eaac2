//! One goal at a glance, from its counters and a few index look-ups.

use jiff::Timestamp;
use loopx_generated::{
    ABANDON_TICK, CAPPED_REASON, DEFAULT_EXECUTION_MODE, DEFAULT_SESSION_SCOPE, GOAL_STATUS_MAX_BYTES, GateOutcome,
    Glance, Headline, JournalStatus, LIMIT_REASON, Mode, PLAN_HOST, Party, Question, REST_REASON, Role, SPEND_TICK,
    StopReason, Tick, TodoStatus,
};
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::app::should_run::QuotaView;
use crate::engine::looping::stop::higher_caps;
use crate::model::{
    AgentId, AgentState, Finding, GoalId, Journal, LedgerRow, Result, RowKind, TodoId, UsageShown, clip,
};
use crate::ports::Project;
use crate::rules::backoff::{self, idleness};
use crate::rules::turn::recovery;
use crate::rules::{Asking, Board, Decision, Detail, todos};

/// A turn has a writeback and a spend, of which only the first is news.
const RUNS_PER_EVENT: usize = 2;

#[skip_serializing_none]
#[derive(Serialize)]
pub struct GoalView {
    pub goal_id: GoalId,
    pub objective: String,
    pub mode: Mode,
    pub reason: String,
    pub waiting_on: Party,
    pub quota: QuotaView,
    pub todos: TodoCounts,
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
    /// No host may start, because a cap is used up.
    pub capped: bool,
    /// Agents that a live process runs as, in a turn or between two.
    pub live_agents: usize,
    pub stalled: Option<Stall>,
    /// Newest first.
    pub recent: Vec<News>,
    pub next_command: Option<String>,
    pub health: Vec<Finding>,
    #[serde(skip)]
    pub stopped: bool,
    #[serde(skip)]
    pub headline: Headline,
}

/// The agents' todos by status.
#[derive(Serialize)]
pub struct TodoCounts {
    pub open: i64,
    pub blocked: i64,
    pub deferred: i64,
    pub done: i64,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct OpenTurn {
    pub agent_id: AgentId,
    pub running: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub waiting: bool,
    pub phase: String,
    pub started_at: Option<Timestamp>,
    pub work: Option<String>,
    /// It settles a turn that is not running.
    pub command: Option<String>,
}

#[derive(Serialize)]
pub struct Stall {
    pub agent_id: AgentId,
    pub idle_turns: i64,
    pub cause: Option<String>,
    pub command: String,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct News {
    pub at: Timestamp,
    pub agent_id: Option<AgentId>,
    pub what: String,
    pub failed: bool,
    pub text: Option<String>,
}

impl GoalView {
    pub fn of(project: &Project, board: &Board) -> Result<GoalView> {
        let decision = Decision::take(board, Asking::default())?;
        let mut unsettled = board.stored().unsettled_journals()?;
        unsettled.sort_by_key(|journal| !board.running.has_turn(&journal.key));
        let (mut live_agents, mut agents) = (0, Vec::new());
        for agent in board.goal.agents() {
            agents.push((agent, board.stored().agent(agent)?));
            live_agents += usize::from(project.store.lane_is_taken(&board.goal.id, agent)?);
        }
        let settings = board.goal.settings();
        let launch = decision.launch(settings.host.unwrap_or(PLAN_HOST), DEFAULT_EXECUTION_MODE, DEFAULT_SESSION_SCOPE);
        let higher_caps = higher_caps(&launch, settings, board.state.usage);
        let idle = agents.iter().find(|(_, state)| idleness(state, board.state.outside_changes).stalled());
        let backoff =
            agents.iter().filter_map(|(_, state)| pause(board, state)).min().filter(|_| decision.mode().must_attempt());
        let glance = Glance {
            quota: decision.facts.quota,
            state: decision.facts.quota_state().value,
            mode: decision.mode(),
            party: decision.facts.awaited().value,
            route: launch.route().value,
            within_caps: launch.within_caps(),
            turn_running: unsettled.iter().any(|journal| board.running.has_turn(&journal.key)),
            has_live_agent: live_agents > 0,
            has_idle_agent: idle.is_some(),
            backs_off: backoff.is_some(),
            has_host: settings.host.is_some(),
            has_agents: !board.goal.agents().is_empty(),
        };
        let nudge = glance.nudge().value.command().fill(&decision.about().run(&[], &higher_caps));
        let shelved = |status| board.state.shelved(status, Role::Agent);
        Detail::fit(GOAL_STATUS_MAX_BYTES, |detail| {
            let look = Look { board, detail };
            let (questions, all_questions) = decision.questions(detail)?;
            let (open_turns, all_turns) = look.open_turns(&unsettled)?;
            let omitted = |all: i64, shown: usize| Some(all - shown as i64).filter(|&more| more > 0);
            Ok(GoalView {
                goal_id: board.goal.id.clone(),
                objective: look.short(&board.goal.display_name),
                mode: decision.mode(),
                reason: match board.goal.stop_reason.as_ref().filter(|_| decision.facts.quota.stopped) {
                    Some(why) => look.short(why),
                    None if glance.capped() => CAPPED_REASON.to_owned(),
                    None => backoff.map_or_else(|| decision.reason(), |(_, why)| why.to_owned()),
                },
                waiting_on: glance.party,
                quota: QuotaView::of(&decision),
                todos: TodoCounts {
                    open: shelved(TodoStatus::Open),
                    blocked: shelved(TodoStatus::Blocked),
                    deferred: shelved(TodoStatus::Deferred),
                    done: shelved(TodoStatus::Done),
                },
                next_todo: decision.frontier.selected.as_ref().map(|todo| look.short(&todo.text())),
                turns: board.state.turns,
                usage: UsageShown::of(board.state.usage),
                max_cost_usd: board.goal.settings().max_cost_usd,
                wake_at: backoff.map(|(until, _)| until).or(decision.wake_at()?),
                questions_omitted: omitted(all_questions, questions.len()),
                questions,
                open_turns_omitted: omitted(all_turns, open_turns.len()),
                open_turns,
                live_agents,
                next_command: Some(nudge.clone()).filter(|command| !command.is_empty()),
                capped: glance.capped(),
                stalled: idle.as_ref().filter(|_| glance.stalled()).map(|(agent, state)| look.stall(agent, state)),
                headline: glance.headline().value,
                recent: look.recent()?,
                health: decision.health.clone(),
                stopped: decision.facts.quota.stopped,
            })
        })
    }
}

/// When an agent that backs off may try again, and why it waits.
fn pause(board: &Board, agent: &AgentState) -> Option<(Timestamp, &'static str)> {
    let host = board.goal.settings().host.or(agent.limit.map(|limit| limit.host));
    let limit = host.and_then(|host| backoff::limit(board, agent, host)).map(|limit| (limit.until, LIMIT_REASON));
    limit.or(backoff::rest(board, agent).map(|rest| (rest.until, REST_REASON)))
}

struct Look<'a> {
    board: &'a Board<'a>,
    detail: Detail,
}

impl Look<'_> {
    fn short(&self, text: &str) -> String {
        clip(text, self.detail.text_bytes).into_owned()
    }

    fn todo_text(&self, id: Option<&TodoId>) -> Result<Option<String>> {
        Ok(id.map(|id| self.board.stored().todo(id)).transpose()?.flatten().map(|todo| self.short(&todo.title)))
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
        let (agent, running) = (&journal.plan.agent, self.board.running.has_turn(&journal.key));
        let settling =
            (!running).then(|| recovery::settling(self.board, journal, self.detail.text_bytes)).transpose()?;
        Ok(OpenTurn {
            agent_id: agent.clone(),
            running,
            waiting: journal.is_waiting(),
            phase: journal.state.clone(),
            started_at: Some(journal.started_at),
            work: self.todo_text(journal.todo_id())?,
            command: settling.map(|(_, command)| command),
        })
    }

    fn tick(&self, agent: &AgentId) -> Result<Option<OpenTurn>> {
        let Some(tick) = self.board.stored().agent(agent)?.tick else { return Ok(None) };
        let (phase, step) = match self.board.stored().row_of_turn(agent, &tick.instance, RowKind::Writeback)? {
            Some(_) => (Tick::Unspent, SPEND_TICK),
            None => (Tick::Unwritten, ABANDON_TICK),
        };
        Ok(Some(OpenTurn {
            agent_id: agent.to_owned(),
            running: false,
            waiting: false,
            phase: phase.to_string(),
            started_at: None,
            work: self.todo_text(tick.todos.last().map(|todo| &todo.id))?,
            command: Some(step.fill(&self.board.about().with_agent(agent).tick(&tick.instance))),
        }))
    }

    fn stall(&self, agent: &AgentId, state: &AgentState) -> Stall {
        Stall {
            agent_id: agent.to_owned(),
            idle_turns: state.idle_turns,
            cause: state.idle_cause.as_deref().map(|cause| self.short(cause)),
            command: StopReason::NoProgress.carry_on().fill(&self.board.about().with_agent(agent).run(&[], "")),
        }
    }

    /// A turn that failed or stopped leaves no run, and a cooperative one no journal, so both are read.
    fn recent(&self) -> Result<Vec<News>> {
        let (tx, wanted) = (&self.board.stored(), self.detail.questions);
        let mut events = Vec::new();
        for journal in tx.journals_before(i64::MAX, wanted as i64 + 1)? {
            let Some(outcome) = journal.outcome.filter(|_| journal.status != JournalStatus::InProgress) else {
                continue;
            };
            let written = tx.row_of_turn(&journal.plan.agent, &journal.plan.instance, RowKind::Writeback)?;
            let told = journal.failure.as_ref().map(|it| it.reason.clone()).or(written.and_then(|row| row.summary));
            events.push(News {
                at: journal.updated_at,
                what: outcome.to_string(),
                failed: journal.failure.is_some(),
                text: told.map(|text| self.short(&text)).or(self.todo_text(journal.todo_id())?),
                agent_id: Some(journal.plan.agent),
            });
        }
        let is_news = |row: &LedgerRow| row.turn_key.is_none() && row.kind != RowKind::Spend;
        for row in tx.ledger(0, (wanted * RUNS_PER_EVENT) as i64)?.into_iter().filter(is_news) {
            events.push(News {
                at: row.time(),
                what: self.short(&row.classification),
                failed: false,
                text: row.summary.map(|text| self.short(&text)).or(self.todo_text(row.todo_id.as_ref())?),
                agent_id: row.agent_id,
            });
        }
        // The owner should know of an answer that an agent gave in their name.
        for id in &self.board.state.relayed {
            let gate = todos::get(self.board, id)?;
            events.extend(gate.completion.as_ref().map(|end| News {
                at: end.at,
                agent_id: gate.relayed_by().map(AgentId::from),
                what: format!("relayed_{}", end.outcome.map_or("redirect", GateOutcome::as_str)),
                failed: false,
                text: Some(self.short(&gate.title)),
            }));
        }
        events.sort_by_key(|event| std::cmp::Reverse(event.at));
        events.truncate(wanted);
        Ok(events)
    }
}

impl TodoCounts {
    pub fn total(&self) -> i64 {
        self.open + self.blocked + self.deferred + self.done
    }
}
