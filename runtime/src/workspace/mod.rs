//! What a turn changed in its workspace, judged by content and never by the host's words.

mod git;
mod listing;
mod snapshot;
mod watch;

pub use git::{Head, branch};
pub use snapshot::{Snapshot, content_digest};
pub use watch::Watch;
