//! A project on disk: its registry, its goals' state files and its store.

pub mod edits;
pub mod engine;
pub mod files;
pub mod goals;
pub mod health;
pub mod index;
pub mod locate;
mod place;
pub mod registry;
mod saved;
pub mod seal;
pub mod sharing;
mod shelter;
mod spelling;
pub mod state_file;
mod upkeep;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use engine::STORE_VARIABLE;
use loopx_generated::cli::Globals;
pub use place::{Place, existing_folder};
use registry::{GoalEntry, Registry};
use saved::{SavedRegistry, read_registry};
use sharing::Exchange;

use crate::error::refuse;
use crate::phrases::Phrases;
use crate::process::Surroundings;
use crate::store::{PASSWORD_VARIABLE, Seal, Store};
use crate::workspace::Watch;
use crate::{Error, Result};

/// Set for hosts and validators, and holds the key of their turn.
pub const TURN_KEY_VARIABLE: &str = "LOOPX_TURN_KEY";
/// Set beside it, and holds the path of that turn's registry. Agents strip a variable with KEY in its name.
pub const TURN_REGISTRY_VARIABLE: &str = "LOOPX_TURN_REGISTRY";

pub struct Project {
    pub registry_path: PathBuf,
    /// The checkout in which this call's hosts and checks run, if it is known apart from a goal.
    workspace: Option<PathBuf>,
    /// The global flags without which another call would not find this project.
    pub global_args: Vec<String>,
    pub store: Store,
    saved: SavedRegistry,
    has_written: Cell<bool>,
}

impl Project {
    pub fn open(globals: &Globals) -> Result<Project> {
        Place::find(globals, None)?.open()
    }

    /// The folder of the registry, the store, locks and logs.
    pub fn folder(&self) -> &Path {
        folder_of(&self.registry_path)
    }

    /// The folder that holds `.loopx`, so a project can be moved. A registry kept elsewhere relies on `repo`.
    pub fn root_of<'a>(&'a self, goal: &'a GoalEntry) -> &'a Path {
        self.folder().parent().filter(|_| self.folder().ends_with(locate::STATE_FOLDER)).unwrap_or(&goal.repo)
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
        let mut env =
            vec![(TURN_KEY_VARIABLE, turn_key.into()), (TURN_REGISTRY_VARIABLE, self.registry_path.clone().into())];
        // Beside a local store, PGPASSWORD is for some database of the project's own.
        let secret = [Some(STORE_VARIABLE), self.store.address().map(|_| PASSWORD_VARIABLE)];
        env.extend(secret.into_iter().flatten().map(|name| (name, Default::default())));
        Surroundings { folder: self.workspace(goal).to_owned(), env, guard: None }
    }

    /// What an agent's turns change in a folder.
    pub fn watch(&self, goal: &str, agent: &str, folder: &Path) -> Watch {
        Watch::of(self.folder(), goal, agent, folder)
    }

    pub fn phrases(&self) -> Phrases {
        Phrases::new(&self.global_args)
    }

    /// Read afresh each time, so that a long loop obeys its owner.
    pub fn registry(&self) -> Result<Rc<Registry>> {
        let parse_shared = |text: &str| {
            let mut registry: Registry = serde_json::from_str(text).map_err(|error| {
                Error::Fault(format!("the shared store's registry is damaged: {error}; restore it from a backup"))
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
                None => Ok(self.saved.read(&self.registry_path)?.unwrap_or_else(|| Registry::new().into())),
            },
        }
    }

    pub fn before_write(&self) {
        if !self.has_written.get() {
            self.tend_checkout();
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
    pub fn prepare_checkout(&self, goal: &str) -> Result<()> {
        self.tend_checkout();
        self.store.address().map_or(Ok(()), |_| self.list_todos_in_state_file(goal))
    }

    /// Changes the registry under the store's write lock. Without `execute` the change is only tried.
    pub fn change_registry<T>(&self, execute: bool, change: impl FnOnce(&mut Registry) -> Result<T>) -> Result<T> {
        if !execute {
            return change(&mut Rc::unwrap_or_clone(self.registry()?));
        }
        self.forbid_writes_in_turn()?;
        let tx = self.store.begin("", true)?;
        self.review_seal(&tx, None)?;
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
            self.store.seal()?.map(|seal| tx.put_seal(&Seal { registry: text, ..seal })).transpose()?;
        }
        tx.commit()?;
        self.tend_checkout();
        Ok(outcome)
    }

    pub fn forbid_writes_in_turn(&self) -> Result<()> {
        forbid_writes_in_turn(&self.registry_path)
    }
}

/// A host changes its project through its result alone. Other projects, such as its tests make, stay open to it.
fn forbid_writes_in_turn(registry: &Path) -> Result<()> {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    if set(TURN_REGISTRY_VARIABLE).map_or(set(TURN_KEY_VARIABLE).is_some(), |governed| governed == registry) {
        refuse!(
            "inside a turn ({TURN_KEY_VARIABLE} or {TURN_REGISTRY_VARIABLE} is set) loopx only reads; \
             put the change in the turn's result"
        );
    }
    Ok(())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where the index of projects is kept.
pub fn runtime_root(globals: &Globals) -> Result<PathBuf> {
    let in_home = || Some(std::env::home_dir()?.join(locate::STATE_FOLDER));
    globals.runtime_root.clone().or_else(in_home).ok_or_else(|| Error::Fault("set HOME, or give --runtime-root".into()))
}
