//! Stops the build when the spec has changed since this crate was generated from it.

mod listing;

use std::path::Path;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // A packaged crate travels without its spec.
    if !Path::new(SPEC).is_dir() {
        return Ok(());
    }
    println!("cargo::rerun-if-changed={SPEC}");
    let mut files = Vec::new();
    for (name, path) in listing::list(Path::new(SPEC))? {
        files.push((name, String::from_utf8_lossy(&std::fs::read(path)?).into_owned()));
    }
    if listing::fingerprint(files.iter().map(|(name, text)| (name.as_str(), text.as_str()))) != FINGERPRINT {
        println!("cargo::error=the spec has changed since generated/ was written: run `{COMMAND}`");
    }
    Ok(())
}
