//! YAML values that know where they stand in their file.

use std::collections::HashMap;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_yaml::Value as Yaml;

use crate::diagnostic::{Code, Diagnostic, suggestion};
use crate::limits::MAX_NESTING;
use crate::model::{FileId, Source, Span, Spec, Type, Value};
use crate::syntax::too_deep;

pub type Fallible<T> = Result<T, Box<Diagnostic>>;

pub struct Document<'a> {
    file: FileId,
    source: &'a Source,
    root: Yaml,
}

/// A value, with the way to it: a position in each list or mapping, where keys and values take turns.
#[derive(Clone)]
pub struct Item<'a> {
    document: &'a Document<'a>,
    path: Vec<usize>,
    pub value: &'a Yaml,
}

impl<'a> Document<'a> {
    pub fn read(file: FileId, source: &'a Source) -> Fallible<Self> {
        source.check_size(file)?;
        let mut document = Self { file, source, root: Yaml::Null };
        // The YAML scanner's time grows with the square of the depth of brackets.
        let mut depth = 0_usize;
        for (start, bracket) in source.text.match_indices(['[', '{', ']', '}']) {
            depth = if "[{".contains(bracket) { depth + 1 } else { depth.saturating_sub(1) };
            if depth > MAX_NESTING {
                return Err(Diagnostic { help: None, ..too_deep(Span { file, start, end: start + 1 }) }.into());
            }
        }
        document.root = serde_yaml::from_str(document.text()).map_err(|error| {
            Diagnostic::new(Code::Syntax, document.span_of(&error), format!("invalid YAML: {error}"))
        })?;
        Ok(document)
    }

    pub fn root(&'a self) -> Item<'a> {
        Item { document: self, path: Vec::new(), value: &self.root }
    }

    /// Where the outermost keys stand, from one reading: a key without escapes is a slice of the file's text.
    pub fn key_spans(&self) -> HashMap<&'a str, Span> {
        let keys: HashMap<&str, IgnoredAny> = serde_yaml::from_str(self.text()).unwrap_or_default();
        let span = |key: &str| {
            let start = key.as_ptr().addr() - self.source.text.as_ptr().addr();
            Span { file: self.file, start, end: start + key.len() }
        };
        keys.into_keys().map(|key| (key, span(key))).collect()
    }

    fn text(&self) -> &'a str {
        self.source.text.trim_start_matches('\u{feff}')
    }

    /// The word at the place of an error.
    fn span_of(&self, error: &serde_yaml::Error) -> Span {
        let (line, column) = error.location().map_or((1, 1), |place| (place.line(), place.column()));
        let text = self.text();
        let rest = &text[text.split_inclusive('\n').take(line - 1).map(str::len).sum()..];
        let rest = &rest[rest.char_indices().nth(column - 1).map_or(rest.len(), |(at, _)| at)..];
        let start = self.source.text.len() - rest.len();
        Span { file: self.file, start, end: start + rest.find([':', ',', '}', ']', '\r', '\n']).unwrap_or(rest.len()) }
    }
}

impl<'a> Item<'a> {
    /// serde_yaml tells the place only of an error, so this reads the file again and fails on purpose at this item.
    pub fn span(&self) -> Span {
        let reader = serde_yaml::Deserializer::from_str(self.document.text());
        let nowhere = Span { file: self.document.file, start: 0, end: 0 };
        FailAt(&self.path).deserialize(reader).map_or_else(|error| self.document.span_of(&error), |()| nowhere)
    }

    pub fn error<T>(&self, code: Code, message: impl Into<String>) -> Fallible<T> {
        Err(Diagnostic::new(code, self.span(), message).into())
    }

    pub fn unknown<'k, T>(&self, name: &str, what: &str, known: impl IntoIterator<Item = &'k str>) -> Fallible<T> {
        let error = Diagnostic::new(Code::UnknownName, self.span(), format!("`{name}` is not {what}"));
        Err(Diagnostic { help: suggestion(name, known), ..error }.into())
    }

    /// The one of `known` that `name` names.
    pub fn find<'k, T>(
        &self,
        name: &str,
        what: &str,
        known: impl Iterator<Item = (&'k str, T)> + Clone,
    ) -> Fallible<T> {
        match known.clone().find(|(known, _)| *known == name) {
            Some((_, found)) => Ok(found),
            None => self.unknown(name, what, known.map(|(name, _)| name)),
        }
    }

    pub fn text(&self) -> Fallible<String> {
        match self.value {
            Yaml::String(text) => Ok(text.clone()),
            Yaml::Bool(value) => Ok(value.to_string()),
            Yaml::Number(number) => Ok(number.to_string()),
            Yaml::Null => Ok("null".to_owned()),
            _ => self.error(Code::TypeMismatch, "expected a single value"),
        }
    }

    /// As a value of a type that is no list.
    pub fn single_value(&self, spec: &Spec, ty: &Type) -> Fallible<Value> {
        let text = self.text()?;
        match (spec.parse_value(&text, ty), ty) {
            (Some(value), _) => Ok(value),
            (None, &Type::Enum(of)) => {
                let variants = spec[of].variants.iter().map(|variant| variant.name.text.as_str());
                self.unknown(&text, &format!("a variant of `{}`", spec[of].name.text), variants)
            }
            (None, _) => self.error(Code::TypeMismatch, format!("expected `{}`, found `{text}`", spec.type_text(ty))),
        }
    }

    pub fn list(&self) -> Fallible<Vec<Item<'a>>> {
        match self.value {
            Yaml::Sequence(items) => Ok(items.iter().enumerate().map(|(at, item)| self.child(at, item)).collect()),
            _ => self.error(Code::TypeMismatch, "expected a list"),
        }
    }

    /// Each key with its value.
    pub fn entries(&self) -> Fallible<Vec<(Item<'a>, Item<'a>)>> {
        let entry = |(at, (key, value))| (self.child(2 * at, key), self.child(2 * at + 1, value));
        match self.value {
            Yaml::Mapping(entries) => Ok(entries.iter().enumerate().map(entry).collect()),
            Yaml::Null => Ok(Vec::new()),
            _ => self.error(Code::TypeMismatch, "expected `key: value` pairs"),
        }
    }

    /// The value of each of `keys`, in a mapping that has no others.
    pub fn fields<const N: usize>(&self, keys: [&str; N]) -> Fallible<[Option<Item<'a>>; N]> {
        let mut values = [const { None }; N];
        for (key, value) in self.entries()? {
            values[key.find(&key.text()?, "a key that belongs here", keys.into_iter().zip(0..N))?] = Some(value);
        }
        Ok(values)
    }

    fn child(&self, position: usize, value: &'a Yaml) -> Item<'a> {
        Item { document: self.document, path: [&self.path[..], &[position]].concat(), value }
    }
}

struct FailAt<'p>(&'p [usize]);

impl<'de> DeserializeSeed<'de> for FailAt<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

/// Every single value is an error by default; a list or mapping is one when the path ends at it.
impl<'de> Visitor<'de> for FailAt<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("nothing")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (&position, rest) = self.0.split_first().ok_or_else(|| serde::de::Error::custom("found"))?;
        (0..position).try_for_each(|_| items.next_element::<IgnoredAny>().map(drop))?;
        items.next_element_seed(FailAt(rest)).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (&position, rest) = self.0.split_first().ok_or_else(|| serde::de::Error::custom("found"))?;
        (0..position / 2).try_for_each(|_| entries.next_entry::<IgnoredAny, IgnoredAny>().map(drop))?;
        if position % 2 == 0 {
            return entries.next_key_seed(FailAt(rest)).map(drop);
        }
        entries.next_key::<IgnoredAny>()?;
        entries.next_value_seed(FailAt(rest))
    }
}
