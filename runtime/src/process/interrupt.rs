//! SIGINT, SIGTERM and SIGHUP as something to poll, for the commands that stop in good order.

use std::os::unix::net::UnixStream;
use std::sync::OnceLock;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::{Error, Result};

/// Readable from the first signal on, since nothing reads it.
static SIGNALLED: OnceLock<UnixStream> = OnceLock::new();

pub fn catch() -> Result<()> {
    let install = || -> std::io::Result<()> {
        let (reader, writer) = UnixStream::pair()?;
        if SIGNALLED.set(reader).is_ok() {
            signal_hook::low_level::pipe::register(SIGINT, writer.try_clone()?)?;
            // Under `nohup` it stays ignored.
            if !super::supervisor::is_ignored(SIGHUP) {
                signal_hook::low_level::pipe::register(SIGHUP, writer.try_clone()?)?;
            }
            signal_hook::low_level::pipe::register(SIGTERM, writer)?;
        }
        Ok(())
    };
    install().map_err(|error| Error::Fault(format!("cannot catch signals: {error}")))
}

pub(super) fn watched() -> Option<PollFd<'static>> {
    SIGNALLED.get().map(|reader| PollFd::new(reader, PollFlags::IN))
}

pub fn arrived() -> bool {
    sleep(Duration::ZERO)
}

/// Sleeps, unless a signal comes first; says whether one has come.
pub fn sleep(span: Duration) -> bool {
    let mut watched: Vec<_> = watched().into_iter().collect();
    match poll(&mut watched, span.try_into().ok().as_ref()) {
        Ok(ready) => ready > 0,
        Err(_) => !span.is_zero() && arrived(),
    }
}
