//! `quota should-run`: the decision, in few enough bytes to land in an agent's context at every turn.

use std::fmt::Write;

use jiff::Timestamp;
use loopx_generated::cli::{Globals, Profile, QuotaShouldRun};
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::writeback::tick_workspace;
use crate::board::{Access, Board, Seeker};
use crate::decision::cadence::{AppAutomation, Proposal};
use crate::decision::{Asking, Decision, Detail, Explained, describe_boundary, describe_questions};
use crate::output::{Reply, json_size, outline, to_value};
use crate::project::Project;
use crate::project::health::Finding;
use crate::text::{one_line, shell_line};
use crate::{Error, Result};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct ShouldRun {
    #[serde(flatten)]
    view: View,
    error: Option<String>,
    health: Option<Vec<Finding>>,
    heartbeat_receipt: Option<TickReceipt>,
    explain: Option<Explained>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum View {
    Decided(Box<Decided>),
    Envelope(Box<TurnEnvelope>),
    Undecided { should_run: bool, reason: String },
}

#[skip_serializing_none]
#[derive(Serialize)]
struct Decided {
    goal_id: String,
    agent_id: Option<String>,
    should_run: bool,
    state: QuotaState,
    effective_action: EffectiveAction,
    reason: String,
    requires_user_action: bool,
    action_required: bool,
    recommended_action: String,
    #[serialize_always]
    selected_todo: Option<SelectedTodo>,
    quota: QuotaView,
    /// For an agent that is to act.
    goal_boundary: Option<Boundary>,
    required_reads: Option<Vec<RequiredRead>>,
    interaction_contract: Contract,
    scheduler_hint: SchedulerHint,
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
struct Contract {
    mode: Mode,
    user_channel: UserChannel,
    agent_channel: AgentChannel,
    cli_channel: CliChannel,
}

#[derive(Serialize)]
struct AgentChannel {
    must_attempt: bool,
    delivery_allowed: bool,
    quiet_noop_allowed: bool,
    primary_action: String,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct CliChannel {
    spend_after_validation: bool,
    next_cli_actions: Vec<String>,
    runtime_capability_reentry: Option<Reentry>,
}

#[derive(Serialize)]
struct Reentry {
    schema_version: &'static str,
    candidates: Vec<ReentryCandidate>,
}

#[derive(Serialize)]
struct ReentryCandidate {
    capability: String,
    command: String,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct SchedulerHint {
    action: SchedulerAction,
    wake_at: Option<Timestamp>,
    app_automation: Option<AppAutomation>,
    unchanged_poll: Option<UnchangedPoll>,
}

#[derive(Serialize)]
struct UnchangedPoll {
    limit: i64,
    final_check_before_block: bool,
}

#[derive(Serialize)]
struct TickReceipt {
    turn_instance_id: String,
}

pub fn should_run(globals: &Globals, args: QuotaShouldRun) -> Result<ShouldRun> {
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
    match Project::open(globals).and_then(decide) {
        Err(usage @ Error::Usage(_)) => Err(usage),
        // A caller that reads only `should_run` must find it false.
        Err(error) => Ok(ShouldRun { error: Some(error.to_string()), ..undecided(error.to_string()) }),
        decided => decided,
    }
}

fn undecided(reason: String) -> ShouldRun {
    ShouldRun {
        view: View::Undecided { should_run: false, reason },
        error: None,
        health: None,
        heartbeat_receipt: None,
        explain: None,
    }
}

/// None if the workspace must be `looked` at first, which no transaction waits for.
fn answer(board: &Board, args: &QuotaShouldRun, looked: Option<Option<&str>>) -> Result<Option<ShouldRun>> {
    let agent = match board.agent(args.who.agent_id.as_deref()) {
        Err(why) if args.who.agent_id.is_none() => return Ok(Some(undecided(why.to_string()))),
        agent => agent?,
    };
    let seeker = Seeker { agent: Some(&agent), capabilities: &args.in_turn.capabilities.available_capability };
    let (todo, instance) = (args.in_turn.todo_id.as_deref(), args.in_turn.turn_instance_id.as_deref());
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
                true => View::Envelope(Box::new(decision.envelope(detail, decision.next_commands(), profile)?)),
                false => View::Decided(Box::new(decided(&decision, &agent, profile, &args.profile, detail)?)),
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
    agent: &str,
    profile: Option<RuntimeProfile>,
    flags: &Profile,
    detail: Detail,
) -> Result<Decided> {
    let (facts, mode) = (decision.facts, decision.mode());
    let user_channel = decision.user_channel(detail)?;
    let waking =
        Waking { mode, profile: profile.unwrap_or(PLAIN_PROFILE), has_cadence: !mode.wake().cadence().is_empty() };
    let proposes = waking.proposes_rule().value;
    let proposal =
        proposes.then(|| Proposal::of(decision, agent, flags.app_automation_current_rrule.as_deref())).transpose()?;
    let own_words = user_channel.actions.first().filter(|_| !mode.must_attempt()).cloned();
    Ok(Decided {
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

impl Reply for ShouldRun {
    fn ok(&self) -> bool {
        self.error.is_none()
    }

    fn markdown(&self) -> String {
        let text = match &self.view {
            View::Decided(decided) => decided.markdown(),
            View::Envelope(envelope) => outline(&to_value(envelope)),
            View::Undecided { reason, .. } => format!("Do not run: {reason}\n"),
        };
        text + &self.explain.as_ref().map(Explained::markdown).unwrap_or_default()
    }
}

impl Decided {
    fn markdown(&self) -> String {
        let Contract { mode, user_channel, agent_channel, cli_channel } = &self.interaction_contract;
        let (verdict, hint) = (if self.should_run { "Run" } else { "Do not run" }, &self.scheduler_hint);
        let mut text = format!("{verdict}: {} ({}, {mode})\n\n", self.reason, self.state);
        let _ = writeln!(text, "- Do: {}", one_line(&agent_channel.primary_action));
        text.extend(self.goal_boundary.as_ref().map(describe_boundary));
        let reads =
            self.required_reads.as_ref().map(|reads| reads.iter().map(|it| one_line(&it.path)).collect::<Vec<_>>());
        text.extend(reads.map(|paths| format!("- {}: {}\n", PromptSection::Reads.heading(), paths.join(", "))));
        let _ = writeln!(text, "- Slots: {} of {} spent", self.quota.spent_slots, self.quota.allowed_slots);
        let _ = writeln!(
            text,
            "- Wake: {}{}",
            hint.action,
            hint.wake_at.map(|at| format!(", by {at:.0}")).unwrap_or_default()
        );
        text += &describe_questions(&user_channel.questions, user_channel.omitted);
        let reentries = cli_channel.runtime_capability_reentry.iter().flat_map(|reentry| &reentry.candidates);
        let mut commands: Vec<_> =
            cli_channel.next_cli_actions.iter().map(|command| format!("- `{command}`\n")).collect();
        commands.extend(reentries.map(|it| format!("- if {} works: `{}`\n", it.capability, it.command)));
        if let Some(heartbeat) = &hint.app_automation {
            let rule = heartbeat.recommended_rrule.as_deref().unwrap_or_default();
            commands.extend(heartbeat.host_action.map(|action| format!("- {action} {rule}\n")));
            for (when, hint) in [("once it holds", &heartbeat.ack_hint), ("if that fails", &heartbeat.failure_hint)] {
                commands.extend(hint.iter().map(|hint| format!("- {when}: `loopx {}`\n", shell_line(&hint.cli_args))));
            }
        }
        if !commands.is_empty() {
            text += &format!("\nThen:\n{}", commands.concat());
        }
        text
    }
}
