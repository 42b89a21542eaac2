//! Finding a project from any subfolder or linked worktree, without running git.

use std::fs;
use std::path::{Path, PathBuf};

pub const STATE_FOLDER: &str = ".loopx";

pub fn registry_in(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("registry.json")
}

pub struct Found {
    /// The folder that holds `.loopx`.
    pub root: PathBuf,
    /// The same folder in the checkout that the search began in.
    pub workspace: PathBuf,
}

/// The nearest project at or above a folder. A linked worktree shares the project of its main checkout.
pub fn find(start: &Path) -> Option<Found> {
    let holds_project = |root: &Path| registry_in(root).is_file();
    for folder in start.ancestors() {
        if holds_project(folder) {
            return Some(Found { root: folder.to_owned(), workspace: folder.to_owned() });
        }
        if let Some(main) = main_checkout(folder) {
            let within = start.strip_prefix(folder).ok()?;
            if let Some(part) = within.ancestors().find(|part| holds_project(&main.join(part))) {
                let tidy = |path: PathBuf| path.components().collect();
                return Some(Found { root: tidy(main.join(part)), workspace: tidy(folder.join(part)) });
            }
        }
    }
    None
}

/// A linked worktree's `.git` is a file that names its own git folder, whose `commondir` names the shared one.
fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let pointer = fs::read_to_string(worktree.join(".git")).ok()?;
    let own = worktree.join(pointer.strip_prefix("gitdir:")?.trim());
    let shared = own.join(fs::read_to_string(own.join("commondir")).ok()?.trim());
    Some(fs::canonicalize(shared).ok()?.parent()?.to_owned())
}
