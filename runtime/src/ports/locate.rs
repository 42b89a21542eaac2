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

/// The nearest project at or above a folder. The worktrees of a repository share theirs.
///
/// An agent would work wherever this ends, so it never leaves a repository, or climbs into the home folder.
pub fn find(start: &Path, home: Option<&Path>) -> Option<Found> {
    let (top, home) = (repository_of(start), home.and_then(|home| home.canonicalize().ok()));
    let within_reach = |folder: &&Path| {
        top.is_none_or(|top| folder.starts_with(top)) && (*folder == start || Some(*folder) != home.as_deref())
    };
    let holds_project = |found: &Found| registry_in(&found.root).is_file();
    let folders = || start.ancestors().take_while(within_reach);
    let own = folders().map(|folder| Found { root: folder.to_owned(), workspace: folder.to_owned() });
    own.chain(folders().map(new_in)).find(holds_project)
}

/// Where a project for this folder belongs. That of a linked worktree lies outside it, and so outlives it.
pub fn new_in(folder: &Path) -> Found {
    let shared = repository_of(folder).and_then(|top| Some(shared_home(top)?.join(folder.strip_prefix(top).ok()?)));
    Found { root: shared.map_or(folder.to_owned(), |root| root.components().collect()), workspace: folder.to_owned() }
}

/// The top of the checkout around a folder. A state folder only poses as one.
pub fn repository_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| !above.ends_with(STATE_FOLDER) && above.join(".git").exists())
}

pub fn is_linked_worktree(folder: &Path) -> bool {
    git_folder(folder).is_some_and(|own| own.join("commondir").exists())
}

/// The git folder that all worktrees of a checkout's repository share.
pub fn common_git_folder(checkout: &Path) -> Option<PathBuf> {
    let own = git_folder(checkout)?;
    let common = fs::read_to_string(own.join("commondir")).map_or(own.clone(), |named| own.join(named.trim()));
    common.canonicalize().ok()
}

/// In a linked worktree or a submodule, `.git` is a file that names it.
fn git_folder(checkout: &Path) -> Option<PathBuf> {
    let entry = checkout.join(".git");
    if entry.is_dir() {
        return Some(entry);
    }
    Some(checkout.join(fs::read_to_string(entry).ok()?.strip_prefix("gitdir:")?.trim()))
}

/// For a linked worktree, the main checkout. A bare repository has none, and keeps the project itself.
fn shared_home(worktree: &Path) -> Option<PathBuf> {
    let common = Some(worktree).filter(|it| is_linked_worktree(it)).and_then(common_git_folder)?;
    // A submodule's git folder lies in its superproject's, and names its checkout.
    let settings = fs::read_to_string(common.join("config")).unwrap_or_default();
    let named = settings.lines().find_map(|line| line.trim().strip_prefix("worktree = ")).map(|it| common.join(it));
    let candidates = [named.and_then(|path| path.canonicalize().ok()), common.parent().map(Path::to_owned)];
    let main = candidates.into_iter().flatten().find(|main| common_git_folder(main).as_ref() == Some(&common));
    Some(main.unwrap_or_else(|| common.join("loopx")))
}
