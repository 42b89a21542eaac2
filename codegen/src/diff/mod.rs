//! `loopxc diff`: how two versions of a spec differ in meaning. Comments, layout and the wording of rules have none.

mod change;
mod commands;
mod decisions;
mod drawing;
mod fields;
mod machines;
mod proofs;
mod report;
mod values;

use std::path::Path;

use anyhow::{Context, Result};
use change::Comparison;
use loopx_dsl::model::Source;

use crate::diagnostics::sound;
use crate::sources;
use crate::terminal::say;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// For a pull request, with the change drawn
    Markdown,
    /// One page, with the change drawn
    Html,
}

#[derive(clap::Args)]
pub struct Diff {
    /// A folder, a git revision such as `main`, or a folder in one such as `main:spec`
    old: String,
    /// The same
    #[arg(default_value = "spec")]
    new: String,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// Show examples for what only follows from an edit, too
    #[arg(long)]
    all: bool,
    /// Exit with 1 if stored names, open journals, wire fields, flags or proofs would stop working
    #[arg(long)]
    deny_breaking: bool,
}

impl Diff {
    /// Returns whether both specs could be read, and no change was denied.
    pub fn run(self) -> Result<bool> {
        let side = |side, other| read(side, other).map(loopx_dsl::resolve);
        let (old, new) = rayon::join(|| side(&self.old, &self.new), || side(&self.new, &self.old));
        let (old, new) = (old?, new?);
        let (Some(old), Some(new)) = (sound(&old, self.old.as_ref()), sound(&new, self.new.as_ref())) else {
            return Ok(false);
        };
        let mut comparison = Comparison::new(old, new);
        comparison.decisions();
        comparison.machines();
        comparison.proofs();
        comparison.fact_sets();
        comparison.enums();
        comparison.constants();
        comparison.records();
        comparison.settings();
        comparison.commands();
        comparison.other_files();
        comparison.changes.sort_by_key(|change| change.follows);
        let text = match self.format {
            Format::Text => comparison.text(self.all),
            Format::Json => comparison.json()?,
            Format::Markdown => comparison.markdown(self.all),
            Format::Html => comparison.html(self.all),
        };
        say(text.trim_end())?;
        Ok(!(self.deny_breaking && comparison.is_breaking()))
    }
}

/// A bare revision stands for the other side's folder in it, or else for `spec`.
fn read(side: &str, other: &str) -> Result<Vec<Source>> {
    if Path::new(side).exists() {
        return sources::read(side.as_ref());
    }
    let (folder, tree) = match side.contains(':') {
        true => (".", side.to_owned()),
        false if Path::new(other).is_dir() => (other, format!("{side}:./")),
        false => (".", format!("{side}:./spec")),
    };
    sources::read_revision(folder.as_ref(), &tree).with_context(|| {
        format!("`{side}` is neither a folder nor a git revision that holds the spec, such as `main:spec`")
    })
}
