//! A spec with every name resolved to a typed id. The checker and the generators read only this.
//!
//! Every list is in source order, with files sorted by name, so that output never depends on hash order.

use std::collections::BTreeMap;
use std::ops::Index;

mod machines;
mod readings;
mod texts;

pub use machines::*;
pub use readings::{FactSource, Origin, Reading, Supplier, Window};
pub use texts::{Meaning, Param, ParamKind, ParamSet, Written};

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident $(=> $list:ident: $item:ty)?),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub usize);

        $(impl Index<$id> for Spec {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        })?
    )*};
}

ids! {
    FileId => files: Source,
    EnumId => enums: Enum,
    ConstId => consts: Const,
    FactSetId => fact_sets: FactSet,
    FactId => facts: Fact,
    DecisionId => decisions: Decision,
    RecordId => records: Record,
    FlagSetId => flag_sets: FlagSet,
    SettingId => settings: Field,
    ParamSetId => param_sets: ParamSet,
    SourceId => sources: FactSource,
    /// A position in [`Enum::variants`].
    VariantId,
    /// A position in [`Enum::columns`].
    ColumnId,
    /// A position in [`Machine::states`].
    StateId,
    /// A position in [`Machine::effects`].
    EffectId,
}

/// One file of a spec. `name` is relative to the spec's folder, with `/` between its parts.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub files: Vec<Source>,
    /// The texts that values took from files, so that such a value can be shown by its file's name.
    pub quoted_files: BTreeMap<String, FileId>,
    pub enums: Vec<Enum>,
    pub consts: Vec<Const>,
    pub fact_sets: Vec<FactSet>,
    pub facts: Vec<Fact>,
    /// Lifecycles too.
    pub decisions: Vec<Decision>,
    pub proofs: Vec<Proof>,
    pub machines: Vec<Machine>,
    pub records: Vec<Record>,
    pub settings: Vec<Field>,
    pub flag_sets: Vec<FlagSet>,
    pub param_sets: Vec<ParamSet>,
    pub sources: Vec<FactSource>,
    /// Every text that a value, a refusal or an example holds.
    pub texts: Vec<Written>,
    /// The constants that other values name.
    pub named_consts: std::collections::BTreeSet<ConstId>,
    /// The columns that conditions and outcomes read.
    pub read_columns: std::collections::BTreeSet<(EnumId, ColumnId)>,
    pub diagrams: Vec<crate::diagram::Diagram>,
    /// The root of the command tree; its flags are global.
    pub program: Option<Command>,
}

/// A declared name, where it stands, and its `///` comment without the slashes.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
    pub doc: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Int,
    Decimal,
    Text,
    Duration,
    Time,
    Path,
    Enum(EnumId),
    Record(RecordId),
    List(Box<Type>),
    /// Text that must mean something.
    Checked(Meaning),
}

/// A literal. The name of a constant has been replaced by its value.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Decimal(f64),
    Text(String),
    Duration { millis: u64 },
    Variant(EnumId, VariantId),
    List(Vec<Value>),
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Name,
    pub columns: Vec<Column>,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: Name,
    pub ty: Type,
    /// The value of each variant that gives none.
    pub default: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Name,
    pub wire: String,
    pub aliases: Vec<String>,
    /// One for each column.
    pub values: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Const {
    pub name: Name,
    pub ty: Type,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub struct FactSet {
    pub name: Name,
    pub includes: Vec<FactSetId>,
    /// Its own facts, without those of the sets that it includes.
    pub facts: Vec<FactId>,
    pub assumptions: Vec<Claim>,
    /// Set if these are a record's fields as its conditions see them, and not a `facts` block.
    pub of_record: Option<RecordId>,
    /// If there are any, every input is read from one of them.
    pub sources: Vec<Supplier>,
}

#[derive(Clone, Debug)]
pub struct Fact {
    pub name: Name,
    pub set: FactSetId,
    pub kind: FactKind,
    pub origin: Option<Origin>,
}

#[derive(Clone, Debug)]
pub enum FactKind {
    /// Supplied by the runtime: `bool`, an enum or `int`.
    Input(Type),
    /// A comparison of sums of numbers.
    Compared { left: Vec<Addend>, order: Order, right: Vec<Addend> },
    /// Short for a condition over other facts.
    Defined(Condition),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Addend {
    pub subtracted: bool,
    pub number: Number,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Fact(FactId),
    Const(ConstId),
    Literal(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// A `bool` or enum value: a root followed by any number of `.column`s.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub root: Root,
    pub columns: Vec<(EnumId, ColumnId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Fact(FactId),
    Decision(DecisionId),
    Const(ConstId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// `true`, `false` and `otherwise`.
    Always(bool),
    /// A `bool` term.
    Holds(Term),
    /// `==` and `in`; `!=` is its negation. False for a decision that refused.
    OneOf(Term, EnumId, Vec<VariantId>),
    Refused(DecisionId),
    Not(Box<Condition>),
    And(Vec<Condition>),
    Or(Vec<Condition>),
    Implies(Box<Condition>, Box<Condition>),
}

/// A condition with the sentence that says what it means.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The sentence is the name's text.
    pub name: Name,
    pub condition: Condition,
}

#[derive(Clone, Debug)]
pub struct Proof {
    pub facts: FactSetId,
    pub claim: Claim,
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub name: Name,
    pub facts: FactSetId,
    /// `bool` or an enum.
    pub result: Type,
    pub rules: Vec<Rule>,
    pub lifecycle: Option<Lifecycle>,
    /// What its refusals may name.
    pub says: Option<ParamSetId>,
    /// It was written as `= condition`: that is its first rule, which gives `true`, and the second gives `false`.
    pub is_condition: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Lifecycle {
    pub state: FactId,
    pub event: FactId,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Name,
    /// The whole condition. In a lifecycle it includes the rule's states and events.
    pub condition: Condition,
    pub outcome: Outcome,
    /// The parts of a lifecycle rule as they were written.
    pub transition: Option<Transition>,
}

/// An empty list stands for all states or all events.
#[derive(Clone, Debug)]
pub struct Transition {
    pub from: Vec<VariantId>,
    pub on: Vec<VariantId>,
    pub guard: Condition,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Bool(bool),
    Variant(VariantId),
    /// A lifecycle's `stay` is the term of its state fact.
    Term(Term),
    Refuse(String),
}

#[derive(Clone, Debug)]
pub struct Record {
    pub name: Name,
    /// Unknown fields are ignored, not refused.
    pub open: bool,
    pub max_bytes: Option<u64>,
    pub fields: Vec<Field>,
    /// A fact named after each field that conditions can see: an optional field is the `bool` "it was given".
    pub facts: FactSetId,
    pub requirements: Vec<Claim>,
}

/// A record's field, a flag or a setting. Its name has `_` where a flag has `-`.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub optional: bool,
    pub default: Option<Value>,
    pub limits: Limits,
    /// The limits of each item, for a list.
    pub item_limits: Limits,
    pub required_when: Option<Condition>,
    pub only_when: Option<Condition>,
    pub flag: FlagStyle,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Limits {
    pub min: Option<Value>,
    pub max: Option<Value>,
    pub total: Option<u64>,
    pub is: Option<String>,
    pub matches: Option<String>,
    /// The variants that a `where` lets through.
    pub variants: Option<Vec<VariantId>>,
    pub public: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FlagStyle {
    pub positional: bool,
    /// Other long names, with `-` between words and none before.
    pub aliases: Vec<String>,
    pub short: Option<char>,
    pub json: bool,
    /// A second, different value is refused. Otherwise it would replace the first.
    pub once: bool,
    pub hidden: bool,
    /// It is accepted, and nothing acts on it.
    pub ignored: bool,
    /// In an advertised command, its value is a setting's name.
    pub names_setting: bool,
    pub value_name: Option<String>,
    pub env: Option<String>,
}

#[derive(Clone, Debug)]
pub struct FlagSet {
    pub name: Name,
    pub flags: Vec<Flag>,
}

#[derive(Clone, Debug)]
pub enum Flag {
    One(Box<Field>),
    Set(FlagSetId),
    /// `include settings`.
    Settings,
}

#[derive(Clone, Debug)]
pub struct Command {
    /// Its last word, as typed: `should-run`.
    pub name: Name,
    pub group: Option<String>,
    pub aliases: Vec<String>,
    pub examples: Vec<String>,
    pub hidden: bool,
    pub flags: Vec<Flag>,
    pub subcommands: Vec<Command>,
}
