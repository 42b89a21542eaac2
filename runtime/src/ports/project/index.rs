//! The index of this user's projects, for commands that look at all of them.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Project;
use crate::model::{AtPath, Result, failure, without_bom};
use crate::ports::{Context, files, locate};

const FILE: &str = "projects.json";

#[derive(Default, Serialize, Deserialize)]
struct Index {
    registries: BTreeSet<PathBuf>,
}

/// Where the index is kept.
pub fn runtime_root(context: &Context) -> Result<PathBuf> {
    let named = context.globals.runtime_root.as_ref().map(|path| context.path(path));
    named
        .or_else(|| context.in_home(locate::STATE_FOLDER))
        .ok_or_else(|| failure!(Fault, "set HOME, or give --runtime-root"))
}

pub fn registries(runtime_root: &Path) -> Result<BTreeSet<PathBuf>> {
    let path = runtime_root.join(FILE);
    let Some(text) = files::if_present(std::fs::read_to_string(&path)).cannot("read", &path)? else {
        return Ok(BTreeSet::new());
    };
    let damaged = |error| failure!(Fault, "the index {} is damaged: {error}; delete it", path.display());
    Ok(serde_json::from_str::<Index>(without_bom(&text)).map_err(damaged)?.registries)
}

/// Whether a project is in the index.
#[skip_serializing_none]
#[derive(Serialize)]
pub struct Synced {
    pub ok: bool,
    error: Option<String>,
}

/// Adds the project to the user's index. The project works without that, so a failure is only reported.
pub fn indexed(project: &Project, wanted: bool) -> Synced {
    let added = wanted.then(|| add(&runtime_root(&project.context)?, &project.registry_path));
    Synced { ok: matches!(added, Some(Ok(()))), error: added.and_then(Result::err).map(|error| error.to_string()) }
}

fn add(runtime_root: &Path, registry: &Path) -> Result<()> {
    if registries(runtime_root)?.contains(registry) {
        return Ok(());
    }
    change(runtime_root, |registries| registries.insert(registry.to_owned())).map(drop)
}

/// Says whether `change` did, as it says itself.
pub fn change(runtime_root: &Path, change: impl FnOnce(&mut BTreeSet<PathBuf>) -> bool) -> Result<bool> {
    let (_lock, path) = (files::lock(&runtime_root.join("projects.lock"))?, runtime_root.join(FILE));
    let mut index = Index { registries: registries(runtime_root)? };
    let changed = change(&mut index.registries);
    let text = serde_json::to_string_pretty(&index).cannot("write", &path)?;
    files::replace_with(&path, 0o600, |mut draft| draft.write_all(text.as_bytes()).cannot("write", &path))?;
    Ok(changed)
}
