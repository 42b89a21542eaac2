//! Reads a spec as it stands in a git revision, without touching the checkout.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use loopx_dsl::model::Source;

use super::{MAX_BYTES, is_spec, listing};

fn git(folder: &Path, arguments: &[&str], input: &str) -> Result<Vec<u8>> {
    // From a file, since git would stop reading a pipe while its own output waits to be read.
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let output = Command::new("git").arg("-C").arg(folder).args(arguments).stdin(stdin).output();
    let output = output.context("cannot start git")?;
    ensure!(output.status.success(), "git says: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}

/// `tree` is git's name for a folder, such as `main:./spec`, as seen from `folder`.
pub fn read_revision(folder: &Path, tree: &str) -> Result<Vec<Source>> {
    let listed = git(folder, &["ls-tree", "-r", "-z", "--long", "--full-tree", "--end-of-options", tree], "")?;
    let listed = String::from_utf8_lossy(&listed);
    let (mut entries, mut objects, mut total_bytes) = (Vec::new(), String::new(), 0);
    for entry in listed.split_terminator('\0') {
        let (details, name) = entry.split_once('\t').unwrap_or_default();
        let [mode, "blob", object, bytes] = details.split_whitespace().collect::<Vec<_>>()[..] else { continue };
        if name.split('/').any(|part| part.starts_with('.')) || !listing::has_spec_extension(name) {
            continue;
        }
        ensure!(mode != "120000", "`{name}` is a symbolic link there; check the revision out and name its folder");
        let bytes: usize = bytes.parse()?;
        total_bytes += bytes as u64;
        ensure!(total_bytes <= MAX_BYTES, "`{name}` takes the spec past {} MiB", MAX_BYTES >> 20);
        entries.push((name, bytes));
        objects += &format!("{object}\n");
    }
    ensure!(entries.iter().any(|(name, _)| is_spec(name)), "it holds no .loopx file");
    let contents = git(folder, &["cat-file", "--batch=%(objectsize)"], &objects)?;
    let (mut files, mut rest) = (Vec::new(), &contents[..]);
    for (name, bytes) in entries {
        let body = rest.strip_prefix(format!("{bytes}\n").as_bytes()).and_then(|body| body.split_at_checked(bytes + 1));
        let (line, after) = body.with_context(|| format!("git cannot read `{name}`"))?;
        let text = str::from_utf8(&line[..bytes]).map_err(|_| anyhow!("`{name}` is not UTF-8"))?;
        files.push(Source { name: name.into(), text: text.into() });
        rest = after;
    }
    files.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(files)
}
