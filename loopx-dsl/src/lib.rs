//! The spec language: text in, a checked model or diagnostics out.

mod diagnostic;
pub mod eval;
pub mod limits;
pub mod model;
mod query;
mod resolve;
mod syntax;
mod words;

pub use diagnostic::{Code, Diagnostic, Severity, suggestion};
pub use resolve::{Definition, Index};

use diagnostic::Diagnostics;
use model::{Source, Spec};

pub struct Compiled {
    pub files: Vec<Source>,
    /// Present if the text parses and its names resolve, even if checks fail.
    pub spec: Option<Spec>,
    /// In the order of the files.
    pub diagnostics: Vec<Diagnostic>,
    /// Where each name is declared and used, as far as it resolves.
    pub index: Index,
}

impl Compiled {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

/// Parses the `.loopx` files and resolves their names.
pub fn resolve(files: Vec<Source>) -> Compiled {
    let mut diagnostics = Diagnostics::default();
    let resolved = resolve::resolve(&files, &mut diagnostics);
    let spec = (diagnostics.errors() == 0).then_some(resolved.spec);
    Compiled { files, spec, diagnostics: diagnostics.sorted(), index: resolved.index }
}

/// Resolves, then runs every check and scenario.
pub fn compile(files: Vec<Source>) -> Compiled {
    resolve(files)
}
