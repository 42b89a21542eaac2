//! All that a command knows of its caller. One process can run many commands, each in a context of its own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use loopx_generated::cli::Globals;
use loopx_generated::support::parse_time;
use rustix::event::{PollFd, PollFlags, poll};

use crate::model::{Event, Result, failure, time};

/// Set for hosts and validators, and holds the key of their turn.
pub const TURN_KEY_VARIABLE: &str = "LOOPX_TURN_KEY";
/// Set beside it, and holds the path of that turn's registry. Agents strip a variable with KEY in its name.
pub const TURN_REGISTRY_VARIABLE: &str = "LOOPX_TURN_REGISTRY";
pub const STORE_VARIABLE: &str = "LOOPX_STORE";
pub const PASSWORD_VARIABLE: &str = "PGPASSWORD";

#[derive(Clone)]
pub struct Context {
    pub globals: Globals,
    /// Where the project is sought, and where relative paths start. It is absolute.
    pub folder: PathBuf,
    pub home: Option<PathBuf>,
    /// It is all that programs inherit.
    pub env: Arc<BTreeMap<OsString, OsString>>,
    pub clock: Clock,
    pub caller: Arc<dyn Caller>,
    pub cancel: Cancel,
}

/// Whoever waits for a command.
pub trait Caller: Send + Sync {
    fn hear(&self, event: Event);

    /// What `-` reads.
    fn input(&self) -> Box<dyn Read> {
        Box::new(io::empty())
    }

    /// Takes what is too long for a reply.
    fn output(&self) -> Box<dyn Write> {
        Box::new(io::sink())
    }
}

#[derive(Clone, Copy)]
pub struct Clock {
    /// The time that decisions are given in place of the real one.
    pub pinned: Option<Timestamp>,
    /// It is read only when it is needed.
    pub zone: fn() -> TimeZone,
}

/// Asks a command to stop in good order. It is a socket, so that a wait for a program ends at once.
#[derive(Clone)]
pub struct Cancel(Arc<(UnixStream, UnixStream)>);

impl Context {
    /// The clock and the home folder are those that `env` gives.
    pub fn new(
        globals: Globals,
        folder: PathBuf,
        env: impl IntoIterator<Item = (OsString, OsString)>,
        caller: Arc<dyn Caller>,
    ) -> Result<Context> {
        let cancel =
            Cancel(Arc::new(UnixStream::pair().map_err(|why| failure!(Fault, "cannot open a socket: {why}"))?));
        let (env, clock) = (Arc::new(BTreeMap::from_iter(env)), Clock { pinned: None, zone: TimeZone::system });
        let mut context = Context { globals, folder, home: None, env, clock, caller, cancel };
        let pinned = context.variable("LOOPX_NOW").map(|text| parse_time(&text.to_string_lossy())).transpose();
        context.clock.pinned = pinned.map_err(|why| failure!(Usage, "LOOPX_NOW: {why}"))?;
        context.home = context.path_in("HOME");
        Ok(context)
    }

    /// An empty one counts as unset.
    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        self.env.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    pub fn text_in(&self, variable: &str) -> Option<String> {
        self.variable(variable)?.to_str().map(str::to_owned)
    }

    pub fn path_in(&self, variable: &str) -> Option<PathBuf> {
        self.variable(variable).map(|path| self.path(path))
    }

    pub fn in_home(&self, name: &str) -> Option<PathBuf> {
        self.home.as_ref().map(|home| home.join(name))
    }

    /// What a path means to the caller.
    pub fn path(&self, typed: impl AsRef<Path>) -> PathBuf {
        self.folder.join(typed).components().collect()
    }

    /// The same, with its links followed if it exists.
    pub fn real_path(&self, typed: &Path) -> PathBuf {
        self.path(typed).canonicalize().unwrap_or_else(|_| self.path(typed))
    }

    pub fn tell(&self, event: Event) {
        self.caller.hear(event);
    }

    pub fn warn(&self, text: String) {
        self.tell(Event::Warning(&text));
    }
}

impl Clock {
    /// Stored times have microseconds, so a printed time names its row exactly.
    pub fn now(self) -> Timestamp {
        time::from_micros(self.pinned.unwrap_or_else(Timestamp::now).as_microsecond())
    }
}

impl Cancel {
    /// Any byte that is written to it cancels, which a signal handler can do.
    pub fn trigger(&self) -> io::Result<UnixStream> {
        self.0.1.try_clone()
    }

    /// Readable from the first request on, since nothing reads it.
    pub fn watched(&self) -> PollFd<'_> {
        PollFd::new(&self.0.0, PollFlags::IN)
    }

    pub fn is_asked(&self) -> bool {
        self.sleep(Duration::ZERO)
    }

    /// Sleeps, unless a request comes first; says whether one has come.
    pub fn sleep(&self, span: Duration) -> bool {
        match poll(&mut [self.watched()], span.try_into().ok().as_ref()) {
            Ok(ready) => ready > 0,
            Err(_) => !span.is_zero() && self.is_asked(),
        }
    }
}
