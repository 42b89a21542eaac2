//! The Rust name of everything in a spec. A keyword becomes a raw identifier; a name that is taken gains a `_`.

use std::collections::{BTreeMap, BTreeSet};

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use loopx_dsl::model::*;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident};

/// The types that generated code names without a path.
const TYPES: &[&str] = &["RunsEveryMachine", "Fn", "Option", "Result", "Settings", "String", "Vec"];
/// The generated modules, and whatever else a path in generated code starts with.
const MODULES: &str = "cli constants decisions enums explain facts lib machines main params readings records settings support \
                       bool f64 i64 i128 str usize clap core jiff serde serde_json shlex std";
/// An inherent method of one of these names would hide the trait's.
const TRAIT_METHODS: &[&str] = &["clone", "default", "into", "to_owned", "to_string"];

/// A name in Rust. Unlike a token, it can be shared between threads.
#[derive(Clone)]
pub struct Ident(String);

impl Ident {
    /// One of the generator's own, which is no keyword.
    pub fn fixed(name: &str) -> Self {
        Self(name.into())
    }

    /// Without the `r#` of a keyword.
    pub fn bare(&self) -> &str {
        self.0.trim_start_matches("r#")
    }
}

impl ToTokens for Ident {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend([proc_macro2::TokenTree::from(format_ident!("{}", self.0))]);
    }
}

/// The names that are taken in one Rust namespace.
pub struct Scope(BTreeSet<String>);

impl Scope {
    pub fn new(reserved: &[&str]) -> Self {
        Self(reserved.iter().chain(&["self", "Self", "super", "crate"]).map(|name| name.to_string()).collect())
    }

    fn of_methods(reserved: &[&str]) -> Self {
        Self::new(&[reserved, TRAIT_METHODS].concat())
    }

    pub fn snake(&mut self, name: &str) -> Ident {
        self.claim(name.to_snake_case(), "n")
    }

    pub fn camel(&mut self, name: &str) -> Ident {
        self.claim(name.to_upper_camel_case(), "N")
    }

    pub fn shouty(&mut self, name: &str) -> Ident {
        self.claim(name.to_shouty_snake_case(), "N")
    }

    /// Keeps a name that is already in camel case, capitals and all.
    pub fn type_name(&mut self, name: &str) -> Ident {
        let is_camel = name.starts_with(|c: char| c.is_ascii_uppercase()) && !name.contains('_');
        if is_camel { self.claim(name.into(), "N") } else { self.camel(name) }
    }

    fn claim(&mut self, mut name: String, letter: &str) -> Ident {
        if !name.starts_with(char::is_alphabetic) {
            name.insert_str(0, letter);
        }
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        // syn does not know the keywords that newer editions reserve.
        let is_keyword = name == "gen" || syn::parse_str::<syn::Ident>(&name).is_err();
        Ident(if is_keyword { format!("r#{name}") } else { name })
    }
}

/// Each list is indexed like the spec's list of the same name.
pub struct Names {
    pub enums: Vec<Ident>,
    pub variants: Vec<Vec<Ident>>,
    pub columns: Vec<Vec<Ident>>,
    pub consts: Vec<Ident>,
    pub records: Vec<Ident>,
    pub record_fields: Vec<Vec<Ident>>,
    pub settings: Vec<Ident>,
    pub machines: Vec<Ident>,
    pub param_sets: Vec<Ident>,
    pub sources: Vec<Ident>,
    pub fact_sets: BTreeMap<FactSetId, Ident>,
    /// The field of a set that holds another set.
    pub includes: BTreeMap<(FactSetId, FactSetId), Ident>,
    /// A field for an input, and a method for any other fact or a decision.
    pub facts: BTreeMap<FactId, Ident>,
    pub decisions: BTreeMap<DecisionId, Ident>,
}

impl Names {
    pub fn new(spec: &Spec) -> Self {
        let mut types = Scope::new(TYPES);
        let mut consts = Scope::new(&["FINGERPRINT"]);
        let mut modules = Scope::new(&MODULES.split_whitespace().collect::<Vec<_>>());
        let mut settings = Scope::of_methods(&["check", "clear", "from_json", "overlay"]);
        let variants = |of: &Enum| each(&of.variants, Scope::new(&["ALL"]), |scope, v| scope.camel(&v.name.text));
        let columns = |of: &Enum| each(&of.columns, Scope::of_methods(&["as_str"]), |s, c| s.snake(&c.name.text));
        let fields = |of: &Record| each(&of.fields, Scope::new(&[]), |scope, field| scope.snake(&field.name.text));
        let mut names = Self {
            enums: spec.enums.iter().map(|of| types.type_name(&of.name.text)).collect(),
            variants: spec.enums.iter().map(variants).collect(),
            columns: spec.enums.iter().map(columns).collect(),
            consts: spec.consts.iter().map(|constant| consts.shouty(&constant.name.text)).collect(),
            records: spec.records.iter().map(|record| types.type_name(&record.name.text)).collect(),
            record_fields: spec.records.iter().map(fields).collect(),
            settings: spec.settings.iter().map(|setting| settings.snake(&setting.name.text)).collect(),
            machines: spec.machines.iter().map(|machine| modules.snake(&machine.name.text)).collect(),
            param_sets: spec.param_sets.iter().map(|set| types.type_name(&set.name.text)).collect(),
            sources: spec.sources.iter().map(|it| types.camel(&format!("{}_source", it.name.text))).collect(),
            fact_sets: BTreeMap::new(),
            includes: BTreeMap::new(),
            facts: BTreeMap::new(),
            decisions: BTreeMap::new(),
        };
        for set in crate::walk::fact_sets(spec) {
            names.fact_sets.insert(set, types.type_name(&spec[set].name.text));
            names.name_members(spec, set);
        }
        names
    }

    fn name_members(&mut self, spec: &Spec, set: FactSetId) {
        let mut fields = Scope::new(&[]);
        let mut methods = Scope::of_methods(&["check", "explain", "facts", "read"]);
        for &fact in &spec[set].facts {
            let scope = if matches!(spec[fact].kind, FactKind::Input(_)) { &mut fields } else { &mut methods };
            self.facts.insert(fact, scope.snake(&spec[fact].name.text));
        }
        for &inner in &spec[set].includes {
            self.includes.insert((set, inner), fields.snake(&spec[inner].name.text));
        }
        for decision in crate::walk::decisions_over(spec, set) {
            self.decisions.insert(decision, methods.snake(&spec[decision].name.text));
        }
    }
}

pub fn each<T>(items: &[T], mut scope: Scope, name: impl Fn(&mut Scope, &T) -> Ident) -> Vec<Ident> {
    items.iter().map(|item| name(&mut scope, item)).collect()
}
