//! The language through its library: parsing, limits and layout, and the checker against brute force.

mod claims;
mod columns;
mod layout;
mod limits;
mod machines;
mod numbers;
mod parsing;
mod random;
mod tables;

use loopx_dsl::Compiled;
use loopx_dsl::model::{Source, Spec};

fn source(text: &str) -> Source {
    Source { name: "spec.loopx".to_owned(), text: text.to_owned() }
}

fn compile(text: &str) -> Compiled {
    loopx_dsl::compile(vec![source(text)])
}

fn resolved(text: &str) -> Spec {
    let compiled = loopx_dsl::resolve(vec![source(text)]);
    compiled.spec.unwrap_or_else(|| panic!("{text}\n{:#?}", compiled.diagnostics))
}

/// The codes of all errors and warnings, in the order of the text.
fn codes(text: &str) -> Vec<&'static str> {
    compile(text).diagnostics.iter().map(|diagnostic| diagnostic.code.as_str()).collect()
}
