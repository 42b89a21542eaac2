//! One governed turn: admit or reopen it, then walk the spec's settlement machine.

mod admission;
mod answer;
mod effects;
mod engine;
mod faults;
mod hosting;
mod outage;
pub mod plan;
pub mod receipt;
pub mod recovery;
mod validation;
mod watching;

use std::path::PathBuf;
use std::time::Duration;

use loopx_generated::settlement::State;
use loopx_generated::*;
use receipt::Effects;

use crate::project::{Project, files};
use crate::state::Journal;
use crate::store::Lane;
use crate::text::digest;
use crate::{Error, Result};

/// One call's wishes for a turn.
#[derive(Clone)]
pub struct Call<'a> {
    pub project: &'a Project,
    pub goal: &'a str,
    pub agent: &'a str,
    pub which: Which<'a>,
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
}

#[derive(Clone, Copy)]
pub enum Which<'a> {
    New,
    Instance(&'a str),
    Key(&'a str),
}

#[derive(Clone)]
pub struct Validator {
    pub argv: Vec<String>,
    pub timeout: Duration,
}

/// What came of a call.
pub enum Taken {
    /// The turn ran, or was over already and had no effects.
    Journaled { journal: Box<Journal>, effects: Effects, replayed: bool },
    /// The decision allows no host.
    NotAdmitted { route: Route, why: String },
    /// Only the owner can mend it, such as a program that is missing.
    Unavailable(String),
}

/// A moment of the walk, for whoever shows its progress.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Entered(State),
    /// The effect has taken place, and its checkpoint is not yet written.
    Performed(State),
}

pub type Observer<'a> = &'a mut dyn FnMut(Moment, &Journal);

impl<'a> Call<'a> {
    /// A new turn under the goal's own settings.
    pub fn new(project: &'a Project, goal: &'a str, agent: &'a str) -> Call<'a> {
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
        }
    }

    /// Takes the turn. The caller holds the agent's lane, so no other process runs a turn as that agent.
    pub fn take(&self, lane: &Lane, observer: Observer) -> Result<Taken> {
        // If a loopx was killed in this lane, the supervisor of its host holds this until that host is gone.
        let guard =
            files::lock(&self.project.folder().join(format!("locks/{}.work", digest(&[self.goal, self.agent]))))?;
        self.project.prepare_checkout(self.goal)?;
        // A loop's new turn always needs the look, and is spared asking.
        let mut before = (self.in_loop && matches!(self.which, Which::New)).then(|| self.look()).transpose()?;
        let mut engine = loop {
            match self.project.write(Some(self.goal), |board| admission::open(board, self, before.take()))? {
                admission::Opened::NeedsLook => before = Some(self.look()?),
                admission::Opened::Answered(taken) => return Ok(taken),
                admission::Opened::ToRun(ready) => break engine::Engine::new(self, *ready, guard, &mut *observer),
            }
        };
        match engine.run() {
            Err(Error::Unreachable(why)) => {
                let cut = engine.after_outage(why)?;
                cut.settle(self, lane, observer)
            }
            taken => taken,
        }
    }

    pub fn names(&self, journal: &Journal) -> bool {
        match self.which {
            Which::New => false,
            Which::Instance(instance) => journal.plan.instance == instance,
            Which::Key(key) => journal.key == key,
        }
    }
}
