//! The end of each attempt's output, in a ring of files that only their owner can read.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use loopx_generated::LOGS_KEPT;

use crate::model::{AtPath, Result, digest};
use crate::ports::files;

fn path(state_folder: &Path, goal: &str, attempt: i64) -> PathBuf {
    state_folder.join("logs").join(digest(&[goal])).join(format!("{}.log", attempt % LOGS_KEPT))
}

/// `attempt` is the number among all attempts of the goal; the first line holds it.
pub fn write(state_folder: &Path, goal: &str, attempt: i64, output: &str) -> std::io::Result<()> {
    let path = path(state_folder, goal, attempt);
    path.parent().map(fs::create_dir_all).transpose()?;
    // ext4 flushes a file that was truncated and written again, which a new one is spared.
    let _ = fs::remove_file(&path);
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    file.write_all(format!("{attempt}\n{output}").as_bytes())
}

/// None if a later attempt has taken its place, or it ran elsewhere.
pub fn read(state_folder: &Path, goal: &str, attempt: i64) -> Result<Option<String>> {
    let path = path(state_folder, goal, attempt);
    let text = files::if_present(fs::read_to_string(&path)).cannot("read", &path)?;
    Ok(text.and_then(|text| text.strip_prefix(&format!("{attempt}\n")).map(str::to_owned)))
}
