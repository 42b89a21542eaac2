//! `loopxc build`: from a checked spec to files on disk.

use std::path::PathBuf;

use anyhow::{Result, bail};
use loopx_dsl::model::Spec;

use crate::diagnostics::sound;
use crate::output::{self, Change, File, Origin};
use crate::terminal::{inert, say};
use crate::{check, docs, rust, schema, sources};

#[derive(clap::Args)]
pub struct Build {
    /// The spec's folder
    #[arg(default_value = "spec")]
    dir: PathBuf,
    /// Write nothing, and fail if a generated file is stale
    #[arg(long)]
    check: bool,
}

impl Build {
    /// Returns whether the spec is free of errors.
    pub fn run(self) -> Result<bool> {
        let compiled = check::compile(sources::read(&self.dir)?);
        let Some(spec) = sound(&compiled, &self.dir) else { return Ok(false) };
        let origin = Origin::of(&self.dir)?;
        let files = generate(spec, &origin);
        let changes = output::plan(&origin, &files)?;
        if changes.is_empty() {
            say(&format!("all {} generated files are up to date", files.len()))?;
        } else if self.check {
            let paths: String = changes.iter().map(|change| format!("\n  {}", change.path().display())).collect();
            bail!("these files are stale; run `{}`{paths}", output::command_for(&self.dir.to_string_lossy()));
        }
        for change in &changes {
            change.apply()?;
            let verb = if matches!(change, Change::Write(..)) { "wrote" } else { "removed" };
            say(&inert(&format!("{verb} {}", change.path().display())))?;
        }
        Ok(true)
    }
}

fn generate(spec: &Spec, origin: &Origin) -> Vec<File> {
    let (code, pages) = rayon::join(|| rust::generate(spec, origin), || docs::generate(spec, origin));
    code.into_iter().chain(schema::generate(spec, origin)).chain(pages).collect()
}
