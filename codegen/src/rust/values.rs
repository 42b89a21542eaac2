//! The spec's types, literals and limits as Rust.

use loopx_dsl::model::*;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Context;

/// Constants and columns borrow their texts and lists; fields own them.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Static,
    Owned,
}

impl Context<'_> {
    fn enum_type(&self, of: EnumId) -> TokenStream {
        self.root(&self.names.enums[of.0])
    }

    pub fn variant(&self, of: EnumId, variant: VariantId) -> TokenStream {
        let (ty, name) = (self.enum_type(of), &self.names.variants[of.0][variant.0]);
        quote!(#ty::#name)
    }

    pub fn ty(&self, ty: &Type, storage: Storage) -> TokenStream {
        match (ty, storage) {
            (Type::Bool, _) => quote!(bool),
            (Type::Int, _) => quote!(i64),
            (Type::Decimal, _) => quote!(f64),
            (Type::Duration, _) => quote!(std::time::Duration),
            (Type::Time, _) => quote!(jiff::Timestamp),
            (Type::Text | Type::Path, Storage::Static) => quote!(&'static str),
            (Type::Text, Storage::Owned) => quote!(String),
            (Type::Path, Storage::Owned) => quote!(std::path::PathBuf),
            (Type::Checked(Meaning::Template(params)), _) => self.template(*params),
            (Type::Checked(Meaning::Pattern(_)), _) => quote!(support::Pattern),
            (Type::Checked(_), _) => quote!(&'static str),
            (Type::Enum(of), _) => self.enum_type(*of),
            (Type::Record(of), _) => self.root(&self.names.records[of.0]),
            (Type::List(item), _) => {
                let item = self.ty(item, storage);
                if storage == Storage::Static { quote!(&'static [#item]) } else { quote!(Vec<#item>) }
            }
        }
    }

    pub fn field_type(&self, field: &Field, optional: bool) -> TokenStream {
        let ty = self.ty(&field.ty, Storage::Owned);
        if optional { quote!(Option<#ty>) } else { ty }
    }

    pub fn value(&self, value: &Value, ty: &Type, storage: Storage) -> TokenStream {
        match value {
            Value::Bool(value) => quote!(#value),
            Value::Int(value) if *ty == Type::Decimal => decimal(*value as f64),
            Value::Int(value) => integer(*value),
            Value::Decimal(value) => decimal(*value),
            Value::Text(text) if storage == Storage::Static => match ty {
                Type::Checked(Meaning::Template(_)) => quote!(support::Template::new(#text)),
                Type::Checked(Meaning::Pattern(_)) => quote!(support::Pattern::new(#text)),
                _ => quote!(#text),
            },
            Value::Text(text) => {
                let ty = self.ty(ty, storage);
                quote!(#ty::from(#text))
            }
            Value::Duration { millis } if millis % 1000 == 0 => {
                let seconds = integer(millis / 1000);
                quote!(std::time::Duration::from_secs(#seconds))
            }
            Value::Duration { millis } => {
                let millis = integer(*millis);
                quote!(std::time::Duration::from_millis(#millis))
            }
            Value::Variant(of, variant) => self.variant(*of, *variant),
            Value::List(items) => {
                let item_type = if let Type::List(item) = ty { item } else { ty };
                let items = items.iter().map(|item| self.value(item, item_type, storage));
                if storage == Storage::Static { quote!(&[#(#items),*]) } else { quote!(vec![#(#items),*]) }
            }
        }
    }

    /// Turns an expression that gives an `Option` into one that gives the field's default for `None`.
    pub fn or_default(&self, option: TokenStream, field: &Field, default: &Value) -> TokenStream {
        let value = self.value(default, &field.ty, Storage::Owned);
        match default {
            Value::List(items) if items.is_empty() => quote!(#option.unwrap_or_default()),
            Value::List(_) | Value::Text(_) => quote!(#option.unwrap_or_else(|| #value)),
            _ => quote!(#option.unwrap_or(#value)),
        }
    }

    /// Entries of a `&[support::Limit]`.
    pub fn limits(&self, limits: &Limits, ty: &Type) -> Vec<TokenStream> {
        let bound = |value: &Value, whole: TokenStream, fractional: TokenStream| match value {
            Value::Duration { millis } => {
                let millis = integer((*millis).min(i64::MAX as u64));
                quote!(support::#whole(#millis))
            }
            _ => {
                let limit = if *ty == Type::Decimal { fractional } else { whole };
                let value = self.value(value, ty, Storage::Static);
                quote!(support::#limit(#value))
            }
        };
        let one_of = |variants: &Vec<VariantId>| {
            let &Type::Enum(of) = ty else { return None };
            let names = variants.iter().map(|&variant| &self.spec.variant(of, variant).wire);
            Some(quote!(support::OneOf(&[#(#names),*])))
        };
        let entries = [
            limits.min.as_ref().map(|min| bound(min, quote!(Min), quote!(MinDecimal))),
            limits.max.as_ref().map(|max| bound(max, quote!(Max), quote!(MaxDecimal))),
            limits.total.map(integer).map(|total| quote!(support::Total(#total))),
            limits.is.as_ref().map(|text| quote!(support::Is(#text))),
            limits.matches.as_ref().map(|pattern| quote!(support::Matches(#pattern))),
            limits.variants.as_ref().and_then(one_of),
            limits.public.then(|| quote!(support::Public)),
        ];
        entries.into_iter().flatten().collect()
    }

    /// A field's own limits and those of its items.
    pub fn field_limits(&self, field: &Field) -> Vec<TokenStream> {
        let mut limits = self.limits(&field.limits, &field.ty);
        let mut each = self.limits(&field.item_limits, innermost(&field.ty));
        let mut ty = &field.ty;
        while let (Type::List(item), false) = (ty, each.is_empty()) {
            each = vec![quote!(support::Each(&[#(#each),*]))];
            ty = item;
        }
        limits.extend(each);
        limits
    }
}

/// The type inside any number of lists.
pub fn innermost(ty: &Type) -> &Type {
    if let Type::List(item) = ty { innermost(item) } else { ty }
}

/// With `_` between the thousands of a long number.
pub fn integer(value: impl Into<i128>) -> TokenStream {
    let value = value.into();
    let mut digits = value.unsigned_abs().to_string();
    if digits.len() > 4 {
        (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, '_'));
    }
    let literal: Literal = digits.parse().expect("digits make a literal");
    if value < 0 { quote!(-#literal) } else { quote!(#literal) }
}

fn decimal(value: f64) -> TokenStream {
    let literal = Literal::f64_unsuffixed(value.abs());
    if value < 0.0 { quote!(-#literal) } else { quote!(#literal) }
}
