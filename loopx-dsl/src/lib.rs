//! The spec language: text in, a checked model or diagnostics out.

mod check;
pub mod compare;
mod diagnostic;
pub mod eval;
mod format;
pub mod limits;
mod logic;
pub mod model;
mod query;
mod resolve;
mod scenarios;
mod syntax;
mod threads;
mod words;
mod yaml;

pub use diagnostic::{Code, Diagnostic, Severity, suggestion};
pub use format::format;
pub use resolve::{Definition, Index};

use diagnostic::Diagnostics;
use model::{Source, Spec};
use resolve::{Broken, Resolved};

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
    run(files, |_, _, _| {})
}

/// Resolves, then runs every check and scenario.
pub fn compile(files: Vec<Source>) -> Compiled {
    run(files, check::check)
}

/// Runs the checks and scenarios on a model, which may have been changed since it was resolved, up to the first error.
pub fn first_error(spec: &Spec) -> Option<Diagnostic> {
    let mut diagnostics = Diagnostics::up_to_first_error();
    check::check(spec, &Broken::default(), &mut diagnostics);
    diagnostics.sorted().into_iter().find(|diagnostic| diagnostic.severity == Severity::Error)
}

fn run(mut files: Vec<Source>, check: fn(&Spec, &Broken, &mut Diagnostics)) -> Compiled {
    // A lone CR ends a line too. Swapping it for LF moves no offset.
    for file in files.iter_mut().filter(|file| file.text.contains('\r')) {
        file.text = file.text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
    }
    let mut diagnostics = Diagnostics::default();
    let Resolved { spec, broken, index } = resolve::resolve(&files, &mut diagnostics);
    let resolved = diagnostics.errors() == 0;
    check(&spec, &broken, &mut diagnostics);
    Compiled { files, spec: resolved.then_some(spec), diagnostics: diagnostics.sorted(), index }
}
