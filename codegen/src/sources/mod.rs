//! Reads a spec's folder.

mod git;
mod listing;

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
pub(crate) use git::read_revision;
use loopx_dsl::model::Source;

const MAX_BYTES: u64 = 16 << 20;

/// The `*.loopx` files, catalogues, scenarios and texts in the folder and below it, sorted by name.
pub fn read(dir: &Path) -> Result<Vec<Source>> {
    let shown = dir.display();
    ensure!(dir.exists(), "there is no folder `{shown}`; name the folder that holds the spec's .loopx files");
    ensure!(dir.is_dir(), "`{shown}` is a file; name the folder that holds the spec's .loopx files");
    let files = listing::list(dir).with_context(|| format!("cannot read the folder `{shown}`"))?;
    ensure!(
        files.iter().any(|(name, _)| is_spec(name)),
        "`{shown}` holds no .loopx file; name the folder that holds the spec"
    );
    let mut total_bytes = 0;
    let mut read_one = |name: String, path: &Path| {
        let unreadable = || format!("cannot read `{}`", path.display());
        let metadata = path.metadata().with_context(unreadable)?;
        ensure!(metadata.is_file(), "`{}` is not a plain file", path.display());
        total_bytes += metadata.len();
        ensure!(total_bytes <= MAX_BYTES, "`{}` takes the spec past {} MiB", path.display(), MAX_BYTES >> 20);
        let text = String::from_utf8(std::fs::read(path).with_context(unreadable)?)
            .map_err(|_| anyhow!("`{}` is not UTF-8; save it with that encoding", path.display()))?;
        Ok(Source { name, text })
    };
    files.into_iter().map(|(name, path)| read_one(name, &path)).collect()
}

fn is_spec(name: &str) -> bool {
    name.ends_with(".loopx")
}

/// Changes whenever a file of the spec does, except in its BOM or line ends.
pub(crate) fn fingerprint(files: &[Source]) -> String {
    listing::fingerprint(files.iter().map(|file| (file.name.as_str(), file.text.as_str())))
}
