//! The process between loopx and a program, which sees to it that nothing outlives a turn.
//!
//! It is a fork of loopx that never execs, so it may make only async-signal-safe calls and must not allocate. It
//! ends the program's whole tree when the program exits or the lifeline closes, and the system closes the lifeline
//! however loopx dies. On Linux it adopts orphans, so a daemon that left the process group is ended too.

#![allow(unsafe_code)]

use std::io;
use std::mem::zeroed;
use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use libc::{c_int, pid_t};
use loopx_generated::{KILL_GRACE, KILL_PATIENCE};

const LIFELINE: c_int = 0;
const PAUSE: Duration = Duration::from_millis(2);

/// Makes the command's child a supervisor of the real program.
///
/// `lifeline` gets the program's process id at once, and its wait status when its tree is gone. `guard` stays open until then.
pub fn interpose(command: &mut Command, lifeline: RawFd, guard: Option<RawFd>) {
    // SAFETY: the closure, and all that it calls, is async-signal-safe.
    unsafe { command.pre_exec(move || split(lifeline, guard.unwrap_or(lifeline))) };
}

/// Whether whoever started loopx told it to ignore a signal.
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: with no new action, the call only reads.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        libc::sigaction(signal, null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Returns in the program's process only.
unsafe fn split(lifeline: RawFd, guard: RawFd) -> io::Result<()> {
    unsafe {
        let (mut all, mut usual) = (zeroed(), zeroed());
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &all, &mut usual);
        // A signal to loopx's own group must leave the supervisor to clean up.
        libc::setsid();
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                libc::setpgid(0, 0);
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                libc::signal(libc::SIGTERM, libc::SIG_DFL);
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                libc::sigprocmask(libc::SIG_SETMASK, &usual, null_mut());
                Ok(())
            }
            program => {
                libc::setpgid(program, program);
                libc::dup2(lifeline, LIFELINE);
                libc::write(LIFELINE, (&raw const program).cast(), size_of::<pid_t>());
                libc::dup2(guard, LIFELINE + 1);
                close_from(LIFELINE + 2);
                let mut tree = Tree { program, status: None };
                tree.watch(all);
                tree.end();
                if let Some(status) = tree.status {
                    libc::write(LIFELINE, (&raw const status).cast(), size_of::<c_int>());
                }
                libc::_exit(0)
            }
        }
    }
}

unsafe fn close_from(first: c_int) {
    unsafe {
        #[cfg(target_os = "linux")]
        if libc::syscall(libc::SYS_close_range, first, c_int::MAX, 0) == 0 {
            return;
        }
        for descriptor in first..libc::getdtablesize().min(65_536) {
            libc::close(descriptor);
        }
    }
}

struct Tree {
    program: pid_t,
    status: Option<c_int>,
}

impl Tree {
    /// Sleeps until the program exits or the lifeline closes.
    unsafe fn watch(&mut self, mut blocked: libc::sigset_t) {
        extern "C" fn wake(_: c_int) {}
        unsafe {
            libc::signal(libc::SIGCHLD, wake as *const () as libc::sighandler_t);
            libc::sigdelset(&mut blocked, libc::SIGCHLD);
            while self.reap() && self.status.is_none() {
                let mut readable = zeroed();
                libc::FD_SET(LIFELINE, &mut readable);
                if libc::pselect(LIFELINE + 1, &mut readable, null_mut(), null_mut(), null(), &blocked) > 0 {
                    return;
                }
            }
        }
    }

    /// Collects those that have exited, and says whether any process is left.
    unsafe fn reap(&mut self) -> bool {
        loop {
            let mut status = 0;
            match unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) } {
                0 => return true,
                -1 => return unsafe { libc::kill(-self.program, 0) } == 0,
                child if child == self.program => self.status = Some(status),
                _ => {}
            }
        }
    }

    unsafe fn end(&mut self) {
        unsafe {
            if !self.reap() {
                return;
            }
            self.signal(libc::SIGTERM);
            let began = Instant::now();
            while self.reap() && began.elapsed() < KILL_GRACE + KILL_PATIENCE {
                if began.elapsed() >= KILL_GRACE {
                    self.signal(libc::SIGKILL);
                }
                std::thread::sleep(PAUSE);
            }
        }
    }

    /// Signals the program's group and every adopted orphan outside it.
    unsafe fn signal(&self, signal: c_int) {
        unsafe {
            libc::kill(-self.program, signal);
            let mut listing = [0u8; 4096];
            let file = libc::open(c"/proc/thread-self/children".as_ptr(), libc::O_RDONLY);
            let length = libc::read(file, listing.as_mut_ptr().cast(), listing.len()).max(0) as usize;
            libc::close(file);
            // Each id ends in a space, so one that the buffer cut short is left for the next round.
            for word in
                listing[..length].split_inclusive(|&byte| byte == b' ').filter_map(|word| word.strip_suffix(b" "))
            {
                let child = word.iter().fold(0, |id: pid_t, digit| id * 10 + pid_t::from(digit - b'0'));
                if child > 0 && libc::getpgid(child) != self.program {
                    libc::kill(child, signal);
                }
            }
        }
    }
}
