//! Running git in a workspace. It only reads.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::text::one_line;
use crate::{Error, Result};

/// Set inside git's own hooks, where they would make it look at another repository.
const REDIRECTS: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

fn command(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new("git");
    // The workspace's own git settings must not get to run a monitor of their choosing.
    command.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-C"]).arg(folder).args(args);
    for name in REDIRECTS.into_iter().chain([crate::project::engine::STORE_VARIABLE, crate::store::PASSWORD_VARIABLE]) {
        command.env_remove(name);
    }
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// What git prints, or none if it answers no by its exit code.
pub(super) fn ask(folder: &Path, args: &[&str]) -> Result<Option<Vec<u8>>> {
    let failed = |why: String| Error::Fault(format!("git cannot read the workspace {}: {why}", folder.display()));
    let output = command(folder, args).output().map_err(|error| failed(format!("it did not start ({error})")))?;
    match output.status.code() {
        Some(0) => Ok(Some(output.stdout)),
        Some(1) if output.stderr.is_empty() => Ok(None),
        None if crate::process::interrupt::arrived() => Err(Error::Interrupted),
        _ => Err(failed(one_line(&String::from_utf8_lossy(&output.stderr)))),
    }
}

/// The branch that is checked out. None for a detached head.
pub fn branch(folder: &Path) -> Result<Option<String>> {
    let printed = ask(folder, &["branch", "--show-current"])?.unwrap_or_default();
    Ok(Some(String::from_utf8_lossy(&printed).trim().to_owned()).filter(|name| !name.is_empty()))
}

/// The commit that a workspace is at, asked for early so that git works beside the check. It is only a note.
pub struct Head(Option<Child>);

impl Head {
    pub fn ask(folder: &Path) -> Head {
        let in_repository = crate::project::locate::repository_of(folder).is_some();
        Head(
            in_repository
                .then(|| command(folder, &["rev-parse", "--verify", "--quiet", "HEAD"]).spawn().ok())
                .flatten(),
        )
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
