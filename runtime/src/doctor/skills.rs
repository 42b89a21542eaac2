//! The installed slash commands, as a dry run of their installation sees them.

use loopx_generated::{FileStatus, SkillSurface};

use super::{Check, Diagnosis};
use crate::Error;
use crate::start::skills::{self, Operation};

impl Diagnosis {
    pub(super) fn examine_skills(&mut self, surface: SkillSurface) {
        let files = match skills::apply(surface, Operation::Install { with_bridge: false }, true) {
            // It has no folder on this machine.
            Err(Error::Refused(_)) => Vec::new(),
            looked => self.attempt(Check::Skills, None, looked).unwrap_or_default(),
        };
        let those = |status: FileStatus, state: &str| {
            let mut paths = files.iter().filter(|file| file.status == status).map(|file| file.path.display());
            Some(match (paths.next()?, paths.count()) {
                (first, 0) => format!("{first} is {state}"),
                (first, more) => format!("{first} and {more} more are {state}"),
            })
        };
        self.notes.extend(those(FileStatus::SkippedUserFile, "your own, which loopx leaves alone."));
        // Not to install them at all is a choice.
        if files.iter().any(|file| matches!(file.status, FileStatus::Unchanged | FileStatus::Updated)) {
            let problems = [those(FileStatus::Updated, "out of date or edited"), those(FileStatus::Created, "missing")];
            let mend = format!("install the skills again with `loopx slash-commands --install --surface {surface}`");
            self.report(
                Check::Skills,
                None,
                problems.into_iter().flatten().map(|problem| format!("{problem}; {mend}")),
            );
        }
    }
}
