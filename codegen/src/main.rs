//! The `loopxc` program.

use std::process::ExitCode;

/// A run makes many small values and is soon over. The system's allocator would spend a quarter of it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// More threads would take longer to start than they save.
const MOST_THREADS: usize = 4;

/// As much as a main thread has, since any thread may walk the deepest condition.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).use_current_thread();
    pool.build_global().expect("threads can be started");
    loopxc::run()
}
