//! A project that cannot simply be opened: it is damaged, or still belongs to LoopX 2.1.1.

use std::path::Path;

use super::{Place, folder_of, locate};
use crate::error::refuse;
use crate::phrases::Phrases;
use crate::store::Store;
use crate::{Error, Result};

impl Place {
    /// The folder that holds `.loopx`, unless the registry is kept elsewhere.
    pub fn holder(&self) -> Option<&Path> {
        let folder = folder_of(&self.registry_path);
        folder.parent().filter(|_| folder.ends_with(locate::STATE_FOLDER))
    }

    pub fn has_local_store(&self) -> bool {
        Store::is_in(folder_of(&self.registry_path))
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
        Store::open(folder_of(&self.registry_path), true)
    }
}

pub(super) fn not_taken_over(registry: &Path) -> Error {
    let here = std::env::current_dir().ok().and_then(|folder| locate::find(&folder));
    let found = here.is_some_and(|found| locate::registry_in(&found.root) == registry);
    let named = ["--registry".to_owned(), registry.to_string_lossy().into_owned()];
    let import = Phrases::new(if found { &[] } else { &named }).fill("{loopx} import");
    Error::Refused(format!(
        "{} was saved by LoopX 2.1.1; see what would come along with `{import}`",
        registry.display()
    ))
}
