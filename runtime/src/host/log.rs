//! The end of each attempt's output, in a ring of files that only their owner can read.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use loopx_generated::LOGS_KEPT;

use crate::project::Project;

fn path(project: &Project, goal: &str, attempt: i64) -> PathBuf {
    project.folder().join("logs").join(crate::text::digest(&[goal])).join(format!("{}.log", attempt % LOGS_KEPT))
}

/// `attempt` is the number among all attempts of the goal; the first line holds it.
pub fn write(project: &Project, goal: &str, attempt: i64, output: &str) -> std::io::Result<()> {
    let path = path(project, goal, attempt);
    path.parent().map(fs::create_dir_all).transpose()?;
    // ext4 flushes a file that was truncated and written again, which a new one is spared.
    let _ = fs::remove_file(&path);
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    file.write_all(format!("{attempt}\n{output}").as_bytes())
}

/// None if a later attempt has taken its place, or it ran elsewhere.
pub fn read(project: &Project, goal: &str, attempt: i64) -> Option<String> {
    let text = fs::read_to_string(path(project, goal, attempt)).ok()?;
    text.strip_prefix(&format!("{attempt}\n")).map(str::to_owned)
}
