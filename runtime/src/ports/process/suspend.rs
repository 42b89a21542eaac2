//! Ctrl-Z. A program runs in a session of its own, which the terminal cannot stop, so loopx stops it before itself.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::consts::{SIGSTOP, SIGTSTP};

use super::supervisor;

#[derive(Default)]
struct Flags {
    /// No program runs, so the signal simply stops loopx.
    idle: Arc<AtomicBool>,
    asked: Arc<AtomicBool>,
}

/// While it lives, a request to stop waits for [`Suspension::obey`].
pub struct Suspension(&'static Flags);

impl Suspension {
    pub fn defer() -> io::Result<Suspension> {
        static FLAGS: OnceLock<Flags> = OnceLock::new();
        let is_first = FLAGS.set(Flags::default()).is_ok();
        let flags = FLAGS.get_or_init(Flags::default);
        if is_first && !supervisor::is_ignored(SIGTSTP) {
            signal_hook::flag::register(SIGTSTP, flags.asked.clone())?;
            signal_hook::flag::register_conditional_default(SIGTSTP, flags.idle.clone())?;
        }
        flags.asked.store(false, Ordering::SeqCst);
        flags.idle.store(false, Ordering::SeqCst);
        Ok(Suspension(flags))
    }

    /// If loopx was asked to stop: stops the program's tree and loopx, and returns when both go on. Says whether it did.
    pub fn obey(&self, supervisor: Pid, program: Pid) -> bool {
        if !self.0.asked.swap(false, Ordering::SeqCst) {
            return false;
        }
        // A process that has gone meanwhile needs no signal.
        let _ = kill_process_group(program, Signal::STOP);
        let (mut tree, mut next) = (children(supervisor), 0);
        while let Some(&process) = tree.get(next) {
            let _ = kill_process(process, Signal::STOP);
            tree.extend(children(process));
            next += 1;
        }
        let _ = signal_hook::low_level::raise(SIGSTOP);
        tree.into_iter().rev().for_each(|process| _ = kill_process(process, Signal::CONT));
        let _ = kill_process_group(program, Signal::CONT);
        true
    }
}

impl Drop for Suspension {
    fn drop(&mut self) {
        self.0.idle.store(true, Ordering::SeqCst);
    }
}

/// Only Linux lists them. Claude Code gives its commands groups of their own.
fn children(parent: Pid) -> Vec<Pid> {
    let threads = std::fs::read_dir(format!("/proc/{}/task", parent.as_raw_nonzero())).into_iter().flatten().flatten();
    let listed: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    listed.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
}
