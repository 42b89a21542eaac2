//! Running git in a workspace. It only reads.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::model::{Error, Result, failure, one_line};
use crate::ports::{Context, PASSWORD_VARIABLE, STORE_VARIABLE, Surroundings, locate};

/// Set inside git's own hooks, where they would make it look at another repository.
const REDIRECTS: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

fn command(context: &Context, folder: &Path, args: &[&str]) -> Command {
    let here = Surroundings::of(context);
    // By its path, it starts without a copy of this process.
    let mut command = here.command(&[here.find("git").map_or("git".into(), |git| git.to_string_lossy().into_owned())]);
    // The workspace's own git settings must not get to run a monitor of their choosing.
    command.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-C"]).arg(folder).args(args);
    for name in REDIRECTS.into_iter().chain([STORE_VARIABLE, PASSWORD_VARIABLE]) {
        command.env_remove(name);
    }
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// What git prints, or none if it answers no by its exit code.
pub(super) fn ask(context: &Context, folder: &Path, args: &[&str]) -> Result<Option<Vec<u8>>> {
    let failed = |why: String| failure!(Fault, "git cannot read the workspace {}: {why}", folder.display());
    let output =
        command(context, folder, args).output().map_err(|error| failed(format!("it did not start ({error})")))?;
    match output.status.code() {
        Some(0) => Ok(Some(output.stdout)),
        Some(1) if output.stderr.is_empty() => Ok(None),
        None if context.cancel.is_asked() => Err(Error::interrupted()),
        _ => Err(failed(one_line(&String::from_utf8_lossy(&output.stderr)))),
    }
}

/// The branch that is checked out. None for a detached head.
pub fn branch(context: &Context, folder: &Path) -> Result<Option<String>> {
    let printed = ask(context, folder, &["branch", "--show-current"])?.unwrap_or_default();
    Ok(Some(String::from_utf8_lossy(&printed).trim().to_owned()).filter(|name| !name.is_empty()))
}

/// The commit that a workspace is at, asked for early so that git works beside the check. It is only a note.
pub struct HeadCommit(Option<Child>);

impl HeadCommit {
    pub fn ask(context: &Context, folder: &Path) -> HeadCommit {
        let spawn = |_| command(context, folder, &["rev-parse", "--verify", "--quiet", "HEAD"]).spawn().ok();
        HeadCommit(locate::repository_of(folder).and_then(spawn))
    }

    pub fn commit(mut self) -> Option<String> {
        let output = self.0.take()?.wait_with_output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

impl Drop for HeadCommit {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.wait();
        }
    }
}
