//! The command tree: a struct for each command, the clap definition, and the trait of handlers.

use loopx_dsl::model::*;
use proc_macro2::TokenStream;
use quote::quote;

use super::Context;
use super::flags::{Holder, Included};
use super::names::{Ident, Scope};
use super::print::doc;
use crate::{help, walk};

/// A command that does something, as against one that only holds others.
struct Leaf<'a> {
    placed: walk::Placed<'a>,
    ty: Ident,
    method: Ident,
}

struct Tree<'a> {
    cx: &'a Context<'a>,
    leaves: Vec<Leaf<'a>>,
    sets: Vec<Ident>,
}

impl Context<'_> {
    pub fn cli(&self, program: &Command) -> TokenStream {
        let mut types = Scope::new(&[
            "Cli", "Command", "Commands", "Globals", "Option", "Result", "String", "Vec", "C", "COMMANDS",
        ]);
        let mut methods = Scope::new(&[]);
        let leaves = walk::commands(program).into_iter().filter(|placed| placed.command.subcommands.is_empty());
        let leaves = leaves.map(|placed| {
            let path = placed.words.join("_");
            Leaf { ty: types.camel(&path), method: methods.snake(&path), placed }
        });
        let leaves = leaves.collect();
        let sets = self.spec.flag_sets.iter().map(|set| types.type_name(&set.name.text)).collect();
        let tree = Tree { cx: self, leaves, sets };
        [tree.root(program), tree.handlers(), tree.structs(program)].into_iter().collect()
    }
}

impl Tree<'_> {
    fn root(&self, program: &Command) -> TokenStream {
        let (about, name) = (doc(&program.name.doc), &program.name.text);
        let (described, own_help) = (described(program), own_help(program));
        let listed = program.subcommands.iter().map(|command| {
            let (name, aliases, built) = (&command.name.text, &command.aliases, self.subcommand(command));
            quote!((&[#name #(, #aliases)*], || #built))
        });
        let groups = walk::commands(program).iter().any(|placed| placed.command.group.is_some()).then(|| {
            let groups = help::groups(self.cx.spec, program);
            let widest = groups.iter().flat_map(|(_, members)| members).map(|it| it.words.join(" ").len()).max();
            let room = help::COLUMNS.saturating_sub(widest.unwrap_or(0) + "    ".len());
            let groups = groups.into_iter().map(|(heading, members)| {
                let names = members.iter().map(|placed| placed.words.join(" "));
                let summaries =
                    members.iter().map(|placed| textwrap::fill(&help::command_summary(placed.command), room));
                quote!((#heading, &[#((#names, #summaries)),*]))
            });
            quote!(let command = support::with_groups(command, &[#(#groups),*]);)
        });
        let arms = self.leaves.iter().map(|Leaf { placed, ty, .. }| {
            let words = &placed.words;
            quote!([#(#words),*] => Some(Command::#ty(support::Flags::take_flags(&mut matches)?)))
        });
        quote! {
            #about
            #[derive(Clone, Debug)]
            pub struct Cli {
                pub globals: Globals,
                pub command: Option<Command>,
            }

            const COMMANDS: &[support::Listed] = &[#(#listed),*];

            impl Cli {
                #[doc = " Parses with only the commands that the words name, which saves most of the time that parsing takes."]
                #[doc = " None for an error or for help, which need the whole tree."]
                pub fn parse_named(words: &[std::ffi::OsString]) -> Option<Self> {
                    let matches = support::with_named(Self::root(), COMMANDS, words).try_get_matches_from(words).ok()?;
                    <Self as clap::FromArgMatches>::from_arg_matches(&matches).ok()
                }

                fn root() -> clap::Command {
                    let command = clap::Command::new(#name).version(env!("CARGO_PKG_VERSION")).args_override_self(true);
                    support::with_globals::<Globals>(command #own_help)
                }
            }

            impl clap::Parser for Cli {}

            impl clap::CommandFactory for Cli {
                fn command() -> clap::Command {
                    let command = Self::root() #described;
                    #groups
                    command.subcommands(COMMANDS.iter().map(|(_, build)| build()))
                }

                fn command_for_update() -> clap::Command {
                    Self::command()
                }
            }

            impl clap::FromArgMatches for Cli {
                fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
                    let mut matches = matches.clone();
                    let globals = support::Flags::take_flags(&mut matches)?;
                    let words = support::descend(&mut matches);
                    let command = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                        #(#arms,)*
                        _ => None,
                    };
                    Ok(Self { globals, command })
                }

                fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
                    Self::from_arg_matches(matches).map(|parsed| *self = parsed)
                }
            }
        }
    }

    /// Only the command that is typed gets its flags built, which keeps start-up short.
    fn subcommand(&self, command: &Command) -> TokenStream {
        let (name, aliases, described) = (&command.name.text, &command.aliases, described(command));
        let hide = command.hidden.then(|| quote!(.hide(true)));
        let body = match self.leaves.iter().find(|leaf| std::ptr::eq(leaf.placed.command, command)) {
            Some(Leaf { ty, .. }) => quote!(.defer(<#ty as support::Flags>::declare_flags)),
            None => {
                let (own_help, inner) = (own_help(command), command.subcommands.iter().map(|it| self.subcommand(it)));
                let inner = quote!(|command| command #own_help #(.subcommand(#inner))*);
                quote!(.subcommand_required(true).arg_required_else_help(true).defer(#inner))
            }
        };
        quote!(clap::Command::new(#name) #(.visible_alias(#aliases))* #hide #described #body)
    }

    fn handlers(&self) -> TokenStream {
        let (types, methods): (Vec<_>, Vec<_>) = self.leaves.iter().map(|leaf| (&leaf.ty, &leaf.method)).unzip();
        let docs = self.leaves.iter().map(|leaf| doc(&help::summary(&leaf.placed.command.name.doc)));
        let paths = self.leaves.iter().map(|leaf| leaf.placed.words.join(" "));
        quote! {
            #[doc = " The command that was typed, with its flags."]
            #[derive(Clone, Debug)]
            pub enum Command { #(#types(#types)),* }

            #[doc = " A handler for each command."]
            pub trait Commands {
                type Output;
                #(#docs fn #methods(&mut self, args: #types) -> Self::Output;)*
            }

            impl Command {
                pub fn dispatch<C: Commands>(self, handlers: &mut C) -> C::Output {
                    match self { #(Self::#types(args) => C::#methods(handlers, args)),* }
                }

                #[doc = " Its words, without the program's name."]
                pub fn name(&self) -> &'static str {
                    match *self { #(Self::#types(_) => #paths),* }
                }
            }
        }
    }

    fn structs(&self, program: &Command) -> TokenStream {
        let about = "The flags that are accepted before or after any command.";
        let mut items = self.one_struct(&Ident::fixed("Globals"), about, &program.flags);
        for (set, name) in self.cx.spec.flag_sets.iter().zip(&self.sets) {
            items.extend(self.one_struct(name, &set.name.doc, &set.flags));
        }
        for Leaf { placed, ty, .. } in &self.leaves {
            items.extend(self.one_struct(ty, &placed.command.name.doc, &placed.command.flags));
        }
        items
    }

    fn one_struct(&self, name: &Ident, about: &str, flags: &[Flag]) -> TokenStream {
        let cx = self.cx;
        let mut scope = Scope::new(&[]);
        let (mut own, mut sets) = (Vec::new(), Vec::new());
        for flag in flags {
            let (field, ty) = match flag {
                Flag::One(field) => {
                    own.push((&**field, scope.snake(&field.name.text)));
                    continue;
                }
                Flag::Set(set) => {
                    (cx.spec[*set].name.text.as_str(), quote::ToTokens::to_token_stream(&self.sets[set.0]))
                }
                Flag::Settings => ("settings", quote!(crate::Settings)),
            };
            sets.push(Included { field: scope.snake(field), ty, after: own.len() });
        }
        let own: Vec<_> = own.iter().map(|(field, ident)| (*field, ident)).collect();
        let included = sets.iter().map(|Included { field, ty, .. }| quote!(pub #field: #ty));
        let declared = own.iter().map(|(field, ident)| {
            let (about, ty) = (doc(&field.name.doc), cx.field_type(field, field.optional));
            quote!(#about pub #ident: #ty)
        });
        let (about, default) = (doc(about), self.default(name, flags, &own, &sets));
        let flags = cx.flags_impl(name, &own, &sets, Holder::Command);
        quote! {
            #about
            #[derive(Clone, Debug, PartialEq)]
            pub struct #name { #(#included,)* #(#declared,)* }
            #default
            #flags
        }
    }

    /// What an empty command line gives, if nothing is required.
    fn default(&self, name: &Ident, flags: &[Flag], own: &[(&Field, &Ident)], sets: &[Included]) -> TokenStream {
        let spec = self.cx.spec;
        if walk::fields(spec, flags).into_iter().any(|field| help::is_required(field, walk::is_setting(spec, field))) {
            return quote!();
        }
        let included = sets.iter().map(|Included { field, ty, .. }| quote!(#field: #ty::default()));
        let values = own.iter().map(|(field, ident)| match &field.default {
            _ if field.optional => quote!(#ident: None),
            Some(default) => {
                let value = self.cx.value(default, &field.ty, super::values::Storage::Owned);
                quote!(#ident: #value)
            }
            None if field.ty == Type::Bool => quote!(#ident: false),
            None => quote!(#ident: Vec::new()),
        });
        quote!(impl std::default::Default for #name { fn default() -> Self { Self { #(#included,)* #(#values,)* } } })
    }
}

/// Makes room for a command of the spec that is called `help`.
fn own_help(parent: &Command) -> Option<TokenStream> {
    let is_help = |inner: &Command| inner.name.text == "help" || inner.aliases.iter().any(|alias| alias == "help");
    parent.subcommands.iter().any(is_help).then(|| quote!(.disable_help_subcommand(true)))
}

/// The calls that give a command its summary, its full description and its examples.
fn described(command: &Command) -> TokenStream {
    let (summary, whole) = (help::command_summary(command), command.name.doc.trim());
    let examples: Vec<_> = command.examples.iter().map(|example| help::folded(example)).collect();
    let mut calls = quote!(.about(#summary));
    calls.extend(whole.contains("\n\n").then(|| quote!(.long_about(#whole))));
    calls.extend((!examples.is_empty()).then(|| quote!(.after_help(support::examples(&[#(#examples),*])))));
    calls
}
