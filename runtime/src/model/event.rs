//! What a command tells its caller while it works.

use std::path::Path;

use loopx_generated::settlement::State;
use loopx_generated::{Host, HostAccess, Quota};

use super::{Journal, Totals};

#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// Something failed, and the command goes on.
    Warning(&'a str),
    Notice(&'a str),
    /// From here on the command stops in good order if it is cancelled.
    Cancellable,
    /// With the workspace.
    LoopBegan(Host, HostAccess, &'a Path),
    Round(Quota, Totals),
    /// With what the turn is about, in a few words.
    Entered(State, &'a Journal, &'a str),
    /// With the same words.
    Settled(&'a Journal, &'a str),
    /// The same, for a turn that an earlier process left open.
    Recovered(&'a Journal, &'a str),
    /// For what.
    Waiting(&'a str),
    TryingChecks,
    Auditing,
    /// With why it failed, if it did.
    Audited(Option<&'a str>),
}
