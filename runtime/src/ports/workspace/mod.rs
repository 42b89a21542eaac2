//! What a turn changed in its workspace, judged by content and never by the host's words.

pub mod git;
mod listing;
pub mod snapshot;

use std::fs;
use std::path::{Path, PathBuf};

use self::snapshot::Snapshot;
use super::{Context, files};
use crate::model::{AtPath, Result};

/// The snapshot before an agent's turn, kept on disk so that a turn that is killed cannot hide what it changed.
///
/// While it is open, nobody has yet compared it with what the turn left. Closed, it saves reading files again.
pub struct Watch<'a> {
    context: &'a Context,
    folder: PathBuf,
    open: PathBuf,
    closed: PathBuf,
}

impl<'a> Watch<'a> {
    /// `kept_in` is the file for its snapshot.
    pub fn of(context: &'a Context, folder: &Path, kept_in: PathBuf) -> Watch<'a> {
        Watch { context, folder: folder.to_owned(), open: kept_in.with_extension("open"), closed: kept_in }
    }

    fn afresh(&self) -> Result<Snapshot> {
        Snapshot::take(self.context, &self.folder, &files::read_json(&self.closed)?.unwrap_or_default())
    }

    pub fn since(&self, before: &Snapshot) -> Result<Snapshot> {
        before.again(self.context, &self.folder)
    }

    /// The workspace now, and the paths that have changed since a turn began that was cut off.
    pub fn look(&self) -> Result<(Snapshot, Vec<String>)> {
        let Some(before) = self.opened()? else {
            return Ok((self.afresh()?, Vec::new()));
        };
        let now = self.since(&before)?;
        let changed = before.changed_in(&now).into_iter().map(str::to_owned).collect();
        Ok((now, changed))
    }

    /// What [`Watch::look`] sees, as one word.
    pub fn fingerprint(&self, may_write: bool) -> Result<String> {
        let now = self.afresh()?;
        may_write.then(|| save(&self.closed, &now)).transpose().map(|_| now.fingerprint())
    }

    pub fn open(&self, before: &Snapshot) -> Result<()> {
        save(&self.open, before)
    }

    /// One that is cut short was being written when loopx died, so no host had started on it.
    pub fn opened(&self) -> Result<Option<Snapshot>> {
        files::read_json(&self.open)
    }

    /// Says whether it was open.
    pub fn close(&self) -> Result<bool> {
        if !self.open.exists() {
            return Ok(false);
        }
        remove(&self.closed)?;
        fs::rename(&self.open, &self.closed).cannot("move", &self.open).map(|()| true)
    }
}

fn save(path: &Path, snapshot: &Snapshot) -> Result<()> {
    remove(path)?;
    path.parent().map(fs::create_dir_all).transpose().cannot("write", path)?;
    fs::write(path, serde_json::to_vec(snapshot).cannot("write", path)?).cannot("write", path)
}

/// ext4 flushes a file that replaces another, which a new one is spared.
fn remove(path: &Path) -> Result<()> {
    files::if_present(fs::remove_file(path)).map(drop).cannot("remove", path)
}
