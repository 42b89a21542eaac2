//! Gathers the facts of a goal for the spec to decide on, and projects what it decides.

pub mod cadence;
pub mod envelope;
mod questions;
pub mod tick;

use std::collections::BTreeSet;

use jiff::Timestamp;
use loopx_generated::{
    ASK_WITH_CAPABILITY, AboutGrant, ExecutionMode, Gate, Goal, GoalReadings, Host, LEAST_TEXT_BYTES, Launch,
    MAY_NAME_TODO, Metering, Mode, QUESTIONS_SHOWN, ROOMY_TEXT_BYTES, RuntimeProfile, Selected, SelectedTodo,
    SessionScope, Standing, Subject, Task, WaitingOn,
};

use super::{Board, Frontier, GoalReader, Seeker, ending, frontier, standing, window};
use crate::model::{About, Consumption, Finding, InstanceId, Result, Todo, clip, given, json_size, one_line};

/// Who asks, and about what.
#[derive(Clone, Copy, Default)]
pub struct Asking<'a> {
    pub seeker: Seeker<'a>,
    /// A todo to take in place of the next one.
    pub todo: Option<&'a str>,
    /// The id of a cooperative tick.
    pub instance: Option<&'a InstanceId>,
    /// The workspace's fingerprint, if a tick's writeback will be compared with it.
    pub workspace: Option<&'a str>,
    pub in_loop: bool,
}

pub struct Decision<'a> {
    pub board: &'a Board<'a>,
    pub asking: Asking<'a>,
    pub facts: Goal,
    pub frontier: Frontier,
    pub health: Vec<Finding>,
    /// The tick that must be settled first.
    previous_turn: Option<InstanceId>,
    readings_change_at: Option<Timestamp>,
}

impl<'a> Decision<'a> {
    pub fn take(board: &'a Board<'a>, asking: Asking<'a>) -> Result<Decision<'a>> {
        let Asking { seeker, in_loop, .. } = asking;
        let agent = seeker.id();
        let (tick, previous_turn) = tick::position(board, agent.as_ref(), asking.instance)?;
        let mut frontier = frontier::of(board, seeker)?;
        if let Some(typed) = asking.todo.filter(|_| MAY_NAME_TODO.contains(&tick)) {
            frontier.selected = Some(frontier::choose(board, typed, seeker)?);
        }
        let health = board.health();
        let mine = |standing| board.state.queued(standing, |claimant| seeker.concerns(claimant)) > 0;
        let anyones = |standing| board.state.queued(standing, |_| true) > 0;
        let theirs = |standing: &Standing| board.state.queued(*standing, |claimant| !seeker.concerns(claimant)) > 0;
        let selected = frontier.selected.as_ref();
        let reader = GoalReader::new(board);
        let facts = Goal {
            goal_readings: GoalReadings::read(&reader, selected.unwrap_or(&Todo::default()), board.goal.settings())?,
            quota: window::quota(board, agent.as_ref())?,
            ending: ending::facts(board),
            healthy: health.is_empty(),
            gate: match (mine(Standing::Stopping), mine(Standing::Asking)) {
                (true, _) => Gate::Total,
                (false, true) => Gate::Scoped,
                (false, false) => Gate::None,
            },
            held_back: mine(Standing::Holding),
            waiting_on: board.goal.waiting_on.unwrap_or(WaitingOn::Nothing),
            focus_requested: board.state.focus_requested,

            surface_streak_threshold: board.goal.surface_streak_threshold(),
            selected: selected
                .map_or(Selected::Nothing, |todo| todo.monitor.as_ref().map_or(Selected::Task, |_| Selected::Monitor)),
            turns_on_todo: selected.map_or(0, |todo| board.state.progress_turns(todo)),
            lacks_capability: !frontier.missing_capabilities.is_empty(),
            lacks_gate: frontier.without_gate.is_some(),
            lacks_grant: frontier.without_grant.is_some(),
            grant_outranks: frontier
                .without_grant
                .as_ref()
                .zip(selected)
                .is_some_and(|(it, rival)| seeker.prefers(it, rival)),
            has_notice: mine(Standing::Notice),
            others_have_work: Standing::ALL.iter().filter(|standing| standing.advances()).any(theirs)
                || seeker.agent.is_some() && board.running.others(agent.as_ref()).next().is_some(),
            has_timed_todo: anyones(Standing::Timed),
            has_gated_todo: anyones(Standing::Gated),
            has_follower: anyones(Standing::Following),
            has_early_monitor: mine(Standing::Early),
            has_expired_monitor: mine(Standing::Expired),
            has_blocked_todo: anyones(Standing::Blocked),
            tick,
            in_loop,
        };
        facts.check()?;
        Ok(Decision { board, asking, facts, frontier, health, previous_turn, readings_change_at: reader.changes_at() })
    }

    pub fn mode(&self) -> Mode {
        self.facts.mode().value
    }

    pub fn task(&self) -> Task {
        self.facts.task().value
    }

    /// The todo that the agent should act on.
    pub fn subject(&self) -> Option<&Todo> {
        match self.task().subject() {
            Subject::Nothing => None,
            Subject::SelectedTodo => self.frontier.selected.as_ref(),
            Subject::TodoWithoutGate => self.frontier.without_gate.as_ref(),
        }
    }

    pub fn reason(&self) -> String {
        match self.health.first() {
            Some(finding) if !self.facts.quota.on_pause() => finding.message.clone(),
            _ => self.mode().reason().to_owned(),
        }
    }

    /// When time alone may next change the decision.
    pub fn wake_at(&self) -> Result<Option<Timestamp>> {
        match window::slot_frees_at(self.board, &self.facts.quota)? {
            None => Ok(standing::first_wake(self.board)?.into_iter().chain(self.readings_change_at).min()),
            freed => Ok(freed),
        }
    }

    pub fn launch(&self, host: Host, execution_mode: ExecutionMode, session_scope: SessionScope) -> Launch {
        let (caps, used) = (self.board.goal.settings(), self.board.state.usage);
        let left = |cap: Option<i64>, used: i64| cap.map_or(i64::MAX, |cap| cap.saturating_sub(used));
        Launch {
            goal: self.facts,
            metering: Metering { host, has_cost_cap: caps.max_cost_usd.is_some() },
            execution_mode,
            session_scope,
            tokens_unmeasured: used.unmeasured.tokens && caps.max_tokens.is_some(),
            cost_unmeasured: used.unmeasured.cost && caps.max_cost_usd.is_some(),
            attempts_left: left(caps.max_attempts, used.attempts),
            tokens_left: left(caps.max_tokens, used.charged.tokens),
            microdollars_left: left(caps.max_cost_usd.map(Consumption::microdollars), used.charged.microdollars),
        }
    }

    pub fn about(&self) -> About {
        self.asking.seeker.id().iter().fold(self.board.about(), About::with_agent)
    }

    pub fn why_not_admitted(&self, launch: &Launch) -> Option<String> {
        let (refusal, host) = (launch.admission().err()?, [launch.metering.host]);
        Some(refusal.why.fill(&given!(AboutLaunch { about_agent: self.about().agent(), host, reason: self.reason() })))
    }

    pub fn primary_action(&self, text_bytes: usize) -> String {
        let todo = self.subject();
        self.task().primary_action().fill(&given!(AboutTask {
            about_agent: self.about().agent(),
            todo_id: todo.map_or("", |todo| &todo.id),
            text: todo.map(|todo| clip(&todo.text(), text_bytes).into_owned()).unwrap_or_default(),
            scope: todo.and_then(Todo::missing_scope).map(|scope| scope.to_string()).unwrap_or_default(),
            reason: self.reason(),
        }))
    }

    pub fn next_commands(&self) -> Vec<String> {
        let about = given!(AboutStep {
            about_agent: self.about().in_json().agent(),
            about_grant: self.subject().map(lacking_grant).unwrap_or_default(),
            todo: self.subject().map(|todo| &todo.id),
            turn: [self.asking.instance.unwrap_or(&self.lent_id())],
            previous_turn: &self.previous_turn,
            capabilities: self.asking.seeker.capabilities,
        });
        self.task().next().iter().map(|step| step.command().fill(&about)).collect()
    }

    /// Each capability that work lacks, with the command that asks again once it is seen to work.
    pub fn reentries(&self, profile: Option<RuntimeProfile>, detail: Detail) -> Vec<(String, String)> {
        let missing: BTreeSet<_> = self.frontier.missing_capabilities.iter().flatten().collect();
        let (turn, capabilities) = (self.asking.instance, self.asking.seeker.capabilities);
        let reentry = |name: &String| {
            let about_agent = self.about().in_json().agent();
            let about = given!(AboutCapability { about_agent, profile, turn, capabilities, capability: [name] });
            (name.clone(), ASK_WITH_CAPABILITY.fill(&about))
        };
        missing.into_iter().take(detail.questions).map(reentry).collect()
    }

    pub fn selected_todo(&self, text_bytes: usize) -> Option<SelectedTodo> {
        let todo = self.subject()?;
        let (text, monitor) = (todo.text(), todo.monitor.as_ref());
        Some(SelectedTodo {
            todo_id: todo.id.to_string(),
            text: clip(&text, text_bytes).into_owned(),
            text_truncated: (text.len() > text_bytes).then_some(true),
            priority: todo.priority,
            task_class: todo.class,
            action_kind: todo.action_kind.clone(),
            target_key: todo.target_key.clone(),
            capability_binding_ref: todo.capability_binding_ref.clone(),
            observation_handle: monitor.map(|monitor| monitor.handle.clone()),
            material_change_rule: monitor.map(|monitor| monitor.material_change_rule.clone()),
            last_result_hash: monitor.and_then(|monitor| monitor.last_result_hash.clone()),
        })
    }
}

/// What to ask the owner, if the todo lacks a decision.
fn lacking_grant(todo: &Todo) -> AboutGrant {
    let grant = todo.missing_scope();
    let question =
        grant.as_ref().map(|scope| format!("Approve {} for: {}?", scope.key, one_line(&clip(&todo.title, 80))));
    given!(AboutGrant { grant, question })
}

/// How much of users' text a reply shows.
#[derive(Clone, Copy)]
pub struct Detail {
    pub text_bytes: usize,
    pub questions: usize,
}

impl Detail {
    pub const FULL: Detail = Detail { text_bytes: usize::MAX, questions: QUESTIONS_SHOWN as usize };

    /// The most detailed reply that is within `max_bytes` of JSON, or else the least detailed.
    pub fn fit<T: serde::Serialize>(max_bytes: i64, mut build: impl FnMut(Detail) -> Result<T>) -> Result<T> {
        let mut detail = Detail { text_bytes: max_bytes as usize / 4, ..Detail::FULL };
        loop {
            let reply = build(detail)?;
            if json_size(&reply) as i64 <= max_bytes || detail.text_bytes <= LEAST_TEXT_BYTES as usize {
                return Ok(reply);
            }
            if detail.text_bytes <= ROOMY_TEXT_BYTES as usize && detail.questions > 1 {
                detail.questions -= 1;
            } else {
                detail.text_bytes /= 2;
            }
        }
    }
}
