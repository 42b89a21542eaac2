//! Running an outside program: its own process group, bounded output, a deadline, and nothing left behind.

pub mod supervisor;
mod suspend;

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::ops::ControlFlow;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use loopx_generated::{INTERRUPT_GRACE, LOG_MAX_BYTES, RESULT_GRACE};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Signal, kill_process};

use self::suspend::Suspension;
use super::{Cancel, Context};

/// A listener is woken this often even if the program is silent.
const PULSE: Duration = Duration::from_millis(250);

/// Where and how the programs of one turn or command run.
pub struct Surroundings {
    pub context: Context,
    pub folder: PathBuf,
    /// Laid over the caller's. A variable without a value is withheld.
    pub env: Vec<(&'static str, Option<OsString>)>,
    /// A lock that stays held until a program's whole tree is gone, even if loopx is killed.
    pub guard: Option<File>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Exited(i32),
    Signalled,
    TimedOut,
    /// The command was cancelled.
    Interrupted,
    /// The listener had heard enough.
    Stopped,
}

impl Exit {
    /// loopx ended the program.
    pub fn is_cut_short(self) -> bool {
        matches!(self, Exit::TimedOut | Exit::Interrupted | Exit::Stopped)
    }
}

pub struct Ran {
    pub exit: Exit,
    /// The end of both streams, as they came.
    pub output: String,
}

/// The program's standard input, and a listener's other ways to steer it.
#[derive(Default)]
pub struct Input {
    pending: VecDeque<u8>,
    /// Otherwise it closes when all is written.
    pub keep_open: bool,
    /// The program gets SIGINT, and a moment to say what it used, before it is ended.
    pub interrupts_first: bool,
    /// If set, only what the listener puts here is logged of standard output.
    pub logged: Option<Vec<u8>>,
    last_moment: Option<Instant>,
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

    /// Nothing more is wanted of the program. It is stopped unless it soon exits by itself.
    pub fn wrap_up(&mut self) {
        self.last_moment.get_or_insert_with(|| Instant::now() + RESULT_GRACE);
    }
}

/// Hears standard output as it comes, and nothing now and then. It may answer or stop the program.
pub type Listener<'a> = &'a mut dyn FnMut(&[u8], &mut Input) -> ControlFlow<()>;

impl Surroundings {
    /// The caller's own.
    pub fn of(context: &Context) -> Surroundings {
        Surroundings { context: context.clone(), folder: context.folder.clone(), env: Vec::new(), guard: None }
    }

    /// The executable that a name stands for, if there is one.
    pub fn find(&self, program: &str) -> Option<PathBuf> {
        let path = self.context.variable("PATH").unwrap_or("/usr/bin:/bin".as_ref());
        let folders = std::env::split_paths(path).map(|folder| self.folder.join(folder));
        which::which_in(program, std::env::join_paths(folders).ok(), &self.folder).ok()
    }

    /// A command for [`Surroundings::run`], to which the caller may add.
    pub fn command(&self, argv: &[String]) -> Command {
        let mut command = Command::new(argv.first().map_or("", String::as_str));
        command.args(argv.iter().skip(1)).current_dir(&self.folder).env_clear().envs(&*self.context.env);
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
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
    ) -> io::Result<Ran> {
        let (mut lifeline, far_end) = UnixStream::pair()?;
        let suspension = Suspension::defer()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        supervisor::interpose(&mut command, far_end.as_raw_fd(), self.guard.as_ref().map(File::as_raw_fd));
        let mut child = command.spawn()?;
        drop(far_end);
        let mut running = Running {
            supervisor: Pid::from_child(&child),
            program: Pid::from_raw(read_number(&mut lifeline)?).ok_or(ErrorKind::InvalidData)?,
            suspension,
            cancel: self.context.cancel.clone(),
            deadline: timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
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
        let finished = running.attend(listener);
        drop(running);
        child.wait()?;
        finished
    }
}

fn read_number(lifeline: &mut UnixStream) -> io::Result<i32> {
    let mut bytes = [0; size_of::<i32>()];
    lifeline.read_exact(&mut bytes).map(|()| i32::from_ne_bytes(bytes))
}

fn nonblocking(pipe: impl Into<OwnedFd>) -> io::Result<File> {
    let file = File::from(pipe.into());
    rustix::io::ioctl_fionbio(&file, true)?;
    Ok(file)
}

struct Running {
    supervisor: Pid,
    program: Pid,
    suspension: Suspension,
    cancel: Cancel,
    /// Of the program's time or, once it is cut short, of the moment that it has to answer SIGINT.
    deadline: Option<Instant>,
    stdin: Option<File>,
    /// Standard output, then standard error.
    streams: [Option<File>; 2],
    lifeline: UnixStream,
    input: Input,
    output: VecDeque<u8>,
    /// Why loopx ended the program, if it did.
    cut_short: Option<Exit>,
}

impl Running {
    fn attend(&mut self, listener: Listener) -> io::Result<Ran> {
        loop {
            self.feed();
            let tree_is_gone = self.wait()?;
            // Once the tree is gone the pipes hold a bounded rest; before, one read each keeps the deadline in view.
            for _ in 0..if tree_is_gone { 64 } else { 1 } {
                self.hear(listener);
            }
            if tree_is_gone {
                let status = read_number(&mut self.lifeline).map(ExitStatus::from_raw);
                let natural = status.ok().and_then(|status| status.code()).map_or(Exit::Signalled, Exit::Exited);
                let output = String::from_utf8_lossy(self.output.make_contiguous()).into_owned();
                return Ok(Ran { exit: self.cut_short.unwrap_or(natural), output });
            }
            let before = Instant::now();
            if self.suspension.obey(self.supervisor, self.program) {
                // Time in which it could not work is not its own.
                for limit in [&mut self.deadline, &mut self.input.last_moment].into_iter().flatten() {
                    *limit += before.elapsed();
                }
            }
            self.tell(listener, &[]);
            let has_come = |limit: Option<Instant>| limit.is_some_and(|limit| Instant::now() >= limit);
            match self.cut_short {
                Some(_) if has_come(self.deadline) => self.end_tree(),
                Some(_) => {}
                None if has_come(self.input.last_moment) => self.end(Exit::Stopped),
                None if has_come(self.deadline) => self.end(Exit::TimedOut),
                None if self.cancel.is_asked() => self.end(Exit::Interrupted),
                None => {}
            }
        }
    }

    /// Sleeps until there is something to do, and says whether the supervisor has reported.
    fn wait(&self) -> io::Result<bool> {
        let mut watched = vec![PollFd::new(&self.lifeline, PollFlags::IN)];
        watched.extend(self.streams.iter().flatten().map(|stream| PollFd::new(stream, PollFlags::IN)));
        let hungry = self.stdin.as_ref().filter(|_| !self.input.pending.is_empty());
        watched.extend(hungry.map(|stdin| PollFd::new(stdin, PollFlags::OUT)));
        watched.extend(self.cut_short.is_none().then(|| self.cancel.watched()));
        let left = self.deadline.map_or(PULSE, |deadline| deadline.saturating_duration_since(Instant::now()));
        match poll(&mut watched, left.min(PULSE).try_into().ok().as_ref()) {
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
                    if index > 0 || self.input.logged.is_none() {
                        self.log(&buffer[..length]);
                    }
                    if index == 0 {
                        self.tell(listener, &buffer[..length]);
                    }
                }
            }
        }
    }

    fn tell(&mut self, listener: Listener, bytes: &[u8]) {
        let has_heard_enough = self.cut_short == Some(Exit::Stopped) && !self.input.interrupts_first;
        if !has_heard_enough && listener(bytes, &mut self.input).is_break() {
            self.end(Exit::Stopped);
        }
        let logged = self.input.logged.as_mut().map(std::mem::take);
        self.log(&logged.unwrap_or_default());
    }

    fn log(&mut self, bytes: &[u8]) {
        self.output.extend(bytes);
        self.output.drain(..self.output.len().saturating_sub(LOG_MAX_BYTES as usize));
    }

    fn end(&mut self, why: Exit) {
        if self.cut_short.is_some() {
            return;
        }
        self.cut_short = Some(why);
        if self.input.interrupts_first && kill_process(self.program, Signal::INT).is_ok() {
            self.deadline = Some(Instant::now() + INTERRUPT_GRACE);
        } else {
            self.end_tree();
        }
    }

    fn end_tree(&mut self) {
        self.deadline = None;
        // It fails only if the supervisor has already gone.
        let _ = self.lifeline.shutdown(Shutdown::Write);
    }
}

/// Dies as a crash does: at once, with nothing flushed or cleaned up.
pub fn kill_self() -> ! {
    let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    std::process::abort()
}
