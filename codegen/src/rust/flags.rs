//! How a struct's flags are declared to clap and taken from its matches.

use loopx_dsl::model::*;
use proc_macro2::TokenStream;
use quote::quote;

use super::Context;
use super::names::Ident;
use super::values::Storage;
use crate::help;

/// Settings stay `None` when their flag is left out, whatever their default.
#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Command,
    Settings,
}

/// A field that holds a whole set of flags, which help shows after the first `after` of the struct's own.
pub struct Included {
    pub field: Ident,
    pub ty: TokenStream,
    pub after: usize,
}

impl Context<'_> {
    pub fn flags_impl(&self, name: &Ident, own: &[(&Field, &Ident)], sets: &[Included], holder: Holder) -> TokenStream {
        let mut declared = quote!(command);
        let mut steps = TokenStream::new();
        for index in 0..=own.len() {
            for Included { ty, .. } in sets.iter().filter(|set| set.after == index) {
                steps.extend(quote!(let command = <#ty as support::Flags>::declare_flags(#declared);));
                declared = quote!(command);
            }
            let arg = own.get(index).map(|(field, _)| self.arg(field, holder));
            declared.extend(arg.map(|arg| quote!(.arg(#arg))));
        }
        let taken = own.iter().map(|(field, ident)| {
            let value = self.take(field, holder);
            quote!(#ident: #value)
        });
        let inner = sets.iter().map(|set| &set.field);
        quote! {
            support::args!(#name);

            impl support::Flags for #name {
                fn declare_flags(command: clap::Command) -> clap::Command {
                    #steps
                    #declared
                }

                fn take_flags(matches: &mut clap::ArgMatches) -> Result<Self, clap::Error> {
                    Ok(Self { #(#inner: support::Flags::take_flags(matches)?,)* #(#taken,)* })
                }
            }
        }
    }

    fn arg(&self, field: &Field, holder: Holder) -> TokenStream {
        let (name, style, is_setting) = (help::long_name(field), &field.flag, holder == Holder::Settings);
        let is_switch = help::is_switch(field, is_setting);
        let (ty, limits) = match help::repeated_type(field) {
            Some(item) => (item, self.limits(&field.item_limits, item)),
            None => (&field.ty, self.field_limits(field)),
        };
        let ty = self.ty(ty, Storage::Owned);
        let mut arg = match (style.positional, style.json) {
            _ if is_switch => quote!(support::switch(#name)),
            (false, false) if field.ty == Type::Bool => quote!(support::toggle(#name)),
            (false, false) => quote!(support::flag::<#ty>(#name, &[#(#limits),*])),
            (false, true) => quote!(support::json_flag::<#ty>(#name, &[#(#limits),*])),
            (true, false) => quote!(support::positional::<#ty>(#name, &[#(#limits),*])),
            (true, true) => quote!(support::json_positional::<#ty>(#name, &[#(#limits),*])),
        };
        if let Some(variable) = &style.env {
            arg = quote!(support::with_env(#variable, #arg));
        }
        let (value_name, aliases) = (help::value_name(field), &style.aliases);
        arg.extend((!is_switch).then(|| quote!(.value_name(#value_name))));
        arg.extend(style.short.map(|short| quote!(.short(#short))));
        arg.extend(quote!(#(.visible_alias(#aliases))*));
        let keeps_all = help::repeated_type(field).is_some() || style.once && !is_switch;
        arg.extend(keeps_all.then(|| quote!(.action(clap::ArgAction::Append))));
        arg.extend(help::is_required(field, is_setting).then(|| quote!(.required(true))));
        arg.extend(style.hidden.then(|| quote!(.hide(true))));
        let default = help::default_text(self.spec, field).map(|text| format!(" [default: {text}]"));
        let with_default = |text: &str| format!("{text}{}", default.as_deref().unwrap_or_default()).trim().to_owned();
        let (short, long) = (with_default(&help::summary(&field.name.doc)), with_default(field.name.doc.trim()));
        arg.extend((!short.is_empty()).then(|| quote!(.help(#short))));
        arg.extend(long.contains("\n\n").then(|| quote!(.long_help(#long))));
        arg
    }

    fn take(&self, field: &Field, holder: Holder) -> TokenStream {
        let (name, is_setting) = (help::long_name(field), holder == Holder::Settings);
        let option = match help::repeated_type(field) {
            Some(_) => {
                let limits = self.limits(&field.limits, &field.ty);
                quote!(support::repeated(matches, #name, &[#(#limits),*])?)
            }
            None if field.flag.once => quote!(support::single(matches, #name)?),
            None => quote!(matches.remove_one(#name)),
        };
        match &field.default {
            _ if is_setting || field.optional => option,
            Some(default) => self.or_default(option, field, default),
            None if help::is_required(field, false) => quote!(support::required(#option, #name)?),
            None => quote!(#option.unwrap_or_default()),
        }
    }
}
