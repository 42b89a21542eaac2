//! Reads a spec as it stands in a git revision, without touching the checkout.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use loopx_dsl::model::Source;

use super::{MAX_BYTES, listing};

fn git(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new("git").arg("-C").arg(folder).args(arguments).output().context("cannot start git")?;
    ensure!(output.status.success(), "git says: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}

/// `tree` is git's name for a folder, such as `main:./spec`, as seen from `folder`.
pub fn read_revision(folder: &Path, tree: &str) -> Result<Vec<Source>> {
    let listed = git(folder, &["ls-tree", "-r", "-z", "--long", "--full-tree", "--end-of-options", tree])?;
    let (mut files, mut total_bytes) = (Vec::new(), 0);
    for entry in String::from_utf8_lossy(&listed).split_terminator('\0') {
        let (details, name) = entry.split_once('\t').unwrap_or_default();
        let [mode, "blob", object, bytes] = details.split_whitespace().collect::<Vec<_>>()[..] else { continue };
        if name.split('/').any(|part| part.starts_with('.')) || !listing::has_spec_extension(name) {
            continue;
        }
        ensure!(mode != "120000", "`{name}` is a symbolic link there; check the revision out and name its folder");
        total_bytes += bytes.parse::<u64>()?;
        ensure!(total_bytes <= MAX_BYTES, "`{name}` takes the spec past {} MiB", MAX_BYTES >> 20);
        let text = String::from_utf8(git(folder, &["cat-file", "blob", object])?);
        files.push(Source { name: name.into(), text: text.map_err(|_| anyhow!("`{name}` is not UTF-8"))? });
    }
    ensure!(
        files.iter().any(|file| file.name.ends_with(".loopx") && !file.name.contains('/')),
        "it holds no .loopx file"
    );
    files.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(files)
}
