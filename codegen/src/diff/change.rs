//! One difference between two specs, as data.

use loopx_dsl::compare::{self, Answer, Subject};
use loopx_dsl::model::Spec;
use serde::Serialize;

use crate::graph::picture::Picture;

const MOST_EXAMPLES: usize = 3;
/// The examples among which those of an edited rule are looked for.
const MOST_CANDIDATES: usize = 48;

#[derive(Serialize)]
pub struct Change {
    /// Such as `decision` or `record`.
    pub kind: &'static str,
    pub name: String,
    /// Names stand in backticks.
    pub message: String,
    pub breaking: bool,
    /// What would stop working.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breaks: Option<Breaks>,
    /// Its own text is the same, and an edit to something that it reads changed it.
    pub follows: bool,
    /// The rules that are gone or new, after `- ` or `+ `.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    pub examples: Vec<Example>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Breaks {
    Effects,
    StoredNames,
    OpenJournals,
    WireFields,
    Flags,
    Proofs,
}

impl Breaks {
    pub fn words(self) -> &'static str {
        match self {
            Self::Effects => "effects",
            Self::StoredNames => "stored names",
            Self::OpenJournals => "open journals",
            Self::WireFields => "wire fields",
            Self::Flags => "flags",
            Self::Proofs => "proofs",
        }
    }
}

/// Facts on which the two differ, whatever the other facts are.
#[derive(Serialize)]
pub struct Example {
    pub facts: serde_json::Map<String, serde_json::Value>,
    pub old: Option<String>,
    pub new: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_rule: Option<String>,
}

impl Example {
    pub fn new(facts: Vec<(String, String)>, old: Option<String>, new: Option<String>) -> Self {
        let facts = facts.into_iter().map(|(name, value)| (name, value.into())).collect();
        Self { facts, old, new, old_rule: None, new_rule: None }
    }
}

/// Those in which an `edited` rule decides go first, and then the shortest.
pub fn examples(old: Subject, new: Subject, edited: &[String]) -> Vec<Example> {
    let rule = |subject: Subject, answer: &Answer| match (subject, answer.rule) {
        (Subject::Decision(spec, id), Some(at)) => Some(spec[id].rules[at].name.text.clone()),
        _ => None,
    };
    let example = |difference: compare::Difference| Example {
        old_rule: rule(old, &difference.old),
        new_rule: rule(new, &difference.new),
        ..Example::new(difference.facts, difference.old.outcome, difference.new.outcome)
    };
    let most = if edited.is_empty() { MOST_EXAMPLES } else { MOST_CANDIDATES };
    let mut examples: Vec<_> = compare::differences(old, new, most).into_iter().map(example).collect();
    let is_edited = |it: &Example| it.old_rule.iter().chain(&it.new_rule).any(|rule| edited.contains(rule));
    examples.sort_by_key(|example| (!is_edited(example), example.facts.len()));
    examples.truncate(MOST_EXAMPLES);
    examples
}

impl Change {
    pub fn breaks_if(&mut self, holds: bool, what: Breaks) -> &mut Self {
        (self.breaking, self.breaks) = (holds, holds.then_some(what));
        self
    }

    pub fn breaks(&mut self, what: Breaks) -> &mut Self {
        self.breaks_if(true, what)
    }
}

pub struct Comparison<'a> {
    pub old: &'a Spec,
    pub new: &'a Spec,
    pub changes: Vec<Change>,
    /// Of the machines and decisions that changed, by their kind.
    pub pictures: Vec<(&'static str, Picture)>,
    subject: (&'static str, String),
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Spec, new: &'a Spec) -> Self {
        Self { old, new, changes: Vec::new(), pictures: Vec::new(), subject: Default::default() }
    }

    /// Says what the changes that follow are about.
    pub fn about(&mut self, kind: &'static str, name: &str) {
        self.subject = (kind, name.into());
    }

    pub fn note(&mut self, message: impl Into<String>) -> &mut Change {
        let (kind, name) = self.subject.clone();
        self.changes.push_mut(Change {
            kind,
            name,
            message: message.into(),
            breaking: false,
            breaks: None,
            follows: false,
            rules: Vec::new(),
            examples: Vec::new(),
        })
    }

    /// Notes that `what` went from one text to another, if it did.
    pub fn differs(&mut self, what: &str, old: &str, new: &str) -> Option<&mut Change> {
        let shown = |text: &str| if text.is_empty() { "none".into() } else { format!("`{text}`") };
        (old != new).then(|| self.note(format!("{what} was {}, is now {}", shown(old), shown(new))))
    }

    /// Notes a change if the solver finds facts that show one.
    pub fn shown_by(&mut self, message: &str, old: Subject, new: Subject) -> Option<&mut Change> {
        let examples = examples(old, new, &[]);
        (!examples.is_empty()).then(|| {
            let change = self.note(message);
            change.examples = examples;
            change
        })
    }

    pub fn is_breaking(&self) -> bool {
        self.changes.iter().any(|change| change.breaking)
    }
}

pub enum Pair<T> {
    Removed(T),
    Added(T),
    Both(T, T),
}

/// Matches items by name: those that are gone first, and then the others in their new order.
pub fn pairs<T: Copy, K: Ord>(
    old: impl IntoIterator<Item = T>,
    new: impl IntoIterator<Item = T>,
    name: impl Fn(T) -> K,
) -> Vec<(K, Pair<T>)> {
    let mut unmatched: std::collections::BTreeMap<K, T> = old.into_iter().map(|item| (name(item), item)).collect();
    let pair = |item| match unmatched.remove(&name(item)) {
        Some(was) => (name(item), Pair::Both(was, item)),
        None => (name(item), Pair::Added(item)),
    };
    let kept: Vec<_> = new.into_iter().map(pair).collect();
    unmatched.into_iter().map(|(name, item)| (name, Pair::Removed(item))).chain(kept).collect()
}

/// Whether the names that both lists have come in another order.
pub fn is_reordered(old: &[&str], new: &[&str]) -> bool {
    old.iter().filter(|name| new.contains(name)).ne(new.iter().filter(|name| old.contains(name)))
}
