//! `loopxc fmt`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use loopx_dsl::model::FileId;

use crate::check::{inert, say, show, shown};

#[derive(clap::Args)]
pub struct Fmt {
    /// The spec's folder
    #[arg(default_value = "spec")]
    dir: PathBuf,
    /// Write nothing, and fail if a file would change
    #[arg(long)]
    check: bool,
}

impl Fmt {
    /// Returns whether every file is now laid out. A file that does not parse is left alone.
    pub fn run(self) -> Result<bool> {
        let files = crate::sources::read(&self.dir)?;
        let (mut errors, mut stale) = (Vec::new(), false);
        for (at, source) in files.iter().enumerate().filter(|(_, source)| source.is_spec()) {
            let name = inert(&shown(&self.dir, source));
            match loopx_dsl::format(FileId(at), source) {
                Err(diagnostics) => errors.extend(diagnostics),
                Ok(text) if text == source.text => {}
                Ok(_) if self.check => {
                    stale = true;
                    say(&format!("{name} is not formatted"))?;
                }
                Ok(text) => {
                    replace(&self.dir.join(&source.name), &text).with_context(|| format!("cannot write `{name}`"))?;
                    say(&format!("formatted {name}"))?;
                }
            }
        }
        show(&errors, &files, &self.dir);
        if stale {
            say(&format!("run `loopxc fmt {}`", inert(&shlex::try_quote(&self.dir.to_string_lossy())?)))?;
        }
        Ok(errors.is_empty() && !stale)
    }
}

/// Replaces a file in one step, so that an interruption leaves the old text or the new. A link stays a link.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let path = path.canonicalize()?;
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(path.metadata()?.permissions())?;
    file.as_file().sync_all()?;
    Ok(file.persist(&path).map(drop)?)
}
