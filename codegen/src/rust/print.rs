//! Tokens in, readable source text out.

use proc_macro2::TokenStream;
use quote::quote;

/// Starts a doc comment that is to be printed as a plain comment, since only doc comments survive as tokens.
const PLAIN: char = '\u{1}';

pub fn doc(text: &str) -> TokenStream {
    doc_lines("", text)
}

/// A plain comment before a statement.
pub fn comment(text: &str) -> TokenStream {
    doc_lines(&PLAIN.to_string(), text)
}

fn doc_lines(mark: &str, text: &str) -> TokenStream {
    let lines = text.trim().lines().map(|line| format!("{mark} {}", crate::text::plain(line)).trim_end().to_owned());
    quote!(#(#[doc = #lines])*)
}

pub fn module(about: &str, items: TokenStream) -> String {
    let about = format!(" {about}");
    let file = syn::parse2(quote!(#![doc = #about] #items)).expect("the generator writes valid Rust");
    let mut text = String::new();
    let mut previous = "";
    for line in prettyplease::unparse(&file).lines() {
        if wants_gap(previous, line) {
            text.push('\n');
        }
        text += &line.replacen(&format!("///{PLAIN}"), "//", 1);
        text.push('\n');
        previous = line;
    }
    text
}

fn wants_gap(previous: &str, line: &str) -> bool {
    let starts = |line: &str, words: &[&str]| words.iter().any(|word| line.trim_start().starts_with(word));
    let is_import = |line| starts(line, &["use ", "pub use ", "mod ", "pub mod "]);
    if starts(previous, &["//!"]) || previous == ")]" && is_import(line) {
        return true;
    }
    let ended = previous.ends_with([';', '}']) && !starts(previous, &["//"]);
    let at_top = !(line.starts_with([' ', '}']) || is_import(previous) && is_import(line));
    let after_body = previous.ends_with('}') && starts(line, &["pub const "]);
    ended && (at_top || after_body || starts(line, &["/// ", "fn ", "pub fn ", "pub const fn "]))
}
