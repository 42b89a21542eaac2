//! Enums with their wire names and columns, and constants.

use loopx_dsl::model::*;
use proc_macro2::TokenStream;
use quote::quote;

use super::Context;
use super::names::Ident;
use super::print::doc;
use super::values::{Storage, innermost};

/// One variant of an enum that is read and written by name.
pub struct Member<'a> {
    pub ident: &'a Ident,
    pub doc: &'a str,
    pub wire: &'a str,
    pub aliases: &'a [String],
}

pub fn named_enum(name: &Ident, about: &str, members: &[Member], methods: TokenStream) -> TokenStream {
    let about = doc(about);
    let idents: Vec<_> = members.iter().map(|member| member.ident).collect();
    let docs = members.iter().map(|member| doc(member.doc));
    let wires = members.iter().map(|member| member.wire);
    let aliases = members.iter().map(|Member { ident, aliases, .. }| quote!(#(, #aliases => #ident)*));
    quote! {
        #about
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum #name { #(#docs #idents),* }

        support::named!(#name #(#aliases)*);

        impl #name {
            pub const ALL: &[Self] = &[#(Self::#idents),*];

            /// Its wire name.
            pub const fn as_str(self) -> &'static str {
                match self { #(Self::#idents => #wires),* }
            }

            #methods
        }
    }
}

/// A `match self` in which variants with the same value share an arm.
pub fn match_self(values: impl IntoIterator<Item = (Ident, TokenStream)>) -> TokenStream {
    let mut arms: Vec<(Vec<Ident>, TokenStream, String)> = Vec::new();
    for (variant, value) in values {
        let text = value.to_string();
        match arms.iter_mut().find(|(.., known)| *known == text) {
            Some((variants, ..)) => variants.push(variant),
            None => arms.push((vec![variant], value, text)),
        }
    }
    let arms = arms.iter().map(|(variants, value, _)| quote!(#(Self::#variants)|* => #value));
    quote!(match self { #(#arms),* })
}

impl Context<'_> {
    pub fn enums(&self) -> TokenStream {
        self.spec.enums.iter().enumerate().map(|(index, of)| self.one_enum(index, of)).collect()
    }

    fn one_enum(&self, index: usize, of: &Enum) -> TokenStream {
        let variants = || of.variants.iter().zip(&self.names.variants[index]);
        let members: Vec<_> = variants()
            .map(|(Variant { name, wire, aliases, .. }, ident)| Member { ident, doc: &name.doc, wire, aliases })
            .collect();
        let columns = of.columns.iter().zip(&self.names.columns[index]).enumerate().map(|(at, (column, name))| {
            let (about, ty) = (doc(&column.name.doc), self.ty(&column.ty, Storage::Static));
            // A list of calls lives for 'static only if it is made at compile time.
            let has_calls =
                matches!((&column.ty, innermost(&column.ty)), (Type::List(_), Type::Duration | Type::Checked(_)));
            let body = match_self(variants().map(|(variant, ident)| {
                let value = self.value(&variant.values[at], &column.ty, Storage::Static);
                (ident.clone(), if has_calls { quote!(const { #value }) } else { value })
            }));
            quote!(#about pub const fn #name(self) -> #ty { #body })
        });
        named_enum(&self.names.enums[index], &of.name.doc, &members, columns.collect())
    }

    pub fn constants(&self) -> TokenStream {
        let constants = self.spec.consts.iter().zip(&self.names.consts).map(|(constant, name)| {
            let (about, ty) = (doc(&constant.name.doc), self.ty(&constant.ty, Storage::Static));
            let value = self.value(&constant.value, &constant.ty, Storage::Static);
            quote!(#about pub const #name: #ty = #value;)
        });
        constants.collect()
    }
}
