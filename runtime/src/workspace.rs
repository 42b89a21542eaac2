//! What a turn changed in its workspace, judged by content and never by the host's words.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use sha2::{Digest, Sha256};

use crate::project::locate::STATE_FOLDER;

/// The files that may differ from a commit, each with a digest of its content, or none if it is gone.
///
/// Under git these are the changed and untracked files that it does not ignore; elsewhere, all files.
#[derive(Debug, PartialEq)]
pub struct Snapshot {
    commit: Option<String>,
    files: BTreeMap<PathBuf, Option<String>>,
}

impl Snapshot {
    pub fn take(folder: &Path) -> Snapshot {
        let (commit, paths) = git_status(folder).unwrap_or_else(|| (None, all_files(folder)));
        let counted = paths.into_iter().filter(|path| !path.starts_with(STATE_FOLDER));
        Snapshot { commit, files: counted.map(|path| (path.clone(), content_digest(&folder.join(path)))).collect() }
    }

    /// The paths whose content differs in a later snapshot.
    pub fn changed_in(&self, later: &Snapshot, folder: &Path) -> BTreeSet<PathBuf> {
        let mut suspects: BTreeSet<_> = self.files.keys().chain(later.files.keys()).cloned().collect();
        if let Some(new) = later.commit.as_deref().filter(|_| later.commit != self.commit) {
            let committed = match &self.commit {
                Some(old) => git(folder, &["diff", "--name-only", "--no-renames", "--relative", "-z", old, new]),
                None => git(folder, &["ls-tree", "-r", "--name-only", "-z", new]),
            };
            suspects.extend(entries(&committed.unwrap_or_default()).map(path_of));
        }
        // A file that was dirty and is now committed as it stood has not changed.
        let same =
            |path: &PathBuf| self.files.get(path).is_some_and(|before| *before == content_digest(&folder.join(path)));
        suspects.retain(|path| match (self.files.get(path), later.files.get(path)) {
            (Some(before), Some(after)) => before != after,
            _ => !same(path),
        });
        suspects
    }

    /// What the snapshot knows of a path: none if it was as its commit has it, or did not exist.
    pub fn entry(&self, path: &Path) -> Option<String> {
        self.files.get(path).map(|digest| digest.clone().unwrap_or_default())
    }

    pub fn commit(&self) -> Option<&str> {
        self.commit.as_deref()
    }
}

/// The commit that a workspace is at, asked for early so that git works beside the check.
pub struct Head(Option<Child>);

impl Head {
    pub fn ask(folder: &Path) -> Head {
        Head(git_command(folder, &["rev-parse", "--verify", "--quiet", "HEAD"]).spawn().ok())
    }

    pub fn commit(mut self) -> Option<String> {
        let output = self.0.take()?.wait_with_output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

impl Drop for Head {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.wait();
        }
    }
}

/// The branch that is checked out, which is empty for a detached head. None if git cannot say.
pub fn branch(folder: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&git(folder, &["branch", "--show-current"])?).trim().to_owned())
}

fn git_command(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new("git");
    // The workspace's own git settings must not get to run a monitor of their choosing.
    command.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-C"]).arg(folder).args(args);
    // They can still run filters, which must not see the store's password.
    command.env_remove(crate::project::engine::STORE_VARIABLE).env_remove(crate::store::PASSWORD_VARIABLE);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

fn git(folder: &Path, args: &[&str]) -> Option<Vec<u8>> {
    git_command(folder, args).output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
}

/// The commit and the dirty paths, or none where git does not track this folder.
fn git_status(folder: &Path) -> Option<(Option<String>, Vec<PathBuf>)> {
    let top = folder.ancestors().find(|above| above.join(".git").exists())?;
    let within = folder.strip_prefix(top).ok()?;
    if top != folder && git(folder, &["check-ignore", "--quiet", "."]).is_some() {
        return None;
    }
    let args = [
        "status",
        "--porcelain=v2",
        "--branch",
        "--no-ahead-behind",
        "--no-renames",
        "--untracked-files=all",
        "-z",
        ".",
    ];
    let (mut commit, mut paths) = (None, Vec::new());
    for entry in entries(&git(folder, &args)?) {
        if let Some(id) = entry.strip_prefix(b"# branch.oid ") {
            commit = Some(String::from_utf8_lossy(id).into_owned()).filter(|id| id != "(initial)");
        }
        // The path is the last field of an ordinary, an unmerged or an untracked entry.
        let fields = match entry[0] {
            b'1' => 9,
            b'u' => 11,
            b'?' => 2,
            _ => continue,
        };
        let path = path_of(entry.splitn(fields, |&byte| byte == b' ').last()?);
        paths.extend(path.strip_prefix(within).map(Path::to_owned));
    }
    Some((commit, paths))
}

fn entries(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|&byte| byte == 0).filter(|entry| !entry.is_empty())
}

fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

fn all_files(folder: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(folder).min_depth(1).into_iter();
    let entries = walk.filter_entry(|entry| entry.file_name() != STATE_FOLDER && entry.file_name() != ".git").flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned())).collect()
}

fn content_digest(path: &Path) -> Option<String> {
    let metadata = path.symlink_metadata().ok()?;
    let mut hasher = Sha256::new_with_prefix(metadata.permissions().mode().to_le_bytes());
    if metadata.is_file() {
        std::io::copy(&mut File::open(path).ok()?, &mut hasher).ok()?;
    } else if metadata.is_dir() && path.join(".git").exists() {
        hasher.update(format!("{:?}", Snapshot::take(path)));
    } else if let Ok(target) = path.read_link() {
        hasher.update(target.as_os_str().as_bytes());
    }
    Some(format!("{:x}", hasher.finalize()))
}
