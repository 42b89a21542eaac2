//! Which files a workspace has. git only names them, so no mark in its index or settings can hide a change.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::git;
use crate::model::{AtPath, Result, failure};
use crate::ports::files::{self, is_absent};
use crate::ports::{Context, STATE_FOLDER, locate};

pub type Visit<'a> = &'a mut dyn FnMut(&Path, Metadata) -> Result<()>;

/// Under git, the tracked and the unignored files of the whole repository and those inside it. Elsewhere, all files.
pub fn each_file(context: &Context, folder: &Path, visit: Visit) -> Result<()> {
    match locate::repository_of(folder) {
        None => walk(context, folder, visit),
        Some(top) if top != folder && git::ask(context, folder, &["check-ignore", "--quiet", "."])?.is_some() => {
            walk(context, folder, visit)
        }
        // A repository of dotfiles does not make the whole home folder a workspace.
        Some(top) if context.home.as_deref() == Some(top) => listed(context, folder, visit),
        Some(top) => listed(context, top, visit),
    }
}

fn listed(context: &Context, folder: &Path, visit: Visit) -> Result<()> {
    let names = git::ask(context, folder, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    for name in names.iter().flat_map(|names| names.split(|&byte| byte == 0)).filter(|name| !name.is_empty()) {
        let name = Path::new(OsStr::from_bytes(name));
        if name.iter().any(|part| part == STATE_FOLDER) {
            continue;
        }
        let path = folder.join(name);
        match metadata(&path)? {
            Some(found) if !found.is_dir() => visit(&path, found)?,
            // Another checkout is another turn's workspace.
            Some(_) if locate::is_linked_worktree(&path) => {}
            Some(_) if path.join(".git").exists() => listed(context, &path, visit)?,
            Some(_) => walk(context, &path, visit)?,
            None => {}
        }
    }
    Ok(())
}

fn walk(context: &Context, folder: &Path, visit: Visit) -> Result<()> {
    let mut entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Err(error) if error.io_error().is_some_and(is_absent) => continue,
            Err(error) => return Err(failure!(Fault, "cannot read the workspace: {error}")),
            Ok(entry) => entry,
        };
        if !entry.file_type().is_dir() {
            metadata(entry.path())?.map(|found| visit(entry.path(), found)).transpose()?;
        } else if entry.file_name() == STATE_FOLDER || entry.file_name() == ".git" {
            entries.skip_current_dir();
        } else if entry.path().join(".git").exists() {
            entries.skip_current_dir();
            listed(context, entry.path(), visit)?;
        }
    }
    Ok(())
}

/// None if there is no such file.
pub fn metadata(path: &Path) -> Result<Option<Metadata>> {
    files::if_present(path.symlink_metadata()).cannot("look at", path)
}

/// The path as it is written from `folder`, with `..` if it lies beside that.
pub fn name_from(folder: &Path, path: &Path) -> String {
    let mut above = folder.ancestors().enumerate();
    let (steps, within) = above.find_map(|(steps, it)| Some((steps, path.strip_prefix(it).ok()?))).unwrap_or((0, path));
    PathBuf::from("../".repeat(steps)).join(within).to_string_lossy().into_owned()
}
