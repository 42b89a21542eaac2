//! `loopxc check`.

use std::path::PathBuf;

use anyhow::Result;
use loopx_dsl::model::Source;
use loopx_dsl::{Compiled, Diagnostic};
use serde::Serialize;

use crate::diagnostics::{shown, sound};
use crate::terminal::{Format, say};
use crate::text::counted;

#[derive(clap::Args)]
pub struct Check {
    /// The spec's folder
    #[arg(default_value = "spec")]
    dir: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    diagnostics: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    severity: &'static str,
    code: &'static str,
    file: String,
    line: usize,
    column: usize,
    message: String,
}

impl Check {
    /// Returns whether the spec is free of errors.
    pub fn run(self) -> Result<bool> {
        // The process ends next, and to free it piece by piece would take a twentieth of its time.
        let compiled = std::mem::ManuallyDrop::new(compile(crate::sources::read(&self.dir)?));
        if self.format == Format::Json {
            let entry = |diagnostic: &Diagnostic| {
                let source = &compiled.files[diagnostic.span.file.0];
                let (line, column) = source.position(diagnostic.span.start);
                let (severity, code) = (diagnostic.severity.as_str(), diagnostic.code.as_str());
                Entry {
                    severity,
                    code,
                    file: shown(&self.dir, source),
                    line,
                    column,
                    message: diagnostic.full_message(),
                }
            };
            let report =
                Report { ok: !compiled.has_errors(), diagnostics: compiled.diagnostics.iter().map(entry).collect() };
            say(&serde_json::to_string_pretty(&report)?)?;
        } else if let Some(spec) = sound(&compiled, &self.dir) {
            let proofs = spec.proofs.len() + spec.machines.iter().map(|machine| machine.proofs.len()).sum::<usize>();
            let counts = [(spec.decisions.len(), "decision"), (spec.machines.len(), "machine"), (proofs, "proof")];
            say(&format!("ok: {}", counts.map(|(count, what)| counted(count, what)).join(", ")))?;
        }
        Ok(!compiled.has_errors())
    }
}

/// Every check, with those that only the generator needs.
pub fn compile(files: Vec<Source>) -> Compiled {
    let mut compiled = loopx_dsl::compile(files);
    compiled.diagnostics.extend(compiled.spec.iter().flat_map(crate::rust::refusals));
    compiled
}
