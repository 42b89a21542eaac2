//! One governed turn: admit or reopen it, then walk the spec's settlement machine.

mod admission;
mod effects;
mod hosting;
mod outage;
pub mod plan;
mod recorder;
mod validation;
mod walk;
mod watching;

use std::path::PathBuf;
use std::time::Duration;

use loopx_generated::settlement::State;
use loopx_generated::{
    ContextPolicy, DEFAULT_EXECUTION_MODE, DEFAULT_ITERATION_CONTEXT, DEFAULT_SESSION_SCOPE, ExecutionMode,
    NO_VERDICT_RECOVERY, RecoveryKind, Route, SessionPlan, Settings,
};
use serde::Serialize;

use self::admission::{Opened, Ready};
use self::effects::Performer;
use self::recorder::Recorder;
use self::walk::Walked;
use crate::model::{AgentId, Code, Excused, GoalEntry, GoalId, InstanceId, Journal, Result, TurnKey, digest, settings};
use crate::ports::{Lane, Project, Surroundings, Watch, files};
use crate::rules::turn::recovery;
use crate::rules::{Board, Seeker, window};

/// One call's wishes for a turn.
#[derive(Clone)]
pub struct Call<'a> {
    pub project: &'a Project,
    pub goal: &'a GoalId,
    pub agent: &'a AgentId,
    pub which: Which,
    pub todo: Option<&'a str>,
    pub capabilities: &'a [String],
    /// Settings for this call alone, over the goal's.
    pub settings: Settings,
    pub execution_mode: ExecutionMode,
    pub session: SessionPlan,
    /// Where programs run, if not in the checkout around the current folder.
    pub folder: Option<PathBuf>,
    pub validator: Option<Validator>,
    pub failure_kind: RecoveryKind,
    pub retry: bool,
    pub in_loop: bool,
    /// How often unasked retries may start the host in this call.
    pub spare_host_starts: i64,
}

#[derive(Clone)]
pub enum Which {
    New,
    Instance(InstanceId),
    Key(TurnKey),
}

/// What stays as it is while a call walks its turn.
pub struct Terms<'a> {
    pub call: &'a Call<'a>,
    pub goal: GoalEntry,
    pub settings: Settings,
    pub surroundings: Surroundings,
    pub watch: Watch<'a>,
}

/// What this call did, as against the turn over its life.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct EffectsDone {
    pub host_invoked: bool,
    pub state_written: bool,
    pub quota_spent: bool,
    pub scheduler_acknowledged: bool,
}

#[derive(Clone)]
pub struct Validator {
    pub argv: Vec<String>,
    pub timeout: Duration,
}

/// What came of a call.
pub enum Taken {
    /// The turn ran, or was over already and had no effects.
    Journaled { journal: Box<Journal>, effects: EffectsDone, replayed: bool },
    /// The decision allows no host.
    NotAdmitted { route: Route, why: String },
    /// Only the owner can mend it, such as a program that is missing.
    Unavailable(String),
}

/// Hears of each state as it is entered.
pub type Observer<'a> = &'a mut dyn FnMut(State, &Journal);

impl<'a> Call<'a> {
    /// A new turn under the goal's own settings.
    pub fn new(project: &'a Project, goal: &'a GoalId, agent: &'a AgentId) -> Call<'a> {
        Call {
            project,
            goal,
            agent,
            which: Which::New,
            todo: None,
            capabilities: &[],
            settings: Settings::default(),
            execution_mode: DEFAULT_EXECUTION_MODE,
            session: SessionPlan {
                scope: DEFAULT_SESSION_SCOPE,
                context_policy: ContextPolicy { mode: DEFAULT_ITERATION_CONTEXT },
            },
            folder: None,
            validator: None,
            failure_kind: NO_VERDICT_RECOVERY,
            retry: false,
            in_loop: false,
            spare_host_starts: i64::MAX,
        }
    }

    /// Takes the turn. The caller holds the agent's lane, so no other process runs a turn as that agent.
    pub fn take(&self, _lane: &Lane, observer: Observer) -> Result<Taken> {
        // If a loopx was killed in this lane, the supervisor of its host holds this until that host is gone.
        let guard =
            files::lock(&self.project.folder().join(format!("locks/{}.work", digest(&[self.goal, self.agent]))))?;
        self.project.prepare_checkout(self.goal)?;
        // A loop's new turn always needs the look, and is spared asking.
        let mut before = (self.in_loop && matches!(self.which, Which::New)).then(|| self.look()).transpose()?;
        let Ready { goal, settings, surroundings, journal, position, resumed, admitted } = loop {
            match self.project.write(Some(self.goal), |board| admission::open(board, self, before.take()))? {
                Opened::NeedsLook => before = Some(self.look()?),
                Opened::Answered(taken) => return Ok(taken),
                Opened::ToRun(ready) => break *ready,
            }
        };
        let surroundings = Surroundings { guard: Some(guard), ..surroundings };
        let terms = Terms { call: self, watch: self.watch(&goal), goal, settings, surroundings };
        let told = admitted.as_ref().map(|admitted| admitted.request.feedback.clone()).unwrap_or_default();
        let recorder = Recorder::new(&terms, journal, position);
        let mut performer =
            Performer { terms: &terms, recorder, admitted, done: EffectsDone::default(), passed: Vec::new() };
        let walked = walk::to_end(&mut performer, resumed, observer);
        let Performer { mut recorder, done, .. } = performer;
        // Even after an error, what the host answered must not be lost.
        let closed = recorder.close(&told);
        match walked.and_then(|walked| closed.map(|()| walked)).except(Code::Unreachable)? {
            Ok(Walked::BackToHost) if self.spare_host_starts > 0 => {
                let (was, spare_host_starts) = (recorder.journal, self.spare_host_starts - 1);
                drop(terms);
                let again = Call { which: Which::Key(was.key.clone()), retry: true, spare_host_starts, ..self.clone() };
                // If the host is not admitted again, the failure stands.
                Ok(match again.take(_lane, observer).except(Code::Refused)? {
                    Ok(taken @ Taken::Journaled { .. }) => taken.following(done, &was),
                    _ => Taken::Journaled { journal: Box::new(was), effects: done, replayed: false },
                })
            }
            Ok(_) => Ok(Taken::Journaled { journal: Box::new(recorder.journal), effects: done, replayed: false }),
            Err(outage) => {
                let (again, was) = (self.after_outage(outage, &mut recorder)?, recorder.journal);
                drop(terms);
                Ok(again.take(_lane, observer)?.following(done, &was))
            }
        }
    }

    /// Hands `take` a call for each turn that this agent left open and that is settled unasked, with its journal. None
    /// starts a host.
    pub fn settle_leftovers(&self, mut take: impl FnMut(&Call, &Journal) -> Result<()>) -> Result<()> {
        let (journals, timeout) = self.read(|board| {
            let (quota, mut due) = (window::quota(board, Some(self.agent))?, Vec::new());
            for journal in board.stored().unsettled_journals()? {
                let is_own = journal.plan.agent == *self.agent && !self.names(&journal);
                if is_own && recovery::is_resumed_unasked(board, &journal, quota, self.in_loop)? {
                    due.push(journal);
                }
            }
            Ok((due, board.goal.settings().check_timeout_seconds()))
        })?;
        for journal in journals {
            let mut settings = self.settings.clone();
            settings::overlay(&mut settings, &Settings { host: Some(journal.plan.host), ..Settings::default() });
            let (which, retry) = (Which::Key(journal.key.clone()), journal.failure.is_some());
            let validator = journal.validator.clone().map(|argv| Validator { argv, timeout });
            take(
                &Call { which, todo: None, retry, settings, validator, spare_host_starts: 0, ..self.clone() },
                &journal,
            )?;
        }
        Ok(())
    }

    fn names(&self, journal: &Journal) -> bool {
        match &self.which {
            Which::New => false,
            Which::Instance(instance) => journal.plan.instance == *instance,
            Which::Key(key) => journal.key == *key,
        }
    }

    pub fn seeker(&self) -> Seeker<'a> {
        Seeker { agent: Some(self.agent), capabilities: self.capabilities }
    }

    pub fn read<T>(&self, look: impl FnOnce(&Board) -> Result<T>) -> Result<T> {
        self.project.read(Some(self.goal), look)
    }
}
