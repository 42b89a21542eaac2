//! Finding where a project is or would be, and opening or making it there.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use loopx_generated::cli::Globals;

use super::choice::{LOCAL, StoreChoice};
use super::saved::SavedRegistry;
use super::{Exchange, Project, shelter};
use crate::model::{About, Registry, Result, failure, refuse};
use crate::ports::files::{self, folder_of};
use crate::ports::{Address, Context, STORE_VARIABLE, Store, TURN_KEY_VARIABLE, TURN_REGISTRY_VARIABLE, locate};

pub struct Place {
    pub context: Context,
    /// The folder that the search began in.
    pub start: PathBuf,
    pub registry_path: PathBuf,
    /// The checkout in which this call's hosts and checks run, if it is known apart from a goal.
    pub workspace: Option<PathBuf>,
    /// The global flags without which another call would not find this project.
    pub global_args: Vec<String>,
    pub(super) choice: Option<StoreChoice>,
    pub(super) saved: SavedRegistry,
}

impl Place {
    /// The project that `--registry` names, or the one around `folder`, or else a new one in `folder`.
    pub fn find(context: &Context, folder: Option<&Path>) -> Result<Place> {
        let start = folder.map_or(Ok(context.folder.clone()), |folder| existing_folder(context, folder))?;
        let mut global_args = Vec::new();
        let mut absolute = |flag: &str, path: &Option<PathBuf>| {
            let path = context.real_path(path.as_ref()?);
            global_args.extend([flag.to_owned(), path.to_string_lossy().into_owned()]);
            Some(path)
        };
        let named = absolute("--registry", &context.globals.registry);
        absolute("--runtime-root", &context.globals.runtime_root);
        let found = locate::find(&start, context.home.as_deref())
            .map(|found| (locate::registry_in(&found.root), found.workspace));
        let (registry_path, workspace) = match (named, found) {
            (Some(named), found) => {
                let workspace = found.filter(|(path, _)| *path == named).map(|(_, workspace)| workspace);
                (named, workspace)
            }
            (None, Some((path, workspace))) => (path, Some(workspace)),
            (None, None) => (locate::registry_in(&locate::new_in(&start).root), Some(start.clone())),
        };
        let choice = StoreChoice::named(context, &mut global_args)?;
        let (context, saved) = (context.clone(), SavedRegistry::default());
        Ok(Place { context, start, registry_path, workspace, global_args, choice, saved })
    }

    /// The same, but a folder that is named gets a project of its own even inside another's.
    pub fn to_connect(context: &Context, folder: Option<&Path>) -> Result<Place> {
        let mut place = Place::find(context, folder)?;
        let elsewhere = folder.is_some() && place.workspace.as_ref() != Some(&place.start);
        if elsewhere && context.globals.registry.is_none() {
            let new = locate::new_in(&place.start);
            (place.registry_path, place.workspace) = (locate::registry_in(&new.root), Some(new.workspace));
        }
        Ok(place)
    }

    pub fn is_connected(&self) -> bool {
        self.registry_path.exists()
    }

    /// The registry's file, without opening the store.
    pub fn saved_registry(&self) -> Result<Option<Rc<Registry>>> {
        self.saved.read(&self.context, &self.registry_path)
    }

    pub fn open(self) -> Result<Project> {
        let Some(registry) = self.saved_registry()? else {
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
        self.forbid_writes_in_turn()?;
        self.saved_registry()?;
        self.make_folder()?;
        // SQLite does not wait for a rival while it turns its log on, and rivals must agree on a shared project's id.
        let _lock = files::lock(&self.folder().join("locks/create"))?;
        let registry = self.saved_registry()?;
        self.open_store(registry.as_deref(), true)
    }

    pub(super) fn make_folder(&self) -> Result<()> {
        shelter::make_folder(self.folder())
    }

    /// A shared project that its server does not have is never made anew, since the address may be wrong.
    fn open_store(self, registry: Option<&Registry>, create: bool) -> Result<Project> {
        shelter::from_other_users(self.folder());
        let store = match (self.server(registry)?, registry.and_then(|registry| registry.project_id.as_deref())) {
            (None, _) => Store::open(self.folder(), self.context.clock, create)?,
            (Some(address), Some(id)) => Store::connect(address, id, self.context.clock, false)?,
            (Some(address), None) => self.found(address)?,
        };
        let project = self.with_store(store);
        if project.store.was_migrated {
            project.shelter();
        }
        project.keep_in_step(Exchange::Fetch);
        Ok(project)
    }

    pub(super) fn with_store(self, store: Store) -> Project {
        Project { place: self, store, has_written: Cell::new(false) }
    }

    /// A host changes its project through its result alone. Other projects, such as its tests make, stay open to it.
    pub fn forbid_writes_in_turn(&self) -> Result<()> {
        let [key, registry] = [TURN_KEY_VARIABLE, TURN_REGISTRY_VARIABLE].map(|name| self.context.variable(name));
        if registry.map_or(key.is_some(), |governed| governed == self.registry_path) {
            refuse!(
                "inside a turn ({TURN_KEY_VARIABLE} or {TURN_REGISTRY_VARIABLE} is set) loopx only reads; \
                 put the change in the turn's result"
            );
        }
        Ok(())
    }

    /// A project of the index. Those lie on both engines, so a server that the call names is for the shared ones.
    pub fn indexed(context: &Context, registry: &Path) -> Result<Place> {
        let is_local =
            SavedRegistry::default().read(context, registry)?.is_some_and(|registry| registry.shared.is_none());
        let store = context.globals.store.clone().map(|named| if is_local { LOCAL.to_owned() } else { named });
        let globals = Globals { registry: Some(registry.to_owned()), store, ..context.globals.clone() };
        Place::find(&Context { globals, ..context.clone() }, None)
    }

    /// The server of the project that has this registry, or of a new one. None for SQLite.
    pub(super) fn server(&self, registry: Option<&Registry>) -> Result<Option<Address>> {
        let moving = "to move a goal to the other choice, use `loopx export` here and `loopx import` in a new project";
        match (&self.choice, registry.map(|registry| &registry.shared)) {
            (Some(StoreChoice::Shared(_)), Some(None)) => refuse!(
                "this project is kept in SQLite, not in the store that --store or {STORE_VARIABLE} names; \
                 give `--store {LOCAL}`, or, {moving}"
            ),
            (Some(StoreChoice::Local), Some(Some(_))) => refuse!(
                "this project is kept in a shared store, not in SQLite; leave out --store and {STORE_VARIABLE}, \
                 or, {moving}"
            ),
            (Some(StoreChoice::Shared(address)), _) => Ok(Some(Address::clone(address))),
            (None, Some(Some(shared))) => Address::remembered(&self.context, &shared.store).map(Some),
            (Some(StoreChoice::Local) | None, _) => Ok(None),
        }
    }

    pub fn about(&self) -> About {
        About::new(&self.global_args)
    }

    /// The folder of the registry, the store, locks and logs.
    pub fn folder(&self) -> &Path {
        folder_of(&self.registry_path)
    }

    /// The folder that holds `.loopx`, unless the registry is kept elsewhere.
    pub fn holder(&self) -> Option<&Path> {
        self.folder().parent().filter(|_| self.folder().ends_with(locate::STATE_FOLDER))
    }

    pub fn has_local_store(&self) -> bool {
        Store::is_in(self.folder())
    }

    /// A takeover commits by replacing the registry's file, which in a shared project is only a copy.
    pub fn forbid_shared_takeover(&self) -> Result<()> {
        if self.server(None)?.is_some() {
            refuse!(
                "a project of LoopX 2.1.1 is taken over into SQLite, with `loopx import --store sqlite`; \
                 `export` and `import` then move its goals to a shared store"
            );
        }
        Ok(())
    }

    pub fn store_for_takeover(&self) -> Result<Store> {
        self.make_folder()?;
        Store::open(self.folder(), self.context.clock, true)
    }
}

pub fn existing_folder(context: &Context, path: &Path) -> Result<PathBuf> {
    let real = context.path(path).canonicalize().ok().filter(|path| path.is_dir());
    real.ok_or_else(|| failure!(Refused, "the project folder {} does not exist", path.display()))
}
