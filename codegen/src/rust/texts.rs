//! A struct for each set of parameters.

use loopx_dsl::model::{Param, ParamKind, ParamSetId};
use proc_macro2::TokenStream;
use quote::quote;

use super::Context;
use super::names::Scope;
use super::print::doc;

impl Context<'_> {
    pub fn param_sets(&self) -> TokenStream {
        (0..self.spec.param_sets.len()).map(|at| self.param_set(ParamSetId(at))).collect()
    }

    pub fn template(&self, params: ParamSetId) -> TokenStream {
        let params = self.root(&self.names.param_sets[params.0]);
        quote!(support::Template<#params>)
    }

    fn param_set(&self, id: ParamSetId) -> TokenStream {
        let (set, name, mut scope) = (&self.spec[id], &self.names.param_sets[id.0], Scope::new(&[]));
        let one = |Param { name, kind }: &Param| {
            let (about, field, key) = (doc(&name.doc), scope.snake(&name.text), &name.text);
            let (ty, value) = match kind {
                ParamKind::Flag(flag) => (quote!(Vec<String>), quote!(support::flag_words(#flag, &self.#field))),
                ParamKind::Text | ParamKind::Words(_) => (quote!(String), quote!(self.#field.clone())),
            };
            (quote!(#about pub #field: #ty,), quote!(#key => Some(#value),))
        };
        let (fields, arms): (TokenStream, TokenStream) = set.params.iter().map(one).unzip();
        let inner: Vec<_> = set.includes.iter().map(|&inner| scope.snake(&self.spec[inner].name.text)).collect();
        let (about, types) = (doc(&set.name.doc), set.includes.iter().map(|inner| &self.names.param_sets[inner.0]));
        quote! {
            #about
            #[derive(Clone, Debug, Default, PartialEq, Eq)]
            pub struct #name { #(pub #inner: #types,)* #fields }

            impl support::Params for #name {
                fn value(&self, name: &str) -> Option<String> {
                    match name { #arms _ => None #(.or_else(|| support::Params::value(&self.#inner, name)))* }
                }
            }
        }
    }
}
