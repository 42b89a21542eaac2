//! `quota should-run`: the decision, in few enough bytes to land in an agent's context at every turn.

use jiff::Timestamp;
use loopx_generated::support::Explanation;
use loopx_generated::{
    Boundary, DECISION_MAX_BYTES, ENVELOPE_MAX_BYTES, EffectiveAction, Mode, PLAIN_PROFILE, PauseCause, QuotaState,
    RECOMMENDATION_MAX_BYTES, RequiredRead, RuntimeProfile, SchedulerAction, SelectedTodo, TASKS_WITHOUT_EDITS,
    TurnEnvelope, UNCHANGED_POLL_LIMIT, UserChannel, Waking, cli,
};
use serde::Serialize;
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use super::ticks::tick_workspace;
use crate::model::{AgentId, Code, Finding, GoalId, InstanceId, Result, json_size};
use crate::ports::{Context, Project};
use crate::rules::{Access, AppAutomation, Asking, Board, Decision, Detail, Proposal, Seeker};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct ShouldRun {
    #[serde(flatten)]
    pub view: ShouldRunView,
    pub error: Option<String>,
    health: Option<Vec<Finding>>,
    heartbeat_receipt: Option<TickReceipt>,
    pub explain: Option<Explained>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum ShouldRunView {
    Decided(Box<DecisionShown>),
    Envelope(Box<TurnEnvelope>),
    Undecided { should_run: bool, reason: String },
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct DecisionShown {
    goal_id: GoalId,
    agent_id: Option<AgentId>,
    pub should_run: bool,
    pub state: QuotaState,
    effective_action: EffectiveAction,
    pub reason: String,
    requires_user_action: bool,
    action_required: bool,
    recommended_action: String,
    #[serialize_always]
    selected_todo: Option<SelectedTodo>,
    pub quota: QuotaView,
    /// For an agent that is to act.
    pub goal_boundary: Option<Boundary>,
    pub required_reads: Option<Vec<RequiredRead>>,
    pub interaction_contract: Contract,
    pub scheduler_hint: SchedulerHint,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct QuotaView {
    pub state: QuotaState,
    compute: f64,
    pub window_hours: f64,
    pub allowed_slots: i64,
    pub spent_slots: i64,
    pause_cause: Option<PauseCause>,
}

#[derive(Serialize)]
pub struct Contract {
    pub mode: Mode,
    pub user_channel: UserChannel,
    pub agent_channel: AgentChannel,
    pub cli_channel: CliChannel,
}

#[derive(Serialize)]
pub struct AgentChannel {
    must_attempt: bool,
    delivery_allowed: bool,
    quiet_noop_allowed: bool,
    pub primary_action: String,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct CliChannel {
    spend_after_validation: bool,
    pub next_cli_actions: Vec<String>,
    pub runtime_capability_reentry: Option<Reentry>,
}

#[derive(Serialize)]
pub struct Reentry {
    schema_version: &'static str,
    pub candidates: Vec<ReentryCandidate>,
}

#[derive(Serialize)]
pub struct ReentryCandidate {
    pub capability: String,
    pub command: String,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct SchedulerHint {
    pub action: SchedulerAction,
    pub wake_at: Option<Timestamp>,
    pub app_automation: Option<AppAutomation>,
    unchanged_poll: Option<UnchangedPoll>,
}

#[derive(Serialize)]
struct UnchangedPoll {
    limit: i64,
    final_check_before_block: bool,
}

#[derive(Serialize)]
struct TickReceipt {
    turn_instance_id: InstanceId,
}

pub fn should_run(context: &Context, args: cli::QuotaShouldRun) -> Result<ShouldRun> {
    let access = if args.in_turn.turn_instance_id.is_some() { Access::Write } else { Access::Read };
    let decide = |project: Project| {
        let goal = args.who.of_goal.goal_id.as_deref();
        if access == Access::Read
            && let Some(reply) = project.read(goal, |board| answer(board, &args, None))?
        {
            return Ok(reply);
        }
        let workspace = tick_workspace(&project, &args.who, access == Access::Write)?;
        let reply = project.transact(goal, access, |board| answer(board, &args, Some(workspace.as_deref())))?;
        Ok(reply.expect("the workspace was looked at"))
    };
    // A caller that reads only `should_run` must find it false.
    Project::find(context).and_then(decide).or_else(|error| match error.code {
        Code::Usage => Err(error),
        _ => Ok(ShouldRun { error: Some(error.to_string()), ..undecided(error.message) }),
    })
}

fn undecided(reason: String) -> ShouldRun {
    let view = ShouldRunView::Undecided { should_run: false, reason };
    ShouldRun { view, error: None, health: None, heartbeat_receipt: None, explain: None }
}

/// None if the workspace must be `looked` at first, which no transaction waits for.
fn answer(board: &Board, args: &cli::QuotaShouldRun, looked: Option<Option<&str>>) -> Result<Option<ShouldRun>> {
    let agent = match board.agent(args.who.agent_id.as_deref()) {
        Err(why) if args.who.agent_id.is_none() => return Ok(Some(undecided(why.to_string()))),
        agent => agent?,
    };
    let seeker = Seeker { agent: Some(&agent), capabilities: &args.in_turn.capabilities.available_capability };
    let instance = args.in_turn.turn_instance_id.clone().map(InstanceId::from);
    let (todo, instance) = (args.in_turn.todo_id.as_deref(), instance.as_ref());
    let decision =
        Decision::take(board, Asking { seeker, todo, instance, workspace: looked.flatten(), in_loop: false })?;
    if looked.is_none() && TASKS_WITHOUT_EDITS.contains(&decision.task()) && !board.goal.checks().is_empty() {
        return Ok(None);
    }
    let begun = decision.begin_tick()?;
    let unhealthy = decision.facts.is_fault().value;
    let profile = args.profile.codex_app.then_some(RuntimeProfile::CodexAppHeartbeat).or(args.profile.runtime_profile);
    let max_bytes = DECISION_MAX_BYTES + json_size(&(board.goal.boundary(), decision.required_reads())) as i64;
    let reply = Detail::fit(if args.turn_envelope { ENVELOPE_MAX_BYTES } else { max_bytes }, |detail| {
        Ok(ShouldRun {
            view: match args.turn_envelope {
                true => {
                    ShouldRunView::Envelope(Box::new(decision.envelope(detail, decision.next_commands(), profile)?))
                }
                false => ShouldRunView::Decided(Box::new(decided(&decision, &agent, profile, &args.profile, detail)?)),
            },
            error: unhealthy.then(|| decision.reason()),
            health: unhealthy.then(|| decision.health.clone()),
            heartbeat_receipt: instance.filter(|_| begun).map(|id| TickReceipt { turn_instance_id: id.to_owned() }),
            explain: None,
        })
    })?;
    let explain = args.explain.then(|| Explained::new(decision.facts.facts(), decision.facts.explain()));
    Ok(Some(ShouldRun { explain, ..reply }))
}

fn decided(
    decision: &Decision,
    agent: &AgentId,
    profile: Option<RuntimeProfile>,
    flags: &cli::Profile,
    detail: Detail,
) -> Result<DecisionShown> {
    let (facts, mode) = (decision.facts, decision.mode());
    let user_channel = decision.user_channel(detail)?;
    let waking =
        Waking { mode, profile: profile.unwrap_or(PLAIN_PROFILE), has_cadence: !mode.wake().cadence().is_empty() };
    let proposes = waking.proposes_rule().value;
    let proposal =
        proposes.then(|| Proposal::of(decision, agent, flags.app_automation_current_rrule.as_deref())).transpose()?;
    let own_words = user_channel.actions.first().filter(|_| !mode.must_attempt()).cloned();
    Ok(DecisionShown {
        goal_id: decision.board.goal.id.clone(),
        agent_id: Some(agent.to_owned()),
        should_run: mode.must_attempt(),
        state: facts.quota_state().value,
        effective_action: facts.effective_action().value,
        reason: decision.reason(),
        requires_user_action: user_channel.action_required,
        action_required: user_channel.action_required,
        recommended_action: own_words
            .unwrap_or_else(|| decision.primary_action(detail.text_bytes.min(RECOMMENDATION_MAX_BYTES as usize))),
        selected_todo: decision.selected_todo(detail.text_bytes),
        quota: QuotaView::of(decision),
        goal_boundary: mode.must_attempt().then(|| decision.board.goal.boundary()),
        required_reads: mode.must_attempt().then(|| decision.required_reads()),
        interaction_contract: Contract {
            mode,
            user_channel,
            agent_channel: AgentChannel {
                must_attempt: mode.must_attempt(),
                delivery_allowed: mode.delivery_allowed(),
                quiet_noop_allowed: mode.quiet_noop_allowed(),
                primary_action: decision.primary_action(detail.text_bytes),
            },
            cli_channel: CliChannel {
                spend_after_validation: facts.spend_after_validation().value,
                next_cli_actions: decision.next_commands(),
                runtime_capability_reentry: reentry(decision, profile, detail),
            },
        },
        scheduler_hint: SchedulerHint {
            action: mode.wake(),
            wake_at: if waking.names_wake().value { decision.wake_at()? } else { None },
            app_automation: proposal.map(|proposal| proposal.hint(decision, agent)),
            unchanged_poll: waking
                .limits_polls()
                .value
                .then_some(UnchangedPoll { limit: UNCHANGED_POLL_LIMIT, final_check_before_block: true }),
        },
    })
}

fn reentry(decision: &Decision, profile: Option<RuntimeProfile>, detail: Detail) -> Option<Reentry> {
    let candidate = |(capability, command)| ReentryCandidate { capability, command };
    let candidates: Vec<_> = decision.reentries(profile, detail).into_iter().map(candidate).collect();
    (decision.mode().must_attempt() && !candidates.is_empty())
        .then_some(Reentry { schema_version: "runtime_capability_reentry_v0", candidates })
}

impl QuotaView {
    pub fn of(decision: &Decision) -> QuotaView {
        let (settings, quota) = (&decision.board.goal.quota, decision.facts.quota);
        QuotaView {
            state: decision.facts.quota_state().value,
            compute: settings.compute(),
            window_hours: settings.window_hours(),
            allowed_slots: quota.allowed_slots,
            spent_slots: quota.spent_slots,
            pause_cause: quota.pause_cause().ok().map(|cause| cause.value),
        }
    }
}

#[derive(Serialize)]
pub struct Explained {
    pub facts: Map<String, Value>,
    pub decisions: Vec<Explanation>,
}

impl Explained {
    pub fn new(facts: Vec<(&'static str, String)>, decisions: Vec<Explanation>) -> Explained {
        let typed = |text: String| text.parse().unwrap_or(Value::String(text));
        Explained { facts: facts.into_iter().map(|(name, value)| (name.to_owned(), typed(value))).collect(), decisions }
    }
}
