//! An agent's lane in a local store: a lock that the system frees when its process dies, so that a dead process holds nothing.

use std::cell::RefCell;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;
use rustix::process::{FlockType, fcntl_getlk};

use crate::model::{AtPath, Result, digest};
use crate::ports::files::{self, open_lock};

pub struct Lanes {
    folder: PathBuf,
    /// Closing any descriptor of a file drops this process's lock on it, so its own lanes are never probed.
    own: RefCell<Vec<(PathBuf, Weak<File>)>>,
}

impl Lanes {
    pub fn new(state_folder: &Path) -> Lanes {
        Lanes { folder: state_folder.join("locks"), own: RefCell::default() }
    }

    pub fn take(&self, goal: &str, agent: &str) -> Result<Option<Rc<File>>> {
        let path = self.path(goal, agent);
        if self.is_own(&path) {
            return Ok(None);
        }
        let file = Rc::new(open_lock(&path)?);
        match fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive) {
            Err(Errno::AGAIN | Errno::ACCESS) => return Ok(None),
            locked => locked.cannot("lock", &path)?,
        }
        self.own.borrow_mut().push((path, Rc::downgrade(&file)));
        Ok(Some(file))
    }

    /// Asks without taking the lock, so that a look never makes a starting turn fail.
    pub fn is_taken(&self, goal: &str, agent: &str) -> Result<bool> {
        let path = self.path(goal, agent);
        if self.is_own(&path) {
            return Ok(true);
        }
        let Some(file) = files::if_present(File::open(&path)).cannot("read", &path)? else { return Ok(false) };
        Ok(fcntl_getlk(&file, &FlockType::WriteLock.into()).cannot("test the lock on", &path)?.is_some())
    }

    fn is_own(&self, path: &Path) -> bool {
        let mut own = self.own.borrow_mut();
        own.retain(|(_, lock)| lock.strong_count() > 0);
        own.iter().any(|(held, _)| held == path)
    }

    fn path(&self, goal: &str, agent: &str) -> PathBuf {
        self.folder.join(format!("{}.lane", digest(&[goal, agent])))
    }
}
