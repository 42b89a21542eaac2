//! A struct for each set of facts, with its computed facts and its assumptions.

use loopx_dsl::model::*;
use proc_macro2::TokenStream;
use quote::quote;

use super::Context;
use super::conditions::{LONGEST_CHAIN, Reader, chain};
use super::names::Ident;
use super::print::doc;
use super::values::{Storage, integer};
use crate::walk;

/// Keeps the spec's name on the wire where Rust's differs.
pub fn rename(ident: &Ident, name: &str) -> Option<TokenStream> {
    (ident.bare() != name).then(|| quote!(#[serde(rename = #name)]))
}

impl Context<'_> {
    pub fn fact_sets(&self) -> TokenStream {
        walk::fact_sets(self.spec).map(|set| self.fact_set(set)).collect()
    }

    /// The fields that hold the sets which `set` includes.
    pub fn includes(&self, set: FactSetId) -> Vec<(FactSetId, &Ident)> {
        self.spec[set].includes.iter().map(|&inner| (inner, &self.names.includes[&(set, inner)])).collect()
    }

    pub fn input_field(&self, fact: FactId, ident: &Ident) -> TokenStream {
        let name = &self.spec[fact].name;
        let (about, rename) = (doc(&name.doc), rename(ident, &name.text));
        let ty = self.ty(self.spec.fact_type(fact), Storage::Owned);
        quote!(#about #rename pub #ident: #ty)
    }

    pub fn inputs(&self, set: FactSetId) -> impl Iterator<Item = FactId> {
        self.spec[set].facts.iter().copied().filter(|&fact| matches!(self.spec[fact].kind, FactKind::Input(_)))
    }

    fn fact_set(&self, set: FactSetId) -> TokenStream {
        let (about, name) = (doc(&self.spec[set].name.doc), &self.names.fact_sets[&set]);
        let (inner_sets, inner_fields): (Vec<_>, Vec<_>) = self.includes(set).into_iter().unzip();
        let inner_types = inner_sets.iter().map(|inner| &self.names.fact_sets[inner]);
        let inputs = self.inputs(set).map(|fact| self.input_field(fact, &self.names.facts[&fact]));
        let computed = self.spec[set].facts.iter().filter_map(|&fact| self.computed(fact));
        let mut reader = Reader::new(self, set, quote!(self));
        let assume = |claim: &Claim| {
            let (sentence, holds) = (&claim.name.text, reader.condition(&claim.condition));
            quote!(support::assume(#sentence, #holds)?;)
        };
        let assumptions: TokenStream = self.spec[set].assumptions.iter().map(assume).collect();
        let bindings = reader.bindings();
        quote! {
            #about
            #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
            pub struct #name {
                #(#[serde(flatten)] pub #inner_fields: #inner_types,)*
                #(#inputs,)*
            }

            impl #name {
                #(#computed)*

                #[doc = " Tests what the spec assumes. Decisions and proofs hold only for facts that pass."]
                pub fn check(&self) -> Result<(), support::Broken> {
                    #(self.#inner_fields.check()?;)*
                    #bindings
                    #assumptions
                    Ok(())
                }
            }
        }
    }

    fn computed(&self, id: FactId) -> Option<TokenStream> {
        let fact = &self.spec[id];
        let mut reader = Reader::new(self, fact.set, quote!(self));
        let value = match &fact.kind {
            FactKind::Input(_) => return None,
            FactKind::Defined(condition) => reader.condition(condition),
            FactKind::Compared { left, order, right } => {
                let wide = left.len() + right.len() > 2 || left.iter().chain(right).any(|addend| addend.subtracted);
                let (left, right) = (self.sum(left, wide, &reader), self.sum(right, wide, &reader));
                match order {
                    Order::Less => quote!(#left < #right),
                    Order::AtMost => quote!(#left <= #right),
                    Order::Greater => quote!(#left > #right),
                    Order::AtLeast => quote!(#left >= #right),
                }
            }
        };
        let (about, name, bindings) = (doc(&fact.name.doc), &self.names.facts[&id], reader.bindings());
        Some(quote!(#about pub fn #name(&self) -> bool { #bindings #value }))
    }

    /// Sums are made `wide`, so that they cannot overflow.
    fn sum(&self, addends: &[Addend], wide: bool, reader: &Reader) -> TokenStream {
        if addends.len() > LONGEST_CHAIN {
            let groups = addends.chunks(LONGEST_CHAIN).map(|group| self.sum(group, wide, reader));
            return chain(&groups.map(|group| quote!((#group))).collect::<Vec<_>>(), &quote!(+));
        }
        let terms = addends.iter().enumerate().map(|(index, addend)| {
            let number = match addend.number {
                Number::Fact(fact) => reader.fact(fact),
                Number::Const(constant) => self.root(&self.names.consts[constant.0]),
                Number::Literal(value) if i32::try_from(value).is_ok() => integer(value),
                Number::Literal(value) => quote!(#value),
            };
            let sign = if addend.subtracted { Some(quote!(-)) } else { (index > 0).then(|| quote!(+)) };
            if wide { quote!(#sign i128::from(#number)) } else { number }
        });
        terms.collect()
    }
}
