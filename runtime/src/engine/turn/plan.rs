//! Planning a turn. Nothing here writes.

use loopx_generated::{
    DEFAULT_EXECUTION_MODE, HOST_PHASES, HostRequest, HostResult, Launch, RESULT_MAX_BYTES, ResultContract, ResultKind,
    Settings, Subject,
};
use serde_json::json;

use super::{Call, Which};
use crate::model::{Error, InstanceId, Journal, Result, RowKind, TodoId, TurnKey, TurnPlan, refuse, settings};
use crate::rules::decision::envelope::canonical_hash;
use crate::rules::turn::journals;
use crate::rules::{Asking, Board, Decision, Detail, todos};

pub struct Planned<'a> {
    pub decision: Decision<'a>,
    pub launch: Launch,
    pub plan: TurnPlan,
    pub key: TurnKey,
}

impl<'a> Call<'a> {
    /// The goal's settings under this call's own.
    pub fn settings_in(&self, board: &Board) -> Settings {
        let mut settings = board.goal.settings().clone();
        if self.in_loop {
            // A loop keeps the host that it began with, whatever another one stores for the goal meanwhile.
            settings::forget_host(&mut settings);
        }
        settings::overlay(&mut settings, &self.settings);
        settings
    }

    /// The journal that the call names. It is looked up before anything is decided, so a turn keeps its key.
    pub fn journal(&self, board: &Board) -> Result<Option<Journal>> {
        let found = match &self.which {
            Which::New => None,
            Which::Instance(instance) => board.stored().journal_of(self.agent, instance)?,
            Which::Key(key) => Some(journals::find(board, key)?),
        };
        let Some(journal) = found else { return Ok(None) };
        let (instance, host) = (&journal.plan.instance, journal.plan.host);
        if self.settings.host.is_some_and(|named| named != host) {
            refuse!("the turn `{instance}` belongs to the host {host}; for another host use a new --turn-instance-id");
        }
        if let Some(typed) = self.todo
            && Some(&todos::get(board, typed)?.id) != journal.todo_id()
        {
            let todo = journal.todo_id().map_or("no todo", |id| id);
            refuse!("the turn `{instance}` belongs to {todo}; for another todo use a new --turn-instance-id");
        }
        Ok(Some(journal))
    }

    /// Plans a new turn, or another attempt at a journaled one.
    pub fn plan<'b>(&'b self, board: &'b Board<'b>, journal: Option<&'b Journal>) -> Result<Planned<'b>> {
        let again = journal.map(|journal| &journal.plan);
        let chosen =
            journal.filter(|journal| journal.plan.task.subject() == Subject::SelectedTodo).and_then(Journal::todo_id);
        let seeker = self.seeker();
        let decision = Decision::take(
            board,
            Asking {
                seeker,
                todo: chosen.map(TodoId::as_ref).or(self.todo),
                in_loop: self.in_loop,
                ..Asking::default()
            },
        )?;
        let host = again.map_or_else(|| settings::host(&self.settings_in(board)), |plan| Ok(plan.host))?;
        let session = again.map_or(&self.session, |plan| &plan.session).clone();
        let launch = decision.launch(host, self.execution_mode, session.scope);
        launch.check()?;
        let plan = TurnPlan {
            agent: self.agent.to_owned(),
            instance: again.map_or_else(|| self.new_instance(board), |plan| Ok(plan.instance.clone()))?,
            todo: decision.subject().map(|todo| todo.reference()),
            task: decision.task(),
            route: launch.route().value,
            host,
            session,
            in_loop: self.in_loop,
        };
        let key = journal.map_or_else(|| self.key_of(board, &plan), |journal| journal.key.clone());
        Ok(Planned { decision, launch, plan, key })
    }

    fn new_instance(&self, board: &Board) -> Result<InstanceId> {
        let used = |instance: &InstanceId| -> Result<bool> {
            let ended_as = |kind| Ok::<_, Error>(board.stored().row_of_turn(self.agent, instance, kind)?.is_some());
            Ok(ended_as(RowKind::Writeback)?
                || ended_as(RowKind::Abandon)?
                || board.stored().journal_of(self.agent, instance)?.is_some())
        };
        if let Which::Instance(instance) = &self.which {
            if used(instance)? {
                refuse!("`{instance}` already names a tick of this agent; use a new --turn-instance-id");
            }
            return Ok(instance.to_owned());
        }
        let mut number = board.stored().agent(self.agent)?.turns + 1;
        while used(&format!("auto-{number}").into())? {
            number += 1;
        }
        Ok(format!("auto-{number}").into())
    }

    fn key_of(&self, board: &Board, plan: &TurnPlan) -> TurnKey {
        canonical_hash(json!({
            "goal_id": board.goal.id,
            "agent_id": plan.agent,
            "turn_instance_id": plan.instance,
            "todo_id": plan.todo.as_ref().map(|todo| &todo.id),
            "route": plan.route,
            "host": plan.host,
            // A turn runs in no other mode, whichever its plan shows.
            "execution_mode": DEFAULT_EXECUTION_MODE,
            "session": plan.session, }))
        .into()
    }
}

impl Planned<'_> {
    pub fn request(&self) -> Result<HostRequest> {
        let answers = self.decision.subject().map(|todo| todo.answers.clone()).unwrap_or_default();
        let agent = self.decision.board.stored().agent(&self.plan.agent)?;
        let mut feedback = [agent.answers, agent.feedback].concat();
        feedback.retain(|told| !answers.contains(told));
        let turn_envelope = self.decision.envelope(Detail::FULL, Vec::new(), None)?;
        if turn_envelope.action_signature.as_ref().is_none_or(|signature| !signature.matches) {
            refuse!("the envelope does not say what was decided, so no host starts; see TurnEnvelope in the spec");
        }
        Ok(HostRequest {
            schema_version: HostRequest::SCHEMA_VERSION.to_owned(),
            turn_key: self.key.to_string(),
            route: self.plan.route,
            turn_envelope,
            session: self.plan.session.clone(),
            result_contract: ResultContract {
                schema_version: HostResult::SCHEMA_VERSION.to_owned(),
                completed_phases: HOST_PHASES.iter().map(|&phase| phase.to_owned()).collect(),
                result_kinds: ResultKind::ALL.iter().copied().filter(|kind| kind.class().from_host()).collect(),
                max_bytes: RESULT_MAX_BYTES,
            },
            feedback: [answers, feedback].concat(),
        })
    }
}
