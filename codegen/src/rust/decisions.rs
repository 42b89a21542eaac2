//! Each decision as a chain of `if`s, and its explanation.

use loopx_dsl::model::*;
use proc_macro2::TokenStream;
use quote::quote;

use super::Context;
use super::conditions::Reader;
use super::print::{comment, doc};
use super::values::{Storage, integer};
use crate::walk;

impl Context<'_> {
    pub fn decisions(&self) -> TokenStream {
        let of_set = |set| {
            let name = &self.names.fact_sets[&set];
            let methods: Vec<_> =
                walk::decisions_over(self.spec, set).into_iter().map(|id| self.decision(id)).collect();
            (!methods.is_empty()).then(|| quote!(impl #name { #(#methods)* }))
        };
        walk::fact_sets(self.spec).filter_map(of_set).collect()
    }

    fn line(&self, rule: &Rule) -> TokenStream {
        integer(self.spec.place(rule.name.span).1 as u64)
    }

    fn decision(&self, id: DecisionId) -> TokenStream {
        let decision = &self.spec[id];
        let mut reader = Reader::new(self, decision.facts, quote!(self));
        let mut chain = TokenStream::new();
        for (index, rule) in decision.rules.iter().enumerate() {
            let (about, outcome) = (comment(&rule.name.doc), self.outcome(decision, rule, &mut reader));
            if index + 1 < decision.rules.len() {
                let holds = reader.condition(&rule.condition);
                chain.extend(quote!(#about if #holds { return #outcome; }));
            } else {
                let rest =
                    format!("The checker proved that this leaves: {}", self.spec.condition_text(&rule.condition));
                let rest = (rule.condition != Condition::Always(true)).then(|| comment(&rest));
                chain.extend(quote!(#about #rest #outcome));
            }
        }
        let value = self.ty(&decision.result, Storage::Owned);
        let mut result = quote!(support::Decided<#value>);
        if decision.may_refuse() {
            let why = decision.says.map(|params| self.template(params)).into_iter();
            result = quote!(Result<#result, support::Refusal #(<#why>)*>);
        }
        let (about, method, bindings) = (doc(&decision.name.doc), &self.names.decisions[&id], reader.bindings());
        let (name, (file, _)) = (&decision.name.text, self.spec.place(decision.name.span));
        quote! {
            #about
            pub fn #method(&self) -> #result {
                let rule = |name, line| support::Rule { decision: #name, name, file: #file, line };
                #bindings
                #chain
            }
        }
    }

    fn outcome(&self, decision: &Decision, rule: &Rule, reader: &mut Reader) -> TokenStream {
        let (name, line) = (&rule.name.text, self.line(rule));
        let value = match (&rule.outcome, &decision.result) {
            (Outcome::Refuse(why), _) if decision.says.is_some() => {
                return quote!(Err(rule(#name, #line).refuses(support::Template::new(#why))));
            }
            (Outcome::Refuse(why), _) => return quote!(Err(rule(#name, #line).refuses(#why))),
            (Outcome::Bool(value), _) => quote!(#value),
            (Outcome::Term(term), Type::Bool) => reader.condition(&Condition::Holds(term.clone())),
            (Outcome::Term(term), _) => reader.term(term),
            (Outcome::Variant(variant), Type::Enum(of)) => self.variant(*of, *variant),
            (Outcome::Variant(_), _) => unreachable!("only a decision that gives an enum has variants"),
        };
        let decided = quote!(rule(#name, #line).gives(#value));
        if decision.may_refuse() { quote!(Ok(#decided)) } else { decided }
    }

    pub fn explanations(&self) -> TokenStream {
        let sets = walk::fact_sets(self.spec).map(|set| self.explanations_of(set));
        let each = walk::fact_sets(self.spec).map(|set| {
            let (ty, name) = (&self.names.fact_sets[&set], &self.spec[set].name.text);
            quote!(visitor.visit(#name, #ty::facts, #ty::explain);)
        });
        quote! {
            #(#sets)*

            #[doc = " Shows the visitor every set of facts."]
            pub fn visit_fact_sets(visitor: &mut impl support::FactSetVisitor) { #(#each)* }
        }
    }

    fn explanations_of(&self, set: FactSetId) -> TokenStream {
        let name = &self.names.fact_sets[&set];
        let inner: Vec<_> = self.includes(set).into_iter().map(|(_, field)| field).collect();
        let mut reader = Reader::new(self, set, quote!(self));
        let values: Vec<_> = self.spec[set].facts.iter().map(|&fact| reader.fact(fact)).collect();
        let names = self.spec[set].facts.iter().map(|&fact| &self.spec[fact].name.text);
        let facts = quote!(Vec::from([#((#names, #values.to_string())),*]));
        let decisions = walk::decisions_over(self.spec, set);
        let explained: Vec<_> = decisions.into_iter().map(|id| self.explanation(id, &mut reader)).collect();
        let bindings = reader.bindings();
        let explained = quote!(Vec::from([#(#explained),*]));
        let (facts, explained) = match inner[..] {
            [] => (facts, explained),
            _ => (
                quote!([#(self.#inner.facts(),)* #facts].concat()),
                quote!([#(self.#inner.explain(),)* #explained].concat()),
            ),
        };
        quote! {
            impl #name {
                #[doc = " Every fact with its value, the included and computed ones too."]
                pub fn facts(&self) -> Vec<(&'static str, String)> {
                    #facts
                }

                #[doc = " Every decision over these facts, each after those that it uses."]
                pub fn explain(&self) -> Vec<support::Explanation> {
                    #bindings
                    #explained
                }
            }
        }
    }

    fn explanation(&self, id: DecisionId, reader: &mut Reader) -> TokenStream {
        let (decision, method) = (&self.spec[id], &self.names.decisions[&id]);
        let unfilled = decision.says.map(|_| quote!(.map_err(support::Refusal::unfilled)));
        let outcome = if decision.may_refuse() { quote!(self.#method() #unfilled) } else { quote!(Ok(self.#method())) };
        // The last rule is never passed over.
        let rules = decision.rules.iter().take(decision.rules.len().saturating_sub(1)).map(|rule| {
            let parts = rule.condition.conjuncts().into_iter().map(|part| {
                let (words, holds) = (self.spec.condition_text(part), reader.condition(part));
                quote!((#words, #holds))
            });
            let (name, line) = (&rule.name.text, self.line(rule));
            quote!((#name, #line, &[#(#parts),*]))
        });
        quote!(support::Explanation::new(#outcome, &[#(#rules),*]))
    }
}
