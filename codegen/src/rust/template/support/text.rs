//! Templates and patterns, which the checker has already read.

use std::fmt::Display;
use std::marker::PhantomData;

/// The values for a template's `{placeholders}`.
pub trait Params {
    fn value(&self, name: &str) -> Option<String>;
}

/// Text that can be had only with all of its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template<P>(&'static str, PhantomData<fn(&P)>);

impl<P: Clone> Copy for Template<P> {}

impl<P: Params> Template<P> {
    pub const fn new(text: &'static str) -> Self {
        Template(text, PhantomData)
    }

    pub fn fill(self, params: &P) -> String {
        fill(self.0, params)
    }

    /// None for the empty template, by which the spec says that there is nothing to say.
    pub fn fill_if_any(self, params: &P) -> Option<String> {
        (!self.0.is_empty()).then(|| self.fill(params))
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn unfilled(&self) -> &'static str {
        self.0
    }
}

/// One pass, so that braces in a value stay text. An empty value takes the space before it along.
fn fill(template: &str, params: &dyn Params) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    let mut after_dollar = text.ends_with('$');
    for piece in pieces {
        let named = piece.split_once('}').filter(|_| !after_dollar);
        match named.and_then(|(name, rest)| Some((params.value(name)?, rest))) {
            Some((value, rest)) => {
                text.truncate(text.len() - usize::from(value.is_empty() && text.ends_with(' ')));
                text.extend([&value, rest]);
            }
            None => text.extend(["{", piece]),
        }
        after_dollar = piece.ends_with('$');
    }
    text
}

/// The flag once for each value, as words of a POSIX shell.
pub fn flag_words(flag: &str, values: &[String]) -> String {
    let quoted = |value| shlex::Quoter::new().allow_nul(true).quote(value).expect("only NUL cannot be quoted");
    values.iter().map(|value| format!("{flag} {}", quoted(value))).collect::<Vec<_>>().join(" ")
}

/// What a parameter can be made from: text from anything that prints, and a flag's values from any number of those.
pub trait Given<T> {
    fn given(value: T) -> Self;
}

impl<T: Display> Given<T> for String {
    fn given(value: T) -> Self {
        value.to_string()
    }
}

impl<T: IntoIterator<Item: Display>> Given<T> for Vec<String> {
    fn given(values: T) -> Self {
        values.into_iter().map(|value| value.to_string()).collect()
    }
}

impl<P: Params> Given<P> for P {
    fn given(params: P) -> Self {
        params
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern(&'static str);

impl Pattern {
    pub const fn new(text: &'static str) -> Self {
        Pattern(text)
    }

    pub fn compile(self) -> regex_lite::Regex {
        regex_lite::Regex::new(self.0).expect("the checker compiled it")
    }
}
