//! A digest of every file of a workspace.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use loopx_generated::READ_FILE_MAX_BYTES;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::listing;
use crate::model::{Error, Result, digest, failure};
use crate::ports::{Cancel, Context, files};

/// Some file systems keep times this coarsely, so a file that is younger can change without a new time.
const TIME_GRAIN_SECONDS: i64 = 2;
/// A look that is this short is finished even when cancelled, so that what the host left is known.
const FINISHED_ANYWAY: Duration = Duration::from_millis(200);

/// By each file's path from the workspace.
#[derive(Default, Serialize, Deserialize)]
pub struct Snapshot(BTreeMap<String, Seen>);

/// A digest of a file's mode and content, and one of the metadata under which it need not be read again.
#[derive(Clone, Serialize, Deserialize)]
struct Seen(String, Option<u64>);

impl Snapshot {
    /// Reads only the files that may have changed since `earlier`.
    pub(super) fn take(context: &Context, folder: &Path, earlier: &Snapshot) -> Result<Snapshot> {
        let mut look = Look::after(context, earlier);
        listing::each_file(context, folder, &mut |path, found| {
            look.at(listing::name_from(folder, path), path, &found)
        })?;
        Ok(look.seen)
    }

    /// The same workspace now. A file stays watched even if git was meanwhile told to ignore it.
    pub(super) fn again(&self, context: &Context, folder: &Path) -> Result<Snapshot> {
        let mut look = Look { seen: Snapshot::take(context, folder, self)?, ..Look::after(context, self) };
        for name in self.0.keys() {
            let path = folder.join(name);
            if !look.seen.0.contains_key(name)
                && let Some(found) = listing::metadata(&path)?.filter(|found| !found.is_dir())
            {
                look.at(name.clone(), &path, &found)?;
            }
        }
        Ok(look.seen)
    }

    /// The paths that a later snapshot has otherwise, or that only one of the two has.
    pub fn changed_in<'a>(&'a self, later: &'a Snapshot) -> BTreeSet<&'a str> {
        let names = self.0.keys().chain(later.0.keys()).map(String::as_str);
        names.filter(|name| self.digest_of(name) != later.digest_of(name)).collect()
    }

    pub fn digest_of(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|Seen(digest, _)| digest.as_str())
    }

    /// The same for two snapshots exactly if nothing changed between them.
    pub fn fingerprint(&self) -> String {
        digest(&self.0.iter().flat_map(|(name, Seen(digest, _))| [&**name, digest]).collect::<Vec<_>>())
    }
}

struct Look<'a> {
    cancel: &'a Cancel,
    earlier: &'a Snapshot,
    seen: Snapshot,
    began: Instant,
    began_second: i64,
}

impl<'a> Look<'a> {
    fn after(context: &'a Context, earlier: &'a Snapshot) -> Look<'a> {
        let began_second = jiff::Timestamp::now().as_second();
        Look { cancel: &context.cancel, earlier, seen: Snapshot::default(), began: Instant::now(), began_second }
    }

    fn at(&mut self, name: String, path: &Path, found: &Metadata) -> Result<()> {
        let mut hasher = DefaultHasher::new();
        (found.ino(), found.size(), found.mode(), found.modified().ok(), found.ctime(), found.ctime_nsec())
            .hash(&mut hasher);
        let stamp = (found.ctime() + TIME_GRAIN_SECONDS < self.began_second).then(|| hasher.finish());
        let seen = match self.earlier.0.get(&name).filter(|Seen(_, then)| stamp.is_some() && *then == stamp) {
            Some(known) => Some(known.clone()),
            None if self.began.elapsed() > FINISHED_ANYWAY && self.cancel.is_asked() => {
                return Err(Error::interrupted());
            }
            None => file_digest(path, found)?.map(|digest| Seen(digest, stamp)),
        };
        self.seen.0.extend(seen.map(|seen| (name, seen)));
        Ok(())
    }
}

/// As a snapshot would have it. None if there is no such file.
pub fn content_digest(path: &Path) -> Result<Option<String>> {
    listing::metadata(path)?.filter(|found| !found.is_dir()).map_or(Ok(None), |found| file_digest(path, &found))
}

fn file_digest(path: &Path, found: &Metadata) -> Result<Option<String>> {
    let mut hasher = Sha256::new_with_prefix(found.mode().to_le_bytes());
    let mut read = || -> std::io::Result<()> {
        if found.is_symlink() {
            hasher.update(path.read_link()?.as_os_str().as_bytes());
        } else if found.size() > READ_FILE_MAX_BYTES as u64 {
            hasher.update(format!("{} {} {}", found.size(), found.mtime(), found.mtime_nsec()));
        } else if found.is_file() {
            std::io::copy(&mut File::open(path)?, &mut hasher)?;
        }
        Ok(())
    };
    match read() {
        Ok(()) => Ok(Some(format!("{:x}", hasher.finalize()))),
        Err(error) if files::is_absent(&error) => Ok(None),
        Err(error) => Err(failure!(
            Fault,
            "cannot read {} to see whether a turn changes it: {error}; make it readable, or have git ignore it",
            path.display()
        )),
    }
}
