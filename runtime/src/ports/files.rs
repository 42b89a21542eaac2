//! Writing files so that a crash leaves the old content or the new, never a part.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{ErrorKind, Read, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use loopx_generated::LOCK_TIMEOUT;
use serde::de::DeserializeOwned;

use crate::model::{AtPath, Result, refuse, unused};

/// A file that people edit.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    String::from_utf8(fs::read(path)?).map_err(|_| std::io::Error::other("it is not UTF-8; save it with that encoding"))
}

/// None if there is no such file.
pub fn if_present<T>(attempt: std::io::Result<T>) -> std::io::Result<Option<T>> {
    match attempt {
        Err(error) if is_absent(&error) => Ok(None),
        made => made.map(Some),
    }
}

/// None if it is missing, or holds something else.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    Ok(if_present(fs::read(path)).cannot("read", path)?.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
}

pub fn is_absent(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Replaces a file durably. A link is followed, and an existing file keeps its permissions.
pub fn replace(path: &Path, content: &str) -> Result<()> {
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    fs::create_dir_all(folder_of(path)).cannot("write", path)?;
    replace_with(path, 0o666, |mut draft| {
        if let Ok(existing) = fs::metadata(path) {
            draft.set_permissions(existing.permissions()).cannot("write", path)?;
        }
        draft.write_all(content.as_bytes()).cannot("write", path)
    })
}

/// What was at `path` stays there until all that `fill` writes is on the disk. The new file starts with `mode`.
pub fn replace_with<T>(path: &Path, mode: u32, fill: impl FnOnce(&File) -> Result<T>) -> Result<T> {
    let folder = folder_of(path);
    let draft = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder);
    let draft = draft.cannot("write", path)?;
    let filled = fill(draft.as_file())?;
    let put_in_place = || -> std::io::Result<()> {
        draft.as_file().sync_data()?;
        draft.persist(path)?;
        File::open(folder)?.sync_all()
    };
    put_in_place().cannot("write", path).map(|()| filled)
}

/// Rewrites a file in place from byte `from` on, for an ending that can be made again and so needs no sync.
///
/// What comes before is never written. A kill or a full disk leaves the old ending or the new, and perhaps blanks.
pub fn replace_ending(path: &Path, from: usize, old_length: usize, ending: &str) -> Result<()> {
    let write = || {
        let file = File::options().write(true).open(path)?;
        let mut padded = ending.as_bytes().to_vec();
        padded.resize(ending.len().max(old_length), b' ');
        file.write_all_at(&vec![b' '; padded.len() - old_length], (from + old_length) as u64)?;
        file.write_all_at(&padded, from as u64)?;
        file.set_len((from + ending.len()) as u64)
    };
    write().cannot("write", path)
}

/// Closes a file or folder to other users. Only its owner can, and anyone else has nothing to close.
pub fn make_private(path: &Path) {
    if let Some(mode) = path.metadata().ok().map(|found| found.permissions().mode()).filter(|mode| mode & 0o077 != 0) {
        let _ = fs::set_permissions(path, Permissions::from_mode(mode & !0o077));
    }
}

/// Writes a file that `ours` knows by its first bytes, or that is new or empty, so that a slip destroys nothing.
pub fn replace_own<T>(
    path: &Path,
    (what, ours): (&str, fn(&[u8]) -> bool),
    mode: u32,
    fill: impl FnOnce(&File) -> Result<T>,
) -> Result<T> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut start = Vec::new();
    let is_read = real.is_file() && File::open(&real).and_then(|file| file.take(4096).read_to_end(&mut start)).is_ok();
    if real.exists() && !(is_read && (start.trim_ascii().is_empty() || ours(&start))) {
        refuse!("{} exists and is not {what}; name another file", path.display());
    }
    replace_with(&real, mode, fill)
}

/// Keeps the text of an edited file that is about to be replaced. The latest has the plain name.
pub fn set_aside(path: &Path) -> Result<PathBuf> {
    let kept = edited(path);
    if kept.exists() {
        let older = unused(&kept.to_string_lossy(), |name| Path::new(name).exists());
        fs::rename(&kept, older).cannot("move", &kept)?;
    }
    let bytes = fs::read(path).cannot("read", path)?;
    replace_with(&kept, 0o666, |mut draft| draft.write_all(&bytes).cannot("write", &kept)).map(|()| kept.clone())
}

pub fn edited(path: &Path) -> PathBuf {
    path.with_added_extension("edited")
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

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
