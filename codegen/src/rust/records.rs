//! Wire records and settings, which enforce their limits.

use loopx_dsl::model::*;
use proc_macro2::TokenStream;
use quote::quote;

use super::Context;
use super::conditions::Reader;
use super::facts::rename;
use super::flags::Holder;
use super::names::{Ident, Scope};
use super::print::doc;
use super::values::{Storage, innermost, integer};

/// What records and the settings have in common.
struct Shape<'a> {
    name: &'a Ident,
    fields: Vec<(&'a Field, &'a Ident)>,
    is_open: bool,
    all_optional: bool,
}

impl Context<'_> {
    pub fn records(&self) -> TokenStream {
        let schemas = crate::schema::file_names(self.spec);
        schemas.iter().enumerate().map(|(index, schema)| self.record(RecordId(index), schema)).collect()
    }

    fn record_fields(&self, id: RecordId) -> impl Iterator<Item = (&Field, &Ident)> {
        self.spec[id].fields.iter().zip(&self.names.record_fields[id.0])
    }

    /// A field as its record's conditions see it.
    pub fn field_as_fact(&self, record: RecordId, name: &str) -> TokenStream {
        let (field, ident) =
            self.record_fields(record).find(|(field, _)| field.name.text == name).expect("a fact names its field");
        match field.ty {
            Type::Bool | Type::Enum(_) if !field.optional => quote!(self.#ident),
            _ => self.was_given(field, ident),
        }
    }

    /// Blank text counts as absent, and so does a default.
    fn was_given(&self, field: &Field, ident: &Ident) -> TokenStream {
        match (&field.ty, field.optional, &field.default) {
            (Type::Text, true, _) => quote!(self.#ident.as_ref().is_some_and(|text| !text.is_empty())),
            (_, true, _) => quote!(self.#ident.is_some()),
            (_, false, Some(default)) if !is_empty_list(field) => {
                let default = self.value(default, &field.ty, Storage::Owned);
                quote!(self.#ident.ne(&#default))
            }
            (Type::Text | Type::List(_), false, _) => quote!(!self.#ident.is_empty()),
            (_, false, _) => quote!(true),
        }
    }

    fn record(&self, id: RecordId, schema: &str) -> TokenStream {
        let (record, name) = (&self.spec[id], &self.names.records[id.0]);
        let shape = Shape { name, fields: self.record_fields(id).collect(), is_open: record.open, all_optional: false };
        let mut constants = Scope::new(&["MAX_BYTES", "SCHEMA"]);
        let fixed = record.fields.iter().filter_map(|field| {
            let (text, constant) = (field.limits.is.as_ref()?, constants.shouty(&field.name.text));
            Some(quote!(pub const #constant: &str = #text;))
        });
        let max_bytes = record.max_bytes.map(integer).map(|max| quote!(pub const MAX_BYTES: usize = #max;));
        let schema = format!("../{schema}");
        let own = quote! {
            #[doc = " Its JSON Schema."]
            pub const SCHEMA: &str = include_str!(#schema);
            #max_bytes
            #(#fixed)*
        };
        let (about, items) = (doc(&record.name.doc), self.shape(&shape, own, self.requirements(id)));
        quote!(#about #[derive(Clone, Debug, PartialEq, serde::Serialize)] #items)
    }

    fn requirements(&self, id: RecordId) -> TokenStream {
        let record = &self.spec[id];
        let mut reader = Reader::new(self, record.facts, quote!(self));
        let mut tests = TokenStream::new();
        for (field, ident) in self.record_fields(id) {
            let (name, given) = (&field.name.text, self.was_given(field, ident));
            if let Some(when) = &field.required_when {
                let (problem, holds) =
                    (format!("is required when {}", self.spec.condition_text(when)), reader.condition(when));
                tests.extend(quote!(if #holds { at.require(#name, #given, #problem); }));
            }
            if let Some(when) = &field.only_when {
                let problem = format!("is allowed only when {}", self.spec.condition_text(when));
                let holds = reader.condition(when);
                tests.extend(quote!(if #given { at.require(#name, #holds, #problem); }));
            }
        }
        for claim in &record.requirements {
            let (problem, holds) =
                (format!("breaks the rule: {}", claim.name.text), reader.condition(&claim.condition));
            tests.extend(quote!(at.require("", #holds, #problem);));
        }
        tests.extend(record.max_bytes.map(|_| quote!(at.max_bytes(self, Self::MAX_BYTES);)));
        tests
    }

    fn shape(&self, shape: &Shape, own: TokenStream, requirements: TokenStream) -> TokenStream {
        let Shape { name, fields, is_open, all_optional } = shape;
        let declared = fields.iter().map(|(field, ident)| self.declare(field, ident, *all_optional));
        let wire_names = fields.iter().map(|(field, _)| &field.name.text);
        let reads = fields.iter().map(|(field, ident)| {
            let name = &field.name.text;
            let read = match &field.default {
                _ if *all_optional && crate::help::repeated_type(field).is_some() => quote!(fields.one_or_many(#name)),
                _ if *all_optional || field.optional => quote!(fields.optional(#name)),
                Some(default) => self.or_default(quote!(fields.optional(#name)), field, default),
                None => quote!(fields.required(#name)),
            };
            quote!(#ident: #read)
        });
        let limits = fields.iter().map(|(field, ident)| {
            let (name, limits) = (&field.name.text, self.field_limits(field));
            quote!(at.field(#name, &mut self.#ident, &[#(#limits),*]);)
        });
        quote! {
            pub struct #name { #(#declared),* }

            support::record!(#name);

            impl #name {
                #own

                #[doc = " Trims its texts and enforces its limits."]
                pub fn check(&mut self, is_private: &dyn Fn(&str) -> bool) -> Result<(), Vec<support::Breach>> {
                    support::check(self, is_private)
                }

                #[doc = " Reads and checks it. A breach names the field and never repeats a value."]
                pub fn from_json(
                    value: serde_json::Value,
                    is_private: &dyn Fn(&str) -> bool,
                ) -> Result<Self, Vec<support::Breach>> {
                    support::from_json(value, is_private)
                }
            }

            impl support::Record for #name {
                const FIELD_NAMES: &[&str] = &[#(#wire_names),*];
                const IS_OPEN: bool = #is_open;

                fn read_fields(fields: &mut support::Fields) -> Self {
                    Self { #(#reads),* }
                }

                fn enforce_fields(&mut self, at: &mut support::Inspector) {
                    #(#limits)*
                    #requirements
                }
            }
        }
    }

    fn declare(&self, field: &Field, ident: &Ident, is_setting: bool) -> TokenStream {
        let optional = is_setting || field.optional;
        let (about, rename, ty) =
            (doc(&field.name.doc), rename(ident, &field.name.text), self.field_type(field, optional));
        let skip = match optional {
            true => Some(quote!(#[serde(skip_serializing_if = "Option::is_none")])),
            false => is_empty_list(field).then(|| quote!(#[serde(skip_serializing_if = "Vec::is_empty")])),
        };
        let form = if *innermost(&field.ty) == Type::Duration {
            Some(quote!(#[serde(serialize_with = "support::as_seconds")]))
        } else {
            let repeats = is_setting && crate::help::repeated_type(field).is_some();
            repeats.then(|| quote!(#[serde(serialize_with = "support::as_one_or_many")]))
        };
        quote!(#about #rename #skip #form pub #ident: #ty)
    }

    /// A setting's value, copied out of `owner`.
    fn copied(field: &Field, owner: TokenStream, ident: &Ident) -> TokenStream {
        match field.ty {
            Type::Text | Type::Path | Type::List(_) | Type::Record(_) => quote!(#owner.#ident.clone()),
            _ => quote!(#owner.#ident),
        }
    }

    pub fn settings(&self) -> TokenStream {
        let name = Ident::fixed("Settings");
        let fields: Vec<_> = self.spec.settings.iter().zip(&self.names.settings).collect();
        let getters = fields.iter().filter_map(|(field, ident)| {
            let value = self.or_default(Self::copied(field, quote!(self), ident), field, field.default.as_ref()?);
            let (about, ty) = (doc(&field.name.doc), self.field_type(field, false));
            Some(quote!(#about pub fn #ident(&self) -> #ty { #value }))
        });
        let overlays = fields.iter().map(|(field, ident)| {
            let value = Self::copied(field, quote!(other), ident);
            quote!(if other.#ident.is_some() { self.#ident = #value; })
        });
        let (names, idents): (Vec<_>, Vec<_>) = fields.iter().map(|(field, ident)| (&field.name.text, *ident)).unzip();
        let spellings = fields.iter().map(|(field, _)| {
            let (name, aliases) = (&field.name.text, field.flag.aliases.iter().map(|alias| alias.replace('-', "_")));
            quote!(#name #(| #aliases)*)
        });
        let clear = match fields[..] {
            [] => quote!(false),
            _ => quote! {
                match name.trim_start_matches('-').replace('-', "_").as_str() {
                    #(#spellings => self.#idents = None,)*
                    _ => return false,
                }
                true
            },
        };
        let own = quote! {
            pub const NAMES: &[&str] = &[#(#names),*];

            #(#getters)*

            #[doc = " Copies the settings that `other` has set."]
            pub fn overlay(&mut self, other: &Self) { #(#overlays)* }

            #[doc = " Unsets a setting, spelled as its field or its flag. False if there is none of that name."]
            pub fn clear(&mut self, name: &str) -> bool { #clear }
        };
        let flags = self.flags_impl(&name, &fields, &[], Holder::Settings);
        let items = self.shape(&Shape { name: &name, fields, is_open: true, all_optional: true }, own, quote!());
        quote! {
            #[doc = " Every setting; `None` where it has not been set."]
            #[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
            #items
            #flags
        }
    }
}

fn is_empty_list(field: &Field) -> bool {
    matches!(&field.default, Some(Value::List(items)) if items.is_empty())
}
