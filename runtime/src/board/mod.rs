//! One goal inside one transaction. Every command reads and changes a goal through this.

mod backoff;
mod ending;
mod finish;
mod frontier;
mod gates;
mod judges;
mod ledger;
mod lifecycle;
mod standing;
mod todos;
mod window;

use std::rc::Rc;

pub use backoff::backoff;
pub use ending::{audit, audit_if_due};
pub use finish::Finish;
pub use frontier::{Frontier, Seeker};
use jiff::Timestamp;
pub use ledger::SpendRequest;
pub use lifecycle::Actor;
use loopx_generated::{Role, STATE_FILE_ROWS, TodoStatus};
pub use todos::{Added, split_priority};

use crate::Result;
use crate::error::refuse;
use crate::phrases::Phrases;
use crate::project::registry::{self, GoalEntry, Registry};
use crate::project::{Project, state_file};
use crate::state::{AgentState, GoalState, Hold};
use crate::store::{Lane, Tx, Workload};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Changes are made and then rolled back, so a preview is refused exactly when the real thing would be.
    Preview,
    Write,
}

impl Access {
    pub fn write_if(execute: bool) -> Access {
        if execute { Access::Write } else { Access::Preview }
    }
}

pub struct Board<'p> {
    pub project: &'p Project,
    pub tx: Tx<'p>,
    pub registry: Rc<Registry>,
    pub goal: GoalEntry,
    pub state: GoalState,
    pub now: Timestamp,
    /// The holds whose processes are alive, by agent.
    pub running: Vec<(String, Hold)>,
    /// Changes come from a governed turn's result, not from the owner or another caller.
    pub in_turn: bool,
    drift: standing::Drift,
    listing_changed: bool,
}

impl Project {
    pub fn read<T>(&self, goal: Option<&str>, look: impl FnOnce(&Board) -> Result<T>) -> Result<T> {
        self.transact(goal, Access::Read, |board| look(board))
    }

    /// Each goal's id with its own outcome. The registry is read once.
    pub fn read_every_goal<T>(&self, look: impl Fn(&Board) -> Result<T>) -> Result<Vec<(String, Result<T>)>> {
        let read = |id: &str, registry| {
            let mut board = Board::within(self, self.store.begin("", false)?, registry, Some(id))?;
            board.catch_up(false)?;
            look(&board)
        };
        let registry = self.registry()?;
        let goals = registry.goals.iter().zip(self.with_rivals(&registry));
        Ok(goals.map(|(goal, registry)| (goal.id.clone(), read(&goal.id, Rc::new(registry)))).collect())
    }

    pub fn write<T>(&self, goal: Option<&str>, change: impl FnOnce(&mut Board) -> Result<T>) -> Result<T> {
        self.transact(goal, Access::Write, change)
    }

    /// An error from `work` undoes all that it did.
    pub fn transact<T>(
        &self,
        goal: Option<&str>,
        access: Access,
        work: impl FnOnce(&mut Board) -> Result<T>,
    ) -> Result<T> {
        if access == Access::Write {
            self.forbid_writes_in_turn()?;
            self.before_write();
        }
        let mut board = Board::open(self, goal, access != Access::Read)?;
        if access == Access::Write {
            self.review_seal(&board.tx, None)?;
        }
        let stored = board.state.clone();
        board.catch_up(access != Access::Read)?;
        let outcome = work(&mut board)?;
        if access == Access::Write {
            board.commit(&stored)?;
        }
        Ok(outcome)
    }

    /// The right to run turns as an agent, or none if a live process has it.
    pub fn take_lane(&self, goal: &str, agent: &str) -> Result<Option<Lane>> {
        self.forbid_writes_in_turn()?;
        let Some(lane) = self.store.take_lane(goal, agent)? else { return Ok(None) };
        self.store.tune_for(Workload::Turns)?;
        // What the lane's last process held when it died would now look alive again.
        self.write(Some(goal), |board| Ok(board.state.holds.remove(agent)))?;
        Ok(Some(lane))
    }

    /// Runs under a lock, so that an older listing never replaces a newer one.
    pub fn list_todos_in_state_file(&self, goal: &str) -> Result<()> {
        let checkout = self.lock_checkout()?;
        let board = Board::open(self, Some(goal), checkout.is_none())?;
        if !self.health(&board.registry, &board.goal).is_empty() {
            return Ok(());
        }
        let (todos, total) = board.list(Role::ALL, &[TodoStatus::Open], 0, STATE_FILE_ROWS)?;
        state_file::list_todos(&self.state_file(&board.goal), &todos, total - todos.len() as i64)
    }
}

impl<'p> Board<'p> {
    fn open(project: &'p Project, goal: Option<&str>, to_write: bool) -> Result<Board<'p>> {
        // The registry is read inside the transaction, because the same lock guards its changes.
        let tx = project.store.begin("", to_write)?;
        Board::within(project, tx, project.registry()?, goal)
    }

    fn within(project: &'p Project, tx: Tx<'p>, registry: Rc<Registry>, goal: Option<&str>) -> Result<Board<'p>> {
        let goal = registry.goal(goal)?.clone();
        let tx = tx.of_goal(&goal.id);
        let state = tx.goal_state()?;
        let mut running = Vec::new();
        for (agent, hold) in &state.holds {
            if project.store.lane_is_taken(&goal.id, agent)? {
                running.push((agent.clone(), hold.clone()));
            }
        }
        let (now, drift) = (project.store.now()?, standing::Drift::default());
        Ok(Board { project, tx, registry, goal, state, now, running, in_turn: false, drift, listing_changed: false })
    }

    fn commit(self, stored: &GoalState) -> Result<()> {
        if self.state != *stored {
            self.tx.put_goal_state(&self.state)?;
        }
        self.tx.commit()?;
        // The store is the truth and has the change, so a stale listing is no reason to report a failure.
        if self.listing_changed
            && let Err(error) = self.project.list_todos_in_state_file(&self.goal.id)
        {
            crate::output::note(&format!("warning: the state file's list of todos is out of date: {error}"));
        }
        Ok(())
    }

    pub fn phrases(&self) -> Phrases {
        self.project.phrases().goal(&self.goal.id)
    }

    /// The stored id of a registered agent.
    pub fn agent(&self, typed: Option<&str>) -> Result<String> {
        let id = match (typed, self.goal.agents()) {
            (Some(typed), _) => registry::agent_id(typed)?,
            (None, []) => {
                refuse!("name an agent with --agent-id; register one with `{}`", self.phrases().registering("worker"))
            }
            (None, agents) => refuse!("name an agent with --agent-id: {}", agents[..agents.len().min(20)].join(", ")),
        };
        if !self.goal.agents().contains(&id) {
            return Err(self.phrases().unregistered(&id));
        }
        Ok(id)
    }

    pub fn agent_if_named(&self, typed: Option<&str>) -> Result<Option<String>> {
        typed.map(|typed| self.agent(Some(typed))).transpose()
    }

    pub fn change_agent<T>(&self, agent: &str, change: impl FnOnce(&mut AgentState) -> T) -> Result<T> {
        let before = self.tx.agent(agent)?;
        let mut state = before.clone();
        let outcome = change(&mut state);
        if state != before {
            self.tx.put_agent(agent, &state)?;
        }
        Ok(outcome)
    }

    /// The live holds of everyone but `agent`.
    pub fn others_holds<'a>(&'a self, agent: Option<&'a str>) -> impl Iterator<Item = &'a Hold> {
        self.running.iter().filter(move |(holder, _)| Some(holder.as_str()) != agent).map(|(_, hold)| hold)
    }

    pub fn in_other_turn(&self, todo_id: &str, agent: Option<&str>) -> bool {
        self.others_holds(agent).any(|hold| hold.todo_id.as_deref() == Some(todo_id))
    }

    pub fn is_running(&self, turn_key: &str) -> bool {
        self.running.iter().any(|(_, hold)| hold.turn_key == turn_key)
    }
}
