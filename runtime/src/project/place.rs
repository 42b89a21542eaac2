//! Finding where a project is or would be, and opening or making it there.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use loopx_generated::cli::Globals;

use super::engine::Engine;
use super::registry::Registry;
use super::saved::SavedRegistry;
use super::sharing::Exchange;
use super::{Project, files, folder_of, forbid_writes_in_turn, locate, shelter};
use crate::error::{AtPath, refuse};
use crate::store::Store;
use crate::{Error, Result};

pub struct Place {
    /// The folder that the search began in.
    pub start: PathBuf,
    pub registry_path: PathBuf,
    pub workspace: Option<PathBuf>,
    pub global_args: Vec<String>,
    pub(super) engine: Option<Engine>,
    pub(super) saved: SavedRegistry,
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
            (None, None) => (locate::registry_in(&locate::new_in(&start).root), Some(start.clone())),
        };
        let engine = Engine::named(globals, &mut global_args)?;
        Ok(Place { start, registry_path, workspace, global_args, engine, saved: SavedRegistry::default() })
    }

    /// The same, but a folder that is named gets a project of its own even inside another's.
    pub fn to_connect(globals: &Globals, folder: Option<&Path>) -> Result<Place> {
        let mut place = Place::find(globals, folder)?;
        let elsewhere = folder.is_some() && place.workspace.as_ref() != Some(&place.start);
        if elsewhere && globals.registry.is_none() {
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
        self.saved.read(&self.registry_path)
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
        forbid_writes_in_turn(&self.registry_path)?;
        self.saved_registry()?;
        self.make_folder()?;
        // SQLite does not wait for a rival while it turns its log on, and rivals must agree on a shared project's id.
        let _lock = files::lock(&folder_of(&self.registry_path).join("locks/create"))?;
        let registry = self.saved_registry()?;
        self.open_store(registry.as_deref(), true)
    }

    pub(super) fn make_folder(&self) -> Result<()> {
        shelter::make_folder(folder_of(&self.registry_path))
    }

    /// A shared project that its server does not have is never made anew, since the address may be wrong.
    fn open_store(self, registry: Option<&Registry>, create: bool) -> Result<Project> {
        shelter::from_other_users(folder_of(&self.registry_path));
        let store = match (self.server(registry)?, registry.and_then(|registry| registry.project_id.as_deref())) {
            (None, _) => Store::open(folder_of(&self.registry_path), create)?,
            (Some(address), Some(id)) => Store::connect(address, id, false)?,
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
        let Place { registry_path, workspace, global_args, saved, .. } = self;
        Project { registry_path, workspace, global_args, store, saved, has_written: Cell::new(false) }
    }
}

pub fn existing_folder(path: &Path) -> Result<PathBuf> {
    let real = path.canonicalize().ok().filter(|path| path.is_dir());
    real.ok_or_else(|| Error::Refused(format!("the project folder {} does not exist", path.display())))
}
