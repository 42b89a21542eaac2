//! `loopxc build`: from a checked spec to files on disk.

use std::path::Path;

use anyhow::{Result, bail};
use loopx_dsl::model::Spec;

use crate::output::{self, Change, File, Origin};
use crate::{docs, rust, schema};

fn files(spec: &Spec, origin: &Origin) -> Vec<File> {
    let mut files = rust::generate(spec, origin);
    files.extend(schema::generate(spec, origin));
    files.extend(docs::generate(spec, origin));
    files
}

/// Writes what has changed, or with `check_only` fails if anything has. Gives a line for each change.
pub fn build(spec: &Spec, dir: &Path, check_only: bool) -> Result<String> {
    let origin = Origin::of(dir)?;
    let files = files(spec, &origin);
    let changes = output::plan(&origin, &files)?;
    if changes.is_empty() {
        return Ok(format!("all {} generated files are up to date\n", files.len()));
    }
    if check_only {
        let paths: String = changes.iter().map(|change| format!("\n  {}", change.path().display())).collect();
        bail!("these files are stale; run `{}`{paths}", crate::output::command_for(&dir.to_string_lossy()));
    }
    let mut report = String::new();
    for change in &changes {
        change.apply()?;
        let verb = if matches!(change, Change::Write(..)) { "wrote" } else { "removed" };
        report += &format!("{verb} {}\n", change.path().display());
    }
    Ok(report)
}
