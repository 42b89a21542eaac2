//! A project on disk: its registry, its goals' state files and its store.

mod boards;
mod choice;
pub mod goals;
pub mod health;
pub mod index;
pub mod place;
mod saved;
pub mod seal;
pub mod sharing;
mod shelter;
pub mod state_file;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use self::place::Place;
use super::{
    Context, PASSWORD_VARIABLE, STORE_VARIABLE, Seal, Store, Surroundings, TURN_KEY_VARIABLE, TURN_REGISTRY_VARIABLE,
    Watch, files,
};
use crate::model::{AgentId, GoalEntry, GoalId, Registry, Result, digest, failure};

/// A place whose store is open.
#[derive(derive_more::Deref)]
pub struct Project {
    #[deref]
    place: Place,
    pub store: Store,
    has_written: Cell<bool>,
}

/// Whether the owner's edits of state files may go to the store.
#[derive(Clone, Copy, PartialEq)]
pub enum Exchange {
    Fetch,
    Both,
}

impl Project {
    /// The one that a command in this context means.
    pub fn find(context: &Context) -> Result<Project> {
        Place::find(context, None)?.open()
    }

    /// The folder that holds `.loopx`, so a project can be moved. A registry kept elsewhere relies on `repo`.
    pub fn root_of<'a>(&'a self, goal: &'a GoalEntry) -> &'a Path {
        self.holder().unwrap_or(&goal.repo)
    }

    pub fn workspace<'a>(&'a self, goal: &'a GoalEntry) -> &'a Path {
        self.workspace.as_deref().unwrap_or_else(|| self.root_of(goal))
    }

    /// The checkout of this call, if it is not the folder that holds the project.
    pub fn linked_checkout(&self) -> Option<&Path> {
        self.workspace.as_deref().filter(|workspace| Some(*workspace) != self.folder().parent())
    }

    pub fn state_file(&self, goal: &GoalEntry) -> PathBuf {
        self.root_of(goal).join(&goal.state_file)
    }

    /// Where a goal's programs run. They see `turn_key`, so that any loopx which they start only reads.
    pub fn surroundings(&self, goal: &GoalEntry, turn_key: &str) -> Surroundings {
        let registry = self.registry_path.clone().into();
        let mut env = vec![(TURN_KEY_VARIABLE, Some(turn_key.into())), (TURN_REGISTRY_VARIABLE, Some(registry))];
        // Beside a local store, PGPASSWORD is for some database of the project's own.
        let secret = [Some(STORE_VARIABLE), self.store.address().map(|_| PASSWORD_VARIABLE)];
        env.extend(secret.into_iter().flatten().map(|name| (name, None)));
        Surroundings { folder: self.workspace(goal).to_owned(), env, ..Surroundings::of(&self.context) }
    }

    /// What an agent's turns, or the owner's commands, change in a folder.
    pub fn watch(&self, goal: &GoalId, agent: Option<&AgentId>, folder: &Path) -> Watch<'_> {
        let name = digest(&[goal, agent.map_or("", |agent| agent), &folder.to_string_lossy()]);
        Watch::of(&self.context, folder, self.folder().join("looks").join(name))
    }

    /// Read afresh each time, so that a long loop obeys its owner.
    pub fn registry(&self) -> Result<Rc<Registry>> {
        let parse_shared = |text: &str| {
            let mut registry: Registry = serde_json::from_str(text).map_err(|error| {
                failure!(Fault, "the shared store's registry is damaged: {error}; restore it from a backup")
            })?;
            for goal in &mut registry.goals {
                goal.repo = self.root_of(goal).to_owned();
            }
            Ok(registry)
        };
        match self.store.registry_text()? {
            Some(text) => self.saved.parse(&text, parse_shared),
            None => match self.store.seal()? {
                Some(seal) => self.saved.parse(&seal.registry, |text| Registry::parse(text, &self.registry_path)),
                None => Ok(self.saved_registry()?.unwrap_or_else(|| Registry::new().into())),
            },
        }
    }

    /// Shelters the state folder, and takes the owner's edits to a shared store.
    fn tend_checkout(&self) {
        self.has_written.set(true);
        self.shelter();
        self.keep_in_step(Exchange::Both);
    }

    /// Also for after a host, which may have run `git init`.
    pub fn shelter(&self) {
        shelter::from_git(self.folder());
    }

    /// The agent reads the state file, which other checkouts may have outdated.
    pub fn prepare_checkout(&self, goal: &GoalId) -> Result<()> {
        self.tend_checkout();
        self.store.address().map_or(Ok(()), |_| self.list_todos_in_state_file(goal))
    }

    /// Changes the registry under the store's write lock. Without `execute` the change is only tried.
    pub fn change_registry<T>(&self, execute: bool, change: impl FnOnce(&mut Registry) -> Result<T>) -> Result<T> {
        if !execute {
            return change(&mut Rc::unwrap_or_clone(self.registry()?));
        }
        self.forbid_writes_in_turn()?;
        let tx = self.store.begin(true)?;
        self.review_seal(None)?;
        let before = self.registry()?;
        let mut registry = Registry::clone(&before);
        let outcome = change(&mut registry)?;
        if registry != *before {
            // This also refuses what JSON cannot hold.
            let text = registry.to_text(self.store.now()?)?;
            match self.store.address() {
                Some(_) => tx.put_registry(&registry)?,
                None => files::replace(&self.registry_path, &text)?,
            }
            self.store.seal()?.map(|seal| self.store.put_seal(&Seal { registry: text, ..seal })).transpose()?;
        }
        tx.commit()?;
        self.tend_checkout();
        Ok(outcome)
    }
}
