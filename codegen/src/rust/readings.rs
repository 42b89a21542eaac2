//! A trait for each source, and the code that reads facts from sources and settings.

use loopx_dsl::model::{FactId, FactSetId, Origin, SettingId, SourceId, Supplier, Type, Window};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Context;
use super::names::{Ident, Scope, each};
use super::print::doc;
use super::values::Storage;
use crate::walk;

impl Context<'_> {
    pub fn readings(&self) -> TokenStream {
        let read = walk::fact_sets(self.spec).filter(|&set| !self.spec[set].sources.is_empty());
        (0..self.spec.sources.len()).map(|at| self.source(SourceId(at))).chain(read.map(|set| self.read(set))).collect()
    }

    fn methods(&self, source: SourceId) -> Vec<Ident> {
        each(&self.spec[source].readings, Scope::new(&[]), |scope, reading| scope.snake(&reading.name.text))
    }

    fn source(&self, id: SourceId) -> TokenStream {
        let methods = self.spec[id].readings.iter().zip(self.methods(id)).map(|(reading, name)| {
            let (about, ty) = (doc(&reading.name.doc), self.ty(&reading.ty, Storage::Owned));
            let window = reading.has_window.then(|| quote!(, window: std::time::Duration));
            quote!(#about fn #name(&self #window) -> Result<#ty, E>;)
        });
        let (about, name) = (doc(&self.spec[id].name.doc), &self.names.sources[id.0]);
        quote!(#about pub trait #name<E> { #(#methods)* })
    }

    fn read(&self, set: FactSetId) -> TokenStream {
        // By name, so that their order in the spec means nothing.
        let mut suppliers = self.spec[set].sources.clone();
        suppliers.sort_by_key(|supplier| match *supplier {
            Supplier::Source(source) => (false, &*self.spec[source].name.text),
            Supplier::Settings => (true, ""),
        });
        let parameters = suppliers.iter().map(|supplier| match *supplier {
            Supplier::Settings => quote!(settings: &Settings),
            Supplier::Source(source) => {
                let (parameter, name) = (format_ident!("source_{}", source.0), &self.names.sources[source.0]);
                quote!(#parameter: &impl #name<E>)
            }
        });
        let (fields, values): (Vec<_>, Vec<_>) =
            self.inputs(set).map(|fact| (&self.names.facts[&fact], self.read_one(fact))).unzip();
        let name = &self.names.fact_sets[&set];
        quote!(impl #name { pub fn read<E>(#(#parameters),*) -> Result<Self, E> { Ok(Self { #(#fields: #values),* }) } })
    }

    fn read_one(&self, fact: FactId) -> Option<TokenStream> {
        Some(match *self.spec[fact].origin.as_ref()? {
            Origin::Reading(source, at, window) => {
                let (parameter, method) = (format_ident!("source_{}", source.0), &self.methods(source)[at]);
                let window = window.map(|window| match window {
                    Window::Const(constant) => self.root(&self.names.consts[constant.0]),
                    Window::Setting(setting) => self.setting_or_zero(setting),
                });
                quote!(#parameter.#method(#window)?)
            }
            Origin::Setting(setting) => {
                let (field, value) = (&self.names.settings[setting.0], self.setting_or_zero(setting));
                match (self.spec.fact_type(fact), &self.spec[setting].ty) {
                    (Type::Int, Type::Decimal) => quote!((#value * 1e6).round() as i64),
                    (Type::Int, Type::Duration) => quote!(i64::try_from(#value.as_secs()).unwrap_or(i64::MAX)),
                    (wanted, found) if wanted == found => value,
                    _ => quote!(settings.#field.is_some()),
                }
            }
        })
    }

    fn setting_or_zero(&self, id: SettingId) -> TokenStream {
        let (setting, field) = (&self.spec[id], &self.names.settings[id.0]);
        match &setting.default {
            Some(default) => self.or_default(quote!(settings.#field), setting, default),
            None => quote!(settings.#field.unwrap_or_default()),
        }
    }
}
