//! Keeps `.loopx` from other users, and from git.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use crate::model::{AtPath, Result};
use crate::ports::{STATE_FOLDER, files, locate};

const EXCLUDED: &str = ".loopx/";

/// A registry may also be kept in a folder of the owner's, which is left as it is.
pub fn make_folder(folder: &Path) -> Result<()> {
    folder.parent().map(fs::create_dir_all).transpose().cannot("create", folder)?;
    let mode = if folder.ends_with(STATE_FOLDER) { 0o700 } else { 0o777 };
    DirBuilder::new().recursive(true).mode(mode).create(folder).cannot("create", folder)?;
    if folder.ends_with(STATE_FOLDER) && !folder.join(".gitignore").exists() {
        files::replace(&folder.join(".gitignore"), "*\n")?;
    }
    from_git(folder);
    Ok(())
}

pub fn from_other_users(folder: &Path) {
    if folder.ends_with(STATE_FOLDER) {
        files::make_private(folder);
    }
}

/// `git clean -x` and `git stash -a` take ignored files, but leave a folder that is a repository of its own.
///
/// Such a folder would break `git add -A` unless it is excluded, so that comes first. An agent's sandbox keeps git's
/// folder read-only; the next command outside it does the work.
pub fn from_git(folder: &Path) {
    let above = folder.parent().filter(|_| folder.ends_with(STATE_FOLDER));
    if let Some(git) = above.and_then(locate::repository_of).and_then(locate::common_git_folder) {
        let _ = exclude(&git.join("info")).and_then(|()| pose_as_repository(&folder.join(".git")));
    }
}

fn exclude(info: &Path) -> io::Result<()> {
    let path = info.join("exclude");
    let known = files::if_present(fs::read(&path))?.unwrap_or_default();
    if String::from_utf8_lossy(&known).lines().any(|line| line == EXCLUDED) {
        return Ok(());
    }
    fs::create_dir_all(info)?;
    let parting = if known.last().is_none_or(|&last| last == b'\n') { "" } else { "\n" };
    File::options().append(true).create(true).open(path)?.write_all(format!("{parting}{EXCLUDED}\n").as_bytes())
}

/// The least that git takes for a repository.
fn pose_as_repository(git: &Path) -> io::Result<()> {
    for part in ["objects", "refs"].map(|part| git.join(part)).iter().filter(|part| !part.exists()) {
        fs::create_dir_all(part)?;
    }
    if git.join("HEAD").exists() { Ok(()) } else { fs::write(git.join("HEAD"), "ref: refs/heads/main\n") }
}
