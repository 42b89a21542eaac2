//! What is wrong with the spec's texts: placeholders, advertised commands, patterns and names.

use std::collections::HashSet;

use super::advertised::{ANY_TEXT, ANY_VALUE, Tree};
use crate::diagnostic::{Code, Diagnostic, suggestion};
use crate::model::{Meaning, Param, ParamKind, Span, Spec, Written};

/// A fault, before its place is known.
pub struct Fault {
    pub code: Code,
    /// The part of the text to point at.
    pub word: String,
    pub message: String,
    pub help: Option<String>,
}

impl Fault {
    pub fn unless_among<'a>(word: &str, what: &str, known: impl Iterator<Item = &'a str> + Clone) -> Result<(), Fault> {
        if known.clone().any(|name| name == word) {
            return Ok(());
        }
        let (message, help) = (format!("`{word}` is not {what}"), suggestion(word, known));
        Err(Fault { code: Code::UnknownName, word: word.to_owned(), message, help })
    }
}

pub fn check(spec: &Spec) -> Vec<Diagnostic> {
    let (tree, mut seen) = (spec.program.as_ref().map(|program| Tree::of(spec, program)), HashSet::new());
    let texts = spec.texts.iter().filter(|written| seen.insert((&written.text, written.meaning)));
    let report = |written: &Written| {
        let Fault { code, word, message, help } = fault_in(spec, tree.as_ref(), written).err()?;
        Some(Diagnostic { help, ..Diagnostic::new(code, place(spec, written, &word), message) })
    };
    texts.filter_map(report).collect()
}

fn fault_in(spec: &Spec, tree: Option<&Tree>, Written { text, meaning, .. }: &Written) -> Result<(), Fault> {
    let params = match *meaning {
        Some(Meaning::Pattern(groups)) => return pattern(text, groups),
        Some(Meaning::Setting) => {
            return Fault::unless_among(text, "a setting", spec.settings.iter().map(|it| &*it.name.text));
        }
        Some(Meaning::Field(record)) => {
            let what = format!("a field of `{}`", spec[record].name.text);
            return Fault::unless_among(text, &what, spec[record].fields.iter().map(|it| &*it.name.text));
        }
        Some(Meaning::State(machine)) => {
            let what = format!("a state of `{}`", spec.machines[machine].name.text);
            return Fault::unless_among(text, &what, spec.machines[machine].states.iter().map(|it| &*it.name.text));
        }
        Some(Meaning::Command) => return tree.map_or(Ok(()), |tree| tree.mention(text)),
        Some(Meaning::Template(set)) => spec.params(set),
        // Where nothing is ever filled in, braces mean nothing.
        None if spec.param_sets.is_empty() => return tree.map_or(Ok(()), |tree| tree.within(text, text)),
        None => Vec::new(),
    };
    let is_code = spec.quoted_files.get(text).is_some_and(|&file| spec[file].name.ends_with(".js"));
    let example = example(text, &params, is_code)?;
    tree.filter(|_| !is_code).map_or(Ok(()), |tree| tree.within(&example, text))
}

fn pattern(text: &str, groups: usize) -> Result<(), Fault> {
    let message = match regex_lite::Regex::new(text).map(|pattern| pattern.captures_len() - 1) {
        Ok(found) if found >= groups => return Ok(()),
        Ok(found) => format!("the pattern needs {groups} groups, and has {found}"),
        Err(error) => format!("the pattern is not valid: {error}"),
    };
    Err(Fault { code: Code::Syntax, word: String::new(), message, help: None })
}

/// The text as it might be filled in. Code has braces of its own, so there only a near miss is a fault.
fn example(text: &str, params: &[&Param], is_code: bool) -> Result<String, Fault> {
    let mut pieces = text.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some((name, rest)) = placeholder(piece, params, is_code)?.filter(|_| !filled.ends_with('$')) else {
            filled.extend(["{", piece]);
            continue;
        };
        match params.iter().find(|param| param.name.text == name).map(|param| &param.kind) {
            Some(ParamKind::Text) => filled.extend([ANY_TEXT, name]),
            Some(ParamKind::Flag(flag)) => filled.extend([flag, " ", ANY_VALUE]),
            Some(ParamKind::Words(words)) => filled.push_str(words),
            None => {
                let help = suggestion(name, params.iter().map(|param| &*param.name.text));
                if !is_code || help.as_ref().is_some_and(|help| help.ends_with('?')) {
                    let plain =
                        r#"declare what it may name, as `text(Params)` or `says Params`; r"…" is left as it is"#;
                    let (help, word) = (help.or(params.is_empty().then(|| plain.to_owned())), format!("{{{name}}}"));
                    return Err(Fault {
                        code: Code::UnknownName,
                        message: format!("nothing fills `{word}` here"),
                        word,
                        help,
                    });
                }
            }
        }
        filled.push_str(rest);
    }
    Ok(filled)
}

/// What follows a `{`, as a name and the rest, if it looks like a placeholder or a slip of one.
fn placeholder<'t>(piece: &'t str, params: &[&Param], is_code: bool) -> Result<Option<(&'t str, &'t str)>, Fault> {
    let is_letter = |mark: char| mark.is_ascii_alphanumeric() || mark == '_';
    let fits = |name: &str| {
        name.contains(char::is_alphabetic)
            && name.chars().all(|mark| is_letter(mark) || !is_code && "-. ".contains(mark))
    };
    let (closed, first) =
        (piece.split_once('}').filter(|(name, _)| fits(name)), piece.split(|it| !is_letter(it)).next());
    match params.iter().find(|param| closed.is_none() && !is_code && Some(&*param.name.text) == first) {
        Some(param) => {
            let word = format!("{{{}", param.name.text);
            Err(Fault { code: Code::Syntax, message: format!("expected `}}` after `{word}`"), word, help: None })
        }
        None => Ok(closed),
    }
}

/// Where the word stands, in the file that the text came from or from the text's own place on.
fn place(spec: &Spec, written: &Written, word: &str) -> Span {
    let quoted = spec.quoted_files.get(&written.text).map(|&file| Span { file, start: 0, end: 0 });
    let Span { file, start, end } = quoted.unwrap_or(written.span);
    let room = if spec[file].is_spec() { &spec[file].text[start..end] } else { &spec[file].text[start..] };
    let found = room.find(word).filter(|_| !word.is_empty());
    found.map_or(written.span, |at| Span { file, start: start + at, end: start + at + word.len() })
}
