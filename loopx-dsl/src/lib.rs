//! The spec language: text in, a checked model or diagnostics out.

mod check;
pub mod compare;
mod diagnostic;
pub mod diagram;
pub mod eval;
mod format;
mod graph;
pub mod limits;
mod logic;
pub mod model;
mod query;
mod resolve;
mod scenarios;
mod syntax;
mod words;
mod yaml;

pub use diagnostic::{Code, Diagnostic, Severity, suggestion};
pub use format::format;
pub use resolve::{Definition, Index};

use diagnostic::Diagnostics;
use model::{Source, Spec};
use resolve::Resolved;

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
    fn new(files: Vec<Source>, Resolved { spec, index, is_whole, .. }: Resolved, diagnostics: Diagnostics) -> Self {
        Self { files, spec: is_whole.then_some(spec), diagnostics: diagnostics.sorted(), index }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

/// Parses the `.loopx` files and resolves their names.
pub fn resolve(mut files: Vec<Source>) -> Compiled {
    files.iter_mut().for_each(mend_line_ends);
    let mut diagnostics = Diagnostics::default();
    let parsed = syntax::parse_all(&files, &mut diagnostics);
    let resolved = resolve::resolve(&files, &parsed, &mut diagnostics);
    Compiled::new(files, resolved, diagnostics)
}

/// Resolves, then runs every check and scenario.
pub fn compile(mut files: Vec<Source>) -> Compiled {
    files.iter_mut().for_each(mend_line_ends);
    let mut diagnostics = Diagnostics::default();
    let parsed = syntax::parse_all(&files, &mut diagnostics);
    let (resolved, scenarios) = rayon::join(
        || resolve::resolve(&files, &parsed, &mut diagnostics),
        || scenarios::read(&files, Source::is_scenarios),
    );
    rayon::join(|| check::check(&resolved, scenarios, &mut diagnostics), || drop(parsed));
    Compiled::new(files, resolved, diagnostics)
}

/// A lone CR ends a line too. Swapping it for LF moves no offset.
fn mend_line_ends(file: &mut Source) {
    if file.text.contains('\r') {
        file.text = file.text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
    }
}
