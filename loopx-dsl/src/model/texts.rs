//! Text that the checker reads: templates, patterns and names.

use super::{Name, ParamSetId, RecordId, Span, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    Template(ParamSetId),
    /// With at least so many groups.
    Pattern(usize),
    /// The words of a command.
    Command,
    Setting,
    Field(RecordId),
    /// Of the machine at this position.
    State(usize),
}

/// What a template's `{placeholders}` may name.
#[derive(Clone, Debug)]
pub struct ParamSet {
    pub name: Name,
    pub includes: Vec<ParamSetId>,
    pub params: Vec<Param>,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: Name,
    pub kind: ParamKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// Any text, so it cannot stand in a command.
    Text,
    /// This flag once for each value, which is quoted.
    Flag(String),
    /// Words of a command that are already quoted, like this example.
    Words(String),
}

#[derive(Clone, Debug)]
pub struct Written {
    pub text: String,
    pub span: Span,
    /// None for plain text.
    pub meaning: Option<Meaning>,
}

impl Meaning {
    /// Its values are written as names.
    pub fn is_name(self) -> bool {
        matches!(self, Meaning::Setting | Meaning::Field(_) | Meaning::State(_))
    }
}

impl Spec {
    /// With those of the sets that it includes.
    pub fn params(&self, set: ParamSetId) -> Vec<&Param> {
        self[set].includes.iter().flat_map(|&inner| self.params(inner)).chain(&self[set].params).collect()
    }
}
