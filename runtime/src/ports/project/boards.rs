//! Opening a goal's board in a transaction.

use std::borrow::Cow;
use std::path::PathBuf;

use loopx_generated::{Role, STATE_FILE_ROWS, TodoStatus};

use super::{Project, state_file};
use crate::model::{AgentId, Finding, GoalEntry, GoalId, Mask, Registry, Result};
use crate::ports::{GoalTx, Lane, Workload};
use crate::rules::{Access, Board, Site, Storing, standing, todos};

impl Project {
    pub fn read<T>(&self, goal: Option<&str>, look: impl FnOnce(&Board) -> Result<T>) -> Result<T> {
        self.transact(goal, Access::Read, |board| look(board))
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
        self.transact_on_rows(goal, access, |board, _| work(board))
    }

    /// For upkeep, which needs the rows as they are stored.
    pub fn transact_on_rows<T>(
        &self,
        goal: Option<&str>,
        access: Access,
        work: impl FnOnce(&mut Board, &GoalTx) -> Result<T>,
    ) -> Result<T> {
        if access.commits() {
            self.forbid_writes_in_turn()?;
            if !self.has_written.get() {
                self.tend_checkout();
            }
        }
        // The registry is read inside the transaction, because the same lock guards its changes.
        let (tx, registry) = (self.store.begin(access != Access::Read)?, self.registry()?);
        let rows = tx.of_goal(&registry.goal(goal)?.id);
        let mut board = self.board(&rows, &registry, goal, access)?;
        access.commits().then(|| self.review_seal(None)).transpose()?;
        let stored = board.state.clone();
        standing::catch_up(&mut board)?;
        let outcome = work(&mut board, &rows)?;
        if access.commits() {
            (board.state != stored).then(|| rows.put_goal_state(&board.state)).transpose()?;
            let stale_listing = board.listing_changed().then(|| board.goal.id.clone());
            tx.commit()?;
            // The store is the truth and has the change, so a stale listing is no reason to report a failure.
            if let Some(Err(error)) = stale_listing.map(|goal| self.list_todos_in_state_file(&goal)) {
                self.context.warn(format!("the state file's list of todos is out of date: {error}"));
            }
        }
        Ok(outcome)
    }

    /// Each goal's id with its own outcome. The registry is read once.
    pub fn read_every_goal<T>(&self, look: impl Fn(&Board) -> Result<T>) -> Result<Vec<(GoalId, Result<T>)>> {
        let read = |id: &GoalId, registry| {
            let tx = self.store.begin(false)?;
            let rows = tx.of_goal(id);
            let mut board = self.board(&rows, &registry, Some(id), Access::Read)?;
            standing::catch_up(&mut board)?;
            look(&board)
        };
        let registry = self.registry()?;
        let goals = registry.goals.iter().zip(self.with_rivals(&registry));
        Ok(goals.map(|(goal, registry)| (goal.id.clone(), read(&goal.id, registry))).collect())
    }

    fn board<'a>(
        &'a self,
        rows: &'a GoalTx,
        registry: &'a Registry,
        goal: Option<&str>,
        access: Access,
    ) -> Result<Board<'a>> {
        let goal = registry.goal(goal)?;
        Board::open((self, rows), (registry, goal), access, self.store.now()?, |agent| {
            self.store.lane_is_taken(&goal.id, agent)
        })
    }

    /// The right to run turns as an agent, or none if a live process has it.
    pub fn take_lane(&self, goal: &GoalId, agent: &AgentId) -> Result<Option<Lane>> {
        self.forbid_writes_in_turn()?;
        let Some(lane) = self.store.take_lane(goal, agent)? else { return Ok(None) };
        self.store.tune_for(Workload::Turns)?;
        self.forget_hold(goal, agent).map(|()| Some(lane))
    }

    /// What a lane's last process held when it died would look alive again to whoever has the lane now.
    pub fn forget_hold(&self, goal: &GoalId, agent: &AgentId) -> Result<()> {
        self.write(Some(goal), |board| Ok(board.state.holds.remove(agent))).map(drop)
    }

    /// Runs under a lock, so that an older listing never replaces a newer one.
    pub fn list_todos_in_state_file(&self, goal: &GoalId) -> Result<()> {
        let checkout = self.lock_checkout()?;
        let (tx, registry) = (self.store.begin(checkout.is_none())?, self.registry()?);
        let rows = tx.of_goal(goal);
        let board = self.board(&rows, &registry, Some(goal), Access::Read)?;
        if !board.health().is_empty() {
            return Ok(());
        }
        let (todos, total) = todos::list(&board, Role::ALL, &[TodoStatus::Open], 0, STATE_FILE_ROWS)?;
        state_file::list_todos(&self.state_file(board.goal), &todos, total - todos.len() as i64)
    }
}

impl Site for Project {
    fn global_args(&self) -> &[String] {
        &self.global_args
    }

    fn health(&self, registry: &Registry, goal: &GoalEntry) -> Vec<Finding> {
        Project::health(self, registry, goal)
    }

    /// From a linked worktree it is in another checkout.
    fn state_file_for_agent(&self, goal: &GoalEntry) -> PathBuf {
        let path = self.state_file(goal);
        path.strip_prefix(self.workspace(goal)).unwrap_or(&path).to_owned()
    }
}

impl Mask for Project {
    fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.context.mask(text)
    }
}
