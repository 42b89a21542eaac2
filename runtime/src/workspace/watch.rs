//! The snapshot before an agent's turn, kept on disk so that a turn that is killed cannot hide what it changed.
//!
//! While it is open, nobody has yet compared it with what the turn left. Closed, it saves reading files again.

use std::fs;
use std::path::{Path, PathBuf};

use super::Snapshot;
use super::listing::is_absent;
use crate::Result;
use crate::error::AtPath;
use crate::text::digest;

pub struct Watch {
    folder: PathBuf,
    open: PathBuf,
    closed: PathBuf,
}

impl Watch {
    pub fn of(state_folder: &Path, goal: &str, agent: &str, folder: &Path) -> Watch {
        let closed = state_folder.join("looks").join(digest(&[goal, agent, &folder.to_string_lossy()]));
        Watch { folder: folder.to_owned(), open: closed.with_extension("open"), closed }
    }

    /// The workspace now, and the paths that have changed since a turn began that was cut off.
    pub fn look(&self) -> Result<(Snapshot, Vec<String>)> {
        let Some(before) = self.opened()? else {
            return Ok((Snapshot::take(&self.folder, &load(&self.closed)?.unwrap_or_default())?, Vec::new()));
        };
        let now = before.again(&self.folder)?;
        let changed = before.changed_in(&now).into_iter().map(str::to_owned).collect();
        Ok((now, changed))
    }

    /// What [`Watch::look`] sees, as one word.
    pub fn fingerprint(&self, may_write: bool) -> Result<String> {
        let now = Snapshot::take(&self.folder, &load(&self.closed)?.unwrap_or_default())?;
        may_write.then(|| save(&self.closed, &now)).transpose().map(|_| now.fingerprint())
    }

    pub fn open(&self, before: &Snapshot) -> Result<()> {
        save(&self.open, before)
    }

    pub fn opened(&self) -> Result<Option<Snapshot>> {
        load(&self.open)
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

/// One that is cut short was being written when loopx died, so no host had started on it.
fn load(path: &Path) -> Result<Option<Snapshot>> {
    match fs::read(path) {
        Err(error) if is_absent(&error) => Ok(None),
        read => Ok(serde_json::from_slice(&read.cannot("read", path)?).ok()),
    }
}

fn save(path: &Path, snapshot: &Snapshot) -> Result<()> {
    remove(path)?;
    path.parent().map(fs::create_dir_all).transpose().cannot("write", path)?;
    fs::write(path, serde_json::to_vec(snapshot).cannot("write", path)?).cannot("write", path)
}

/// ext4 flushes a file that replaces another, which a new one is spared.
fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if is_absent(&error) => Ok(()),
        removed => removed.cannot("remove", path),
    }
}
