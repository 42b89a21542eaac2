//! Sharing a list of jobs between two threads.

use std::sync::atomic::{AtomicUsize, Ordering};

/// The limits on nesting are set for the usual stack of a main thread.
const MAIN_STACK_BYTES: usize = 8 << 20;

/// Hands out the numbers below `count`, each once.
pub(crate) struct Jobs {
    taken: AtomicUsize,
    count: usize,
}

impl Jobs {
    pub fn new(count: usize) -> Self {
        Self { taken: AtomicUsize::new(0), count }
    }

    pub fn take(&self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(|| Some(self.taken.fetch_add(1, Ordering::Relaxed)).filter(|&job| job < self.count))
    }
}

/// Runs `here` on this thread and `beside` on another.
pub(crate) fn both<A, B: Send>(here: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(MAIN_STACK_BYTES).spawn_scoped(scope, beside);
        let thread = thread.expect("a thread can be started");
        (here(), thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
