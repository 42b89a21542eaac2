//! Writing files so that a crash leaves the old content or the new, never a part.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use loopx_generated::LOCK_TIMEOUT;

use crate::Result;
use crate::error::AtPath;

/// A file that people edit.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    String::from_utf8(fs::read(path)?).map_err(|_| std::io::Error::other("it is not UTF-8; save it with that encoding"))
}

/// Replaces a file durably. A link is followed, and an existing file keeps its permissions.
pub fn replace(path: &Path, content: &str) -> Result<()> {
    let folder = swap(path, content)?;
    File::open(&folder).and_then(|folder| folder.sync_all()).cannot("write", path)
}

/// The same for content that can be made again: after a power loss the file may be whole but old. Returns its folder.
pub fn swap(path: &Path, content: &str) -> Result<PathBuf> {
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || -> std::io::Result<PathBuf> {
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        if let Ok(existing) = fs::metadata(path) {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.write_all(content.as_bytes())?;
        draft.as_file().sync_data()?;
        draft.persist(path)?;
        Ok(folder.to_owned())
    };
    write().cannot("write", path)
}

/// Opens an empty file that exists only to be locked.
pub fn open_lock(path: &Path) -> Result<File> {
    if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
        fs::create_dir_all(folder).cannot("create", folder)?;
    }
    File::options().read(true).write(true).create(true).truncate(false).open(path).cannot("open", path)
}

/// Locks a file, waiting no longer than the spec allows. Child processes that inherit it keep it locked.
pub fn lock(path: &Path) -> Result<File> {
    let file = open_lock(path)?;
    let deadline = Instant::now() + LOCK_TIMEOUT;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(2)),
            Err(error) => return Err(error).cannot("lock", path),
        }
    }
}
