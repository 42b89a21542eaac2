//! `loopxc fmt`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use loopx_dsl::model::FileId;
use rayon::prelude::*;

use crate::diagnostics::{show, shown};
use crate::output::replace;
use crate::terminal::{inert, say};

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
        let specs = files.par_iter().enumerate().filter(|(_, source)| source.is_spec());
        let formatted: Vec<_> = specs.map(|(at, source)| (source, loopx_dsl::format(FileId(at), source))).collect();
        for (source, outcome) in formatted {
            let name = inert(&shown(&self.dir, source));
            match outcome {
                Err(diagnostics) => errors.extend(diagnostics),
                Ok(text) if text == source.text => {}
                Ok(_) if self.check => {
                    stale = true;
                    say(&format!("{name} is not formatted"))?;
                }
                Ok(text) => {
                    // A link stays a link.
                    let written = self.dir.join(&source.name).canonicalize().and_then(|path| replace(&path, &text));
                    written.with_context(|| format!("cannot write `{name}`"))?;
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
