//! `refresh-state`: an agent's own writeback, once the owner's check has passed.

use loopx_generated::{Continuation, Entry, TickDelivery, WaitingOn, cli};

use super::accounting::Recorded;
use super::ticks::tick_workspace;
use crate::engine::closeout;
use crate::model::{AgentId, InstanceId, LedgerRow, OpenTick, Result, TodoId, refuse};
use crate::ports::{Context, HeadCommit, Project, check};
use crate::rules::decision::tick::lent_workspace;
use crate::rules::{Board, ending, judges, ledger, todos};

/// What a call asks to write, in the tick that it names.
struct Request {
    agent: AgentId,
    tick: Option<OpenTick>,
    row: LedgerRow,
}

pub fn refresh_state(context: &Context, args: cli::RefreshState) -> Result<Recorded> {
    if args.agent_vision_json.as_ref().is_some_and(|json| serde_json::from_str::<serde_json::Value>(json).is_err()) {
        refuse!("--agent-vision-json is not JSON; for plain words use --vision-summary");
    }
    let project = Project::find(context)?;
    project.forbid_writes_in_turn()?;
    let (goal, checks, mut facts, known) = project.read(args.who.of_goal.goal_id.as_deref(), |board| {
        let request = Request::of(board, &args)?;
        let (facts, judged) = request.facts(board, &args)?;
        if (TickDelivery { edited: true, ..facts }).checks_tick().value {
            judges::sound_settings(board)?;
        }
        let began = request.tick.and_then(|tick| tick.workspace);
        let lent = request.row.turn_instance_id.as_deref().and_then(lent_workspace);
        Ok((board.goal.clone(), board.goal.check_commands(), facts, judged.or(began).or(lent)))
    })?;
    let head = HeadCommit::ask(context, project.workspace(&goal));
    if !facts.checks_tick().value {
        facts.edited = known.is_none() || tick_workspace(&project, &args.who, true)? != known;
    }
    let passed = if facts.checks_tick().value { checks } else { Vec::new() };
    let timeout = goal.settings().check_timeout_seconds();
    if let Some(verdict) = check::first_failure(&project.surroundings(&goal, "check"), &passed, timeout)? {
        refuse!("nothing was written back, since the owner's check must pass first: {}", verdict.feedback());
    }
    let commit = head.commit();
    let (declared, recorded) = project.write(Some(&goal.id), |board| {
        let Request { agent, tick, row } = Request::of(board, &args)?;
        let decided = tick.map(|tick| tick.todos).unwrap_or_default();
        let (entry, row) =
            ledger::write_back(board, &agent, LedgerRow { commit, ..row }, &decided, args.autonomous_replan_recorded)?;
        if args.no_follow_up && entry == Entry::Append {
            ending::declare(board, Some(Continuation::NoFollowup));
        }
        Ok((args.no_follow_up, Recorded::of(board, (entry, Some(row)), true)?))
    })?;
    // A replay declares nothing, but still audits an end that the first call declared and did not live to audit.
    let audit_failed = if declared { closeout::if_declared(&project, &goal.id, &passed)? } else { None };
    Ok(Recorded { audit_failed, ..recorded })
}

impl Request {
    fn of(board: &Board, args: &cli::RefreshState) -> Result<Request> {
        let instance = args.in_turn.turn_instance_id.clone().map(InstanceId::from);
        let (agent, instance) = (board.agent(args.who.agent_id.as_deref())?, instance.as_ref());
        if instance.map(|instance| board.stored().journal_of(&agent, instance)).transpose()?.flatten().is_some() {
            refuse!("this id names a governed turn, which only `turn run-once` writes back; use a new id");
        }
        let tick = board.stored().agent(&agent)?.tick.filter(|tick| Some(&tick.instance) == instance);
        let decided = tick.as_ref().and_then(|tick| tick.todos.last());
        let row = LedgerRow {
            classification: args.classification.clone(),
            todo_id: args.in_turn.todo_id.clone().map(TodoId::from).or(decided.map(|todo| todo.id.clone())),
            turn_instance_id: instance.cloned(),
            summary: args.summary.clone(),
            next_action: args.next_action.clone(),
            delivery_batch_scale: args.delivery_batch_scale,
            delivery_outcome: args.delivery_outcome,
            vision: args.vision_summary.clone().or(args.agent_vision_json.clone()),
            ..LedgerRow::default()
        };
        Ok(Request { agent, tick, row })
    }

    /// With the fingerprint of the workspace in which its todo was just judged.
    fn facts(&self, board: &Board, args: &cli::RefreshState) -> Result<(TickDelivery, Option<String>)> {
        let todo = self.row.todo_id.as_deref().map(|id| todos::get(board, id)).transpose()?;
        let decided = self.tick.as_ref().map_or(&[][..], |tick| &tick.todos);
        let end = todo.as_ref().and_then(|todo| todo.completion.as_ref());
        let end = end.filter(|end| !end.superseded && Some(end.at) >= board.state.last_run_at);
        let facts = TickDelivery {
            writeback: ledger::writeback_facts(board, &self.agent, &self.row, todo.as_ref(), decided)?,
            says_plan: self.row.vision.is_some() || args.autonomous_replan_recorded,
            observes: todo
                .as_ref()
                .map_or(board.goal.waiting_on == Some(WaitingOn::ExternalEvidence), |it| it.monitor.is_some()),
            just_finished: end.is_some(),
            edited: false,
        };
        Ok((facts, end.and_then(|end| end.workspace.clone())))
    }
}
