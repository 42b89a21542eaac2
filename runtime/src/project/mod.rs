//! A project on disk: its registry, its goals' state files and its store.

pub mod engine;
pub mod files;
pub mod goals;
pub mod health;
pub mod index;
pub mod locate;
pub mod registry;
pub mod sharing;
pub mod state_file;
mod upkeep;

use std::cell::Cell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use engine::{Engine, STORE_VARIABLE};
use loopx_generated::cli::Globals;
use registry::{GoalEntry, Registry};
use sharing::Exchange;

use crate::error::{AtPath, refuse};
use crate::phrases::Phrases;
use crate::process::Surroundings;
use crate::store::{PASSWORD_VARIABLE, Store};
use crate::{Error, Result};

/// Set for hosts and validators, and holds the key of their turn.
const TURN_KEY_VARIABLE: &str = "LOOPX_TURN_KEY";
/// Set beside it, and holds the path of that turn's registry.
const TURN_REGISTRY_VARIABLE: &str = "LOOPX_TURN_REGISTRY";

pub struct Project {
    pub registry_path: PathBuf,
    /// The checkout in which this call's hosts and checks run, if it is known apart from a goal.
    workspace: Option<PathBuf>,
    /// The global flags without which another call would not find this project.
    pub global_args: Vec<String>,
    pub store: Store,
    /// This process has offered the checkout's state files to a shared store.
    exchanged: Cell<bool>,
}

/// Where a project is or would be.
pub struct Place {
    /// The folder that the search began in.
    pub start: PathBuf,
    pub registry_path: PathBuf,
    pub workspace: Option<PathBuf>,
    pub global_args: Vec<String>,
    engine: Option<Engine>,
}

impl Place {
    /// The project that `--registry` names, or the one around `folder`, or else a new one in `folder`.
    pub fn find(globals: &Globals, folder: Option<&Path>) -> Result<Place> {
        let start = match folder {
            Some(folder) => existing_folder(folder)?,
            None => std::env::current_dir().cannot("find", Path::new("the current folder"))?,
        };
        let mut global_args = Vec::new();
        let mut absolute = |flag: &str, path: &Path| -> Result<PathBuf> {
            let path = path.canonicalize().or_else(|_| std::path::absolute(path)).cannot("find", path)?;
            global_args.extend([flag.to_owned(), path.to_string_lossy().into_owned()]);
            Ok(path)
        };
        let named = globals.registry.as_deref().map(|path| absolute("--registry", path)).transpose()?;
        globals.runtime_root.as_deref().map(|path| absolute("--runtime-root", path)).transpose()?;
        let found = locate::find(&start).map(|found| (locate::registry_in(&found.root), found.workspace));
        let (registry_path, workspace) = match (named, found) {
            (Some(named), found) => {
                let workspace = found.filter(|(path, _)| *path == named).map(|(_, workspace)| workspace);
                (named, workspace)
            }
            (None, Some((path, workspace))) => (path, Some(workspace)),
            (None, None) => (locate::registry_in(&start), Some(start.clone())),
        };
        let engine = Engine::named(globals, &mut global_args)?;
        Ok(Place { start, registry_path, workspace, global_args, engine })
    }

    /// The same, but a folder that is named gets a project of its own even inside another's.
    pub fn to_connect(globals: &Globals, folder: Option<&Path>) -> Result<Place> {
        let mut place = Place::find(globals, folder)?;
        let elsewhere = folder.is_some() && place.workspace.as_ref() != Some(&place.start);
        if elsewhere && globals.registry.is_none() {
            (place.registry_path, place.workspace) = (locate::registry_in(&place.start), Some(place.start.clone()));
        }
        Ok(place)
    }

    pub fn is_connected(&self) -> bool {
        self.registry_path.exists()
    }

    pub fn open(self) -> Result<Project> {
        let Some(registry) = read_registry(&self.registry_path)? else {
            let or_join = self.server(None)?.map_or("", |_| ", or join one with `loopx join PROJECT_ID`");
            refuse!(
                "no LoopX project is here ({} does not exist); start one with `loopx bootstrap --objective 'Your goal'`{or_join}",
                self.registry_path.display()
            );
        };
        self.open_store(Some(&registry), false)
    }

    /// Opens the project, first making its folder and store if they are missing.
    pub fn create(self) -> Result<Project> {
        forbid_writes_in_turn(&self.registry_path)?;
        read_registry(&self.registry_path)?;
        self.make_folder()?;
        // SQLite does not wait for a rival while it turns its log on, and rivals must agree on a shared project's id.
        let _lock = files::lock(&folder_of(&self.registry_path).join("locks/create"))?;
        let registry = read_registry(&self.registry_path)?;
        self.open_store(registry.as_ref(), true)
    }

    fn make_folder(&self) -> Result<()> {
        let folder = folder_of(&self.registry_path);
        std::fs::create_dir_all(folder).cannot("create", folder)?;
        if folder.ends_with(locate::STATE_FOLDER) && !folder.join(".gitignore").exists() {
            files::replace(&folder.join(".gitignore"), "*\n")?;
        }
        Ok(())
    }

    /// A shared project that its server does not have is never made anew, since the address may be wrong.
    fn open_store(self, registry: Option<&Registry>, create: bool) -> Result<Project> {
        let store = match (self.server(registry)?, registry.and_then(|registry| registry.project_id.as_deref())) {
            (None, _) => Store::open(folder_of(&self.registry_path), create)?,
            (Some(address), Some(id)) => Store::connect(address, id, false)?,
            (Some(address), None) => self.found(address)?,
        };
        let project = self.with_store(store);
        project.keep_in_step(Exchange::Fetch);
        Ok(project)
    }

    fn with_store(self, store: Store) -> Project {
        let Place { registry_path, workspace, global_args, .. } = self;
        Project { registry_path, workspace, global_args, store, exchanged: Cell::new(false) }
    }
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

    pub fn phrases(&self) -> Phrases {
        Phrases::new(&self.global_args)
    }

    /// Read afresh each time, so that a long loop obeys its owner.
    pub fn registry(&self) -> Result<Registry> {
        let Some(mut registry) = self.store.registry()? else {
            return Ok(read_registry(&self.registry_path)?.unwrap_or_else(Registry::new));
        };
        for goal in &mut registry.goals {
            goal.repo = self.root_of(goal).to_owned();
        }
        Ok(registry)
    }

    /// Changes the registry under the store's write lock. Without `execute` the change is only tried.
    pub fn change_registry<T>(&self, execute: bool, change: impl FnOnce(&mut Registry) -> Result<T>) -> Result<T> {
        if !execute {
            return change(&mut self.registry()?);
        }
        self.forbid_writes_in_turn()?;
        let tx = self.store.begin("", true)?;
        let before = self.registry()?;
        let mut registry = before.clone();
        let outcome = change(&mut registry)?;
        if registry != before {
            // This also refuses what JSON cannot hold.
            let text = registry.to_text(self.store.now()?)?;
            match self.store.address() {
                Some(_) => tx.put_registry(&registry)?,
                None => files::replace(&self.registry_path, &text)?,
            }
        }
        tx.commit()?;
        self.keep_in_step(Exchange::Both);
        Ok(outcome)
    }

    pub fn forbid_writes_in_turn(&self) -> Result<()> {
        forbid_writes_in_turn(&self.registry_path)
    }
}

/// A host changes its project through its result alone. Other projects, such as its tests make, stay open to it.
fn forbid_writes_in_turn(registry: &Path) -> Result<()> {
    let in_turn = std::env::var_os(TURN_KEY_VARIABLE).is_some_and(|key| !key.is_empty());
    if in_turn && std::env::var_os(TURN_REGISTRY_VARIABLE).is_none_or(|governed| governed == registry) {
        refuse!("inside a turn ({TURN_KEY_VARIABLE} is set) loopx only reads; put the change in the turn's result");
    }
    Ok(())
}

fn read_registry(path: &Path) -> Result<Option<Registry>> {
    let text = match files::read_text(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.cannot("read the registry", path)?,
    };
    let registry = Registry::parse(&text, path);
    let ours = registry.as_ref().is_ok_and(|registry| registry.project_id.is_some());
    if !ours && Registry::saved_by_peer(&text).is_some() {
        return Err(upkeep::not_taken_over(path));
    }
    registry.map(Some)
}

fn folder_of(registry: &Path) -> &Path {
    registry.parent().unwrap_or(registry)
}

pub fn existing_folder(path: &Path) -> Result<PathBuf> {
    let real = path.canonicalize().ok().filter(|path| path.is_dir());
    real.ok_or_else(|| Error::Refused(format!("the project folder {} does not exist", path.display())))
}

/// Where the index of projects is kept.
pub fn runtime_root(globals: &Globals) -> Result<PathBuf> {
    let in_home = || Some(std::env::home_dir()?.join(locate::STATE_FOLDER));
    globals.runtime_root.clone().or_else(in_home).ok_or_else(|| Error::Fault("set HOME, or give --runtime-root".into()))
}
