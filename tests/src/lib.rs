//! Drives the real `loopx` and `loopxc` binaries.

pub mod looping;
mod project;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

pub use project::{Project, Reply, eventually, host_result, made_up_key, quote};

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are in a workspace")
}

/// The debug build of one of the workspace's binaries, which has the crash points.
///
/// Cargo builds only a package's own binaries for its tests, so they are built here, once a process.
pub fn bin(name: &str) -> PathBuf {
    static BUILD: Once = Once::new();
    let test = std::env::current_exe().expect("the test has a path");
    let target = test.ancestors().nth(3).expect("a test lies in TARGET/PROFILE/deps");
    BUILD.call_once(|| {
        let built = cargo().args(["build", "--quiet", "--workspace", "--bins", "--target-dir"]).arg(target).status();
        assert!(built.expect("cargo starts").success(), "the binaries build");
    });
    target.join("debug").join(name)
}

/// Cargo in this repository, as if a person had started it.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository());
    // Build scripts that watch these would run again, and rebuild all that follows them.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo
}
