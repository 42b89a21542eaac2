//! Running an outside program: its own process group, bounded output, a deadline, and nothing left behind.

pub mod interrupt;
mod supervisor;

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::ops::ControlFlow;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use loopx_generated::LOG_MAX_BYTES;
use rustix::event::{PollFd, PollFlags, poll};

/// Where and how the programs of one turn or command run.
pub struct Surroundings {
    pub folder: PathBuf,
    /// A variable that is empty here is withheld.
    pub env: Vec<(&'static str, OsString)>,
    /// A lock that stays held until a program's whole tree is gone, even if loopx is killed.
    pub guard: Option<File>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled,
    TimedOut,
    /// loopx got SIGINT or SIGTERM.
    Interrupted,
    /// The listener had heard enough.
    Stopped,
}

pub struct Finished {
    pub ending: Ending,
    /// The end of both streams, as they came.
    pub output: String,
}

/// The program's standard input. It closes when all is written, unless it is kept open.
#[derive(Default)]
pub struct Input {
    pending: VecDeque<u8>,
    pub keep_open: bool,
}

impl Input {
    pub fn of(bytes: impl AsRef<[u8]>) -> Input {
        let mut input = Input::default();
        input.send(bytes);
        input
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.pending.extend(bytes.as_ref());
    }
}

/// Hears standard output as it comes, and may answer or stop the program.
pub type Listener<'a> = &'a mut dyn FnMut(&[u8], &mut Input) -> ControlFlow<()>;

pub fn shell(line: &str) -> Vec<String> {
    vec!["sh".into(), "-c".into(), line.into()]
}

/// The command as someone would type it.
pub fn command_line(argv: &[String]) -> String {
    match argv {
        [shell, flag, line] if shell == "sh" && flag == "-c" => line.clone(),
        _ => crate::text::shell_line(argv),
    }
}

impl Surroundings {
    /// The executable that a name stands for, if there is one.
    pub fn find(&self, program: &str) -> Option<PathBuf> {
        let runnable =
            |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
        if program.contains('/') {
            return Some(self.folder.join(program)).filter(runnable);
        }
        let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        std::env::split_paths(&path).map(|folder| self.folder.join(folder).join(program)).find(runnable)
    }

    /// A command for [`Surroundings::run`], to which the caller may add.
    pub fn command(&self, argv: &[String]) -> Command {
        let mut command = Command::new(argv.first().map_or("", String::as_str));
        command.args(argv.iter().skip(1)).current_dir(&self.folder);
        for (name, value) in &self.env {
            if value.is_empty() {
                command.env_remove(name)
            } else {
                command.env(name, value)
            };
        }
        command
    }

    pub fn run(
        &self,
        mut command: Command,
        input: Input,
        timeout: Option<Duration>,
        listener: Listener,
    ) -> io::Result<Finished> {
        let (lifeline, far_end) = UnixStream::pair()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        supervisor::interpose(&mut command, far_end.as_raw_fd(), self.guard.as_ref().map(File::as_raw_fd));
        let mut child = command.spawn()?;
        drop(far_end);
        let mut running = Running {
            stdin: child.stdin.take().map(nonblocking).transpose()?,
            streams: [
                child.stdout.take().map(nonblocking).transpose()?,
                child.stderr.take().map(nonblocking).transpose()?,
            ],
            lifeline,
            input,
            output: VecDeque::new(),
            cut_short: None,
        };
        let finished = running.attend(timeout.and_then(|timeout| Instant::now().checked_add(timeout)), listener);
        drop(running);
        child.wait()?;
        finished
    }
}

fn nonblocking(pipe: impl Into<OwnedFd>) -> io::Result<File> {
    let file = File::from(pipe.into());
    rustix::io::ioctl_fionbio(&file, true)?;
    Ok(file)
}

struct Running {
    stdin: Option<File>,
    /// Standard output, then standard error.
    streams: [Option<File>; 2],
    lifeline: UnixStream,
    input: Input,
    output: VecDeque<u8>,
    /// Why loopx ended the program, if it did.
    cut_short: Option<Ending>,
}

impl Running {
    fn attend(&mut self, deadline: Option<Instant>, listener: Listener) -> io::Result<Finished> {
        loop {
            self.feed();
            let tree_is_gone = self.wait(deadline)?;
            // Once the tree is gone the pipes hold a bounded rest; before, one read each keeps the deadline in view.
            for _ in 0..if tree_is_gone { 64 } else { 1 } {
                self.hear(listener);
            }
            if tree_is_gone {
                let mut status = [0; size_of::<i32>()];
                let status =
                    self.lifeline.read_exact(&mut status).map(|()| ExitStatus::from_raw(i32::from_ne_bytes(status)));
                let natural = status.ok().and_then(|status| status.code()).map_or(Ending::Signalled, Ending::Exited);
                let output = String::from_utf8_lossy(self.output.make_contiguous()).into_owned();
                return Ok(Finished { ending: self.cut_short.unwrap_or(natural), output });
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                self.end(Ending::TimedOut);
            } else if interrupt::arrived() {
                self.end(Ending::Interrupted);
            }
        }
    }

    /// Sleeps until there is something to do, and says whether the supervisor has reported.
    fn wait(&self, deadline: Option<Instant>) -> io::Result<bool> {
        let mut watched = vec![PollFd::new(&self.lifeline, PollFlags::IN)];
        watched.extend(self.streams.iter().flatten().map(|stream| PollFd::new(stream, PollFlags::IN)));
        let hungry = self.stdin.as_ref().filter(|_| !self.input.pending.is_empty());
        watched.extend(hungry.map(|stdin| PollFd::new(stdin, PollFlags::OUT)));
        let mut timeout = None;
        if self.cut_short.is_none() {
            watched.extend(interrupt::watched());
            timeout = deadline.and_then(|deadline| deadline.saturating_duration_since(Instant::now()).try_into().ok());
        }
        match poll(&mut watched, timeout.as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => Ok(!watched[0].revents().is_empty()),
            Err(error) => Err(error.into()),
        }
    }

    fn feed(&mut self) {
        if let Some(stdin) = self.stdin.as_mut().filter(|_| !self.input.pending.is_empty()) {
            match stdin.write(self.input.pending.make_contiguous()) {
                Ok(written) => drop(self.input.pending.drain(..written)),
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                // A program need not read its input.
                Err(_) => self.stdin = None,
            }
        }
        if self.input.pending.is_empty() && !self.input.keep_open {
            self.stdin = None;
        }
    }

    fn hear(&mut self, listener: Listener) {
        for index in 0..self.streams.len() {
            let Some(stream) = &mut self.streams[index] else { continue };
            let mut buffer = [0; 16 * 1024];
            match stream.read(&mut buffer) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Ok(0) | Err(_) => self.streams[index] = None,
                Ok(length) => {
                    self.output.extend(&buffer[..length]);
                    self.output.drain(..self.output.len().saturating_sub(LOG_MAX_BYTES as usize));
                    let listening = index == 0 && self.cut_short != Some(Ending::Stopped);
                    if listening && listener(&buffer[..length], &mut self.input).is_break() {
                        self.end(Ending::Stopped);
                    }
                }
            }
        }
    }

    fn end(&mut self, why: Ending) {
        if self.cut_short.is_none() {
            self.cut_short = Some(why);
            // It fails only if the supervisor has already gone.
            let _ = self.lifeline.shutdown(Shutdown::Write);
        }
    }
}

/// Dies as a crash does: at once, with nothing flushed or cleaned up.
pub fn kill_self() -> ! {
    let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    std::process::abort()
}
