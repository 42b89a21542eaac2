//! Conditions and terms as Rust expressions.

use loopx_dsl::model::*;
use proc_macro2::TokenStream;
use quote::quote;

use super::Context;
use super::names::{Ident, Scope};

/// Writes expressions over one value of a fact set, and remembers the decisions that they use.
pub struct Reader<'a> {
    cx: &'a Context<'a>,
    set: FactSetId,
    receiver: TokenStream,
    locals: Scope,
    used: Vec<(DecisionId, Ident)>,
}

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Or,
    And,
    Comparison,
    Atom,
}

impl<'a> Reader<'a> {
    pub fn new(cx: &'a Context<'a>, set: FactSetId, receiver: TokenStream) -> Self {
        Self { cx, set, receiver, locals: Scope::new(&["facts", "rule"]), used: Vec::new() }
    }

    /// A `let` for each decision that the expressions so far use. One that may refuse is an `Option`.
    pub fn bindings(&self) -> TokenStream {
        let bind = |(decision, local): &(DecisionId, Ident)| {
            let (owner, method) = (self.owner(self.cx.spec[*decision].facts), &self.cx.names.decisions[decision]);
            if self.cx.spec[*decision].may_refuse() {
                quote!(let #local = #owner.#method().ok().map(|decided| decided.value);)
            } else {
                quote!(let #local = #owner.#method().value;)
            }
        };
        self.used.iter().map(bind).collect()
    }

    /// The way from the receiver to a set that it includes.
    pub fn owner(&self, wanted: FactSetId) -> TokenStream {
        let spec = self.cx.spec;
        let (mut path, mut set) = (self.receiver.clone(), self.set);
        let leads_there = |inner: &FactSetId| spec.sets_within(*inner).contains(&wanted);
        while let Some(inner) = spec[set].includes.iter().copied().find(leads_there) {
            let field = &self.cx.names.includes[&(set, inner)];
            (path, set) = (quote!(#path.#field), inner);
        }
        path
    }

    pub fn fact(&self, id: FactId) -> TokenStream {
        let fact = &self.cx.spec[id];
        if let Some(record) = self.cx.spec[fact.set].of_record {
            return self.cx.field_as_fact(record, &fact.name.text);
        }
        let (owner, name) = (self.owner(fact.set), &self.cx.names.facts[&id]);
        if matches!(fact.kind, FactKind::Input(_)) { quote!(#owner.#name) } else { quote!(#owner.#name()) }
    }

    fn decision(&mut self, decision: DecisionId) -> TokenStream {
        if let Some((_, local)) = self.used.iter().find(|(used, _)| *used == decision) {
            return quote!(#local);
        }
        let local = self.locals.snake(&self.cx.spec[decision].name.text);
        self.used.push((decision, local.clone()));
        quote!(#local)
    }

    pub fn term(&mut self, term: &Term) -> TokenStream {
        let root = match term.root {
            Root::Fact(fact) => self.fact(fact),
            Root::Decision(decision) => self.decision(decision),
            Root::Const(constant) => self.cx.root(&self.cx.names.consts[constant.0]),
        };
        let columns = term.columns.iter().map(|(of, column)| &self.cx.names.columns[of.0][column.0]);
        quote!(#root #(.#columns())*)
    }

    pub fn condition(&mut self, condition: &Condition) -> TokenStream {
        self.expression(condition, true).0
    }

    fn operand(&mut self, condition: &Condition, holds: bool, within: Binding) -> TokenStream {
        match self.expression(condition, holds) {
            (tokens, binding) if binding < within => quote!((#tokens)),
            (tokens, _) => tokens,
        }
    }

    /// The expression that is true when the condition is `holds`.
    fn expression(&mut self, condition: &Condition, holds: bool) -> (TokenStream, Binding) {
        let (not, equals) = if holds { (quote!(), quote!(==)) } else { (quote!(!), quote!(!=)) };
        let spec = self.cx.spec;
        let may_refuse = |term: &Term| matches!(term.root, Root::Decision(decision) if spec[decision].may_refuse());
        match condition {
            Condition::Always(value) => (if *value == holds { quote!(true) } else { quote!(false) }, Binding::Atom),
            Condition::OneOf(_, _, variants) if variants.is_empty() => {
                self.expression(&Condition::Always(false), holds)
            }
            Condition::Refused(id) if !spec[*id].may_refuse() => self.expression(&Condition::Always(false), holds),
            Condition::Refused(decision) => {
                let local = self.decision(*decision);
                (if holds { quote!(#local.is_none()) } else { quote!(#local.is_some()) }, Binding::Atom)
            }
            Condition::Holds(term) => match self.term(term) {
                value if may_refuse(term) => (quote!(#value #equals Some(true)), Binding::Comparison),
                value => (quote!(#not #value), Binding::Atom),
            },
            Condition::OneOf(term, of, variants) => {
                let value = self.term(term);
                let names = variants.iter().map(|&variant| self.cx.variant(*of, variant));
                let pattern = if may_refuse(term) { quote!(Some(#(#names)|*)) } else { quote!(#(#names)|*) };
                match variants.len() {
                    1 => (quote!(#value #equals #pattern), Binding::Comparison),
                    _ => (quote!(#not matches!(#value, #pattern)), Binding::Atom),
                }
            }
            Condition::Not(inner) => self.expression(inner, !holds),
            _ if !holds => {
                let inner = self.condition(condition);
                (quote!(!(#inner)), Binding::Atom)
            }
            Condition::And(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.operand(part, true, Binding::And)).collect();
                (chain(&parts, &quote!(&&)), Binding::And)
            }
            Condition::Or(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.condition(part)).collect();
                (chain(&parts, &quote!(||)), Binding::Or)
            }
            Condition::Implies(premise, conclusion) => {
                let (unless, conclusion) = (self.operand(premise, false, Binding::Or), self.condition(conclusion));
                (quote!(#unless || #conclusion), Binding::Or)
            }
        }
    }
}

/// Rust's parsers and printers go one call deeper for each operator, so a longer chain is bracketed in groups.
pub const LONGEST_CHAIN: usize = 64;

pub fn chain(parts: &[TokenStream], operator: &TokenStream) -> TokenStream {
    match parts {
        [first, rest @ ..] if parts.len() <= LONGEST_CHAIN => quote!(#first #(#operator #rest)*),
        [] => quote!(),
        _ => {
            let groups = parts.chunks(LONGEST_CHAIN).map(|group| chain(group, operator));
            chain(&groups.map(|group| quote!((#group))).collect::<Vec<_>>(), operator)
        }
    }
}
