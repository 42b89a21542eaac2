//! `loopxc graph`: a spec as pictures.

pub mod decision;
mod dot;
mod flow;
pub mod machine;
pub mod mermaid;
pub mod picture;
pub mod svg;
mod values;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use loopx_dsl::diagram::Diagram;
use loopx_dsl::model::Spec;
use picture::Picture;

use crate::terminal::{Usage, note, say};
use crate::{diagnostics, docs, sources};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Dot,
    Mermaid,
    Svg,
    Html,
}

#[derive(clap::Args)]
pub struct Graph {
    /// The spec's folder
    #[arg(default_value = "spec")]
    dir: PathBuf,
    /// One diagram, machine or decision. Without it, all of them
    #[arg(long)]
    name: Option<String>,
    #[arg(long, value_enum, ignore_case = true, default_value = "mermaid")]
    format: Format,
}

impl Graph {
    /// Returns whether the spec could be read.
    pub fn run(self) -> Result<bool> {
        let compiled = loopx_dsl::compile(sources::read(&self.dir)?);
        let Some(spec) = &compiled.spec else {
            diagnostics::show(&compiled.diagnostics, &compiled.files, &self.dir);
            return Ok(false);
        };
        let is_sound = !compiled.has_errors();
        if !is_sound {
            note("warning: the spec fails its checks, so nothing that is drawn is proved");
        }
        let pictures = || match &self.name {
            Some(name) => named(spec, name).map(|picture| vec![picture]),
            None => Ok(all(spec)),
        };
        let text = match (self.format, &self.name) {
            (Format::Dot, _) => dot::render(&pictures()?),
            (Format::Mermaid, _) => mermaid::render(&pictures()?),
            (Format::Svg, _) => svg::file(&pictures()?, None),
            (Format::Html, None) => docs::html::render(&docs::protocol::document(spec, None, is_sound)),
            (Format::Html, Some(name)) => docs::html::render(&docs::Document::of_picture(named(spec, name)?)),
        };
        say(text.trim_end())?;
        Ok(true)
    }
}

pub fn diagram(spec: &Spec, diagram: &Diagram) -> Picture {
    match diagram.facts {
        Some(facts) => values::picture(spec, diagram, facts),
        None => flow::picture(spec, diagram),
    }
}

fn all(spec: &Spec) -> Vec<Picture> {
    let machines = spec.machines.iter().map(|it| machine::picture(spec, it));
    let decisions = spec.decisions.iter().map(|it| decision::picture(spec, it));
    spec.diagrams.iter().map(|it| diagram(spec, it)).chain(machines).chain(decisions).collect()
}

fn named(spec: &Spec, name: &str) -> Result<Picture, Usage> {
    let mut pictures = all(spec);
    let exact = pictures.iter().position(|picture| picture.name == name);
    let Some(at) =
        exact.or_else(|| pictures.iter().position(|it| it.name.eq_ignore_ascii_case(&name.replace('-', "_"))))
    else {
        let names: Vec<_> = pictures.iter().map(|picture| picture.name.as_str()).collect();
        let help = loopx_dsl::suggestion(name, names.iter().copied())
            .unwrap_or_else(|| format!("there are {}", names.join(", ")));
        return Err(Usage(format!("`{name}` is not a diagram, a machine or a decision; {help}")));
    };
    Ok(pictures.swap_remove(at))
}

/// Names for nodes that are unique in one output, and no keyword of Mermaid's.
#[derive(Default)]
struct Ids(BTreeSet<String>);

impl Ids {
    fn claim(&mut self, title: &str) -> String {
        const KEYWORDS: &str = "accdescr acctitle as class classdef click default end hide href note root \
                                root_end root_start scale state statediagram style";
        let words = title.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_')).filter(|word| !word.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("_");
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert(0, 'n');
        }
        let lowered = stem.to_lowercase();
        if KEYWORDS.split_whitespace().any(|keyword| keyword == lowered) || lowered.ends_with("direction") {
            stem.push('_');
        }
        let candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
        candidates.into_iter().find(|id| self.0.insert(id.clone())).expect("there is no last number")
    }
}
