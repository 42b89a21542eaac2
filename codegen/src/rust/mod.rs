//! The generated crate.

mod cli;
mod conditions;
mod decisions;
mod effects;
mod enums;
mod facts;
mod flags;
mod machine;
mod names;
mod offers;
mod print;
mod readings;
mod records;
mod refusals;
// Copied into the generated crate and compiled there. Naming it here lets rustfmt find it.
#[cfg(any())]
#[path = "template/support/mod.rs"]
mod support;
mod texts;
mod values;

use loopx_dsl::model::{Command, Spec};
use proc_macro2::TokenStream;
use quote::quote;
use rayon::prelude::*;
pub use refusals::refusals;

use crate::output::{File, Origin};
use names::{Ident, Names};

macro_rules! support_files {
    ($($name:literal),*) => {
        [$((concat!("src/support/", $name), include_str!(concat!("template/support/", $name)))),*]
    };
}

const SUPPORT: [(&str, &str); 8] =
    support_files!("flags.rs", "mod.rs", "named.rs", "record.rs", "text.rs", "time.rs", "verdict.rs", "wire.rs");

struct Context<'a> {
    spec: &'a Spec,
    names: &'a Names,
    /// Set in a module that declares types of its own, whose names the spec's may share.
    qualifies: bool,
}

impl Context<'_> {
    /// The path of a type or constant of the spec.
    fn root(&self, name: &Ident) -> TokenStream {
        if self.qualifies { quote!(crate::#name) } else { quote!(#name) }
    }
}

#[derive(Clone, Copy)]
enum Module<'a> {
    /// Its name, what it holds, and its items, which the crate's root shows as its own.
    Private(&'static str, &'static str, fn(&Context) -> TokenStream),
    Cli(&'a Command),
    /// By its position in the spec.
    Machine(usize),
}

const PRIVATE: [Module; 10] = [
    Module::Private("constants", "The spec's constants.", |cx| cx.constants()),
    Module::Private("decisions", "The spec's decisions. In each, the first rule that matches wins.", |cx| {
        cx.decisions()
    }),
    Module::Private("enums", "The spec's enums.", |cx| cx.enums()),
    Module::Private("explain", "Why each decision came out as it did.", |cx| cx.explanations()),
    Module::Private("facts", "What the runtime must find out before the spec can decide.", |cx| cx.fact_sets()),
    Module::Private("params", "What the spec's templates are filled with.", |cx| cx.param_sets()),
    Module::Private("readings", "The facts that are read with no help from the runtime.", |cx| cx.readings()),
    Module::Private("machines", "What the runtime must supply to run the spec's machines.", |cx| cx.runners()),
    Module::Private("records", "The spec's wire records.", |cx| cx.records()),
    Module::Private("settings", "The spec's settings.", |cx| cx.settings()),
];

impl Module<'_> {
    fn is_public(self) -> bool {
        !matches!(self, Self::Private(..))
    }

    /// Its name and its text. None if it would be empty.
    fn print(self, spec: &Spec, names: &Names) -> Option<(Ident, String)> {
        let cx = Context { spec, names, qualifies: self.is_public() };
        let (name, about, items) = match self {
            Self::Private(name, about, items) => (Ident::fixed(name), about.into(), items(&cx)),
            Self::Cli(program) => (Ident::fixed("cli"), "The command line.".into(), cx.cli(program)),
            Self::Machine(at) => {
                let machine = &spec.machines[at];
                (names.machines[at].clone(), format!("The machine `{}`.", machine.name.text), cx.machine(machine))
            }
        };
        let imports = if self.is_public() {
            quote!(
                use crate::support;
            )
        } else {
            quote!(
                use crate::*;
            )
        };
        (!items.is_empty()).then(|| (name, print::module(&about, quote!(#imports #items))))
    }
}

/// Every file of the crate but its manifest and schemas, for a spec that has no [`refusals`].
pub fn generate(spec: &Spec, origin: &Origin) -> Vec<File> {
    let public = spec.program.iter().map(Module::Cli).chain((0..spec.machines.len()).map(Module::Machine));
    let all: Vec<_> = PRIVATE.into_iter().chain(public).collect();
    let names = Names::new(spec);
    let printed: Vec<_> = all.par_iter().with_max_len(1).map(|module| module.print(spec, &names)).collect();

    let (mut sources, mut modules, mut exports) = (Vec::new(), TokenStream::new(), TokenStream::new());
    for (module, printed) in all.into_iter().zip(printed) {
        let Some((name, text)) = printed else { continue };
        modules.extend(if module.is_public() { quote!(pub mod #name;) } else { quote!(mod #name;) });
        // The module of decisions holds only methods.
        exports.extend((!module.is_public() && name.bare() != "decisions").then(|| quote!(pub use #name::*;)));
        sources.push((format!("src/{}.rs", name.bare()), text));
    }
    let fingerprint = crate::sources::fingerprint(&spec.files);
    sources.push(("src/lib.rs".into(), library(modules, exports, &fingerprint)));
    sources.push(("listing.rs".into(), include_str!("../sources/listing.rs").into()));
    sources.push(("offers.txt".into(), offers::offers(spec, &names)));
    sources.extend(SUPPORT.map(|(path, text)| (path.into(), text.into())));
    sources.push(("build.rs".into(), build_script(origin, &fingerprint)));

    let notice = origin.notice();
    let headed =
        |(path, text): (String, String)| File::new(format!("generated/{path}"), format!("// {notice}\n\n{text}"));
    let layout = File::new("generated/rustfmt.toml", format!("# {notice}\ndisable_all_formatting = true\n"));
    sources.into_iter().map(headed).chain([layout]).collect()
}

fn library(modules: TokenStream, exports: TokenStream, fingerprint: &str) -> String {
    let items = quote! {
        #![allow(
            unused_imports, unused_macros, unused_mut, unused_variables, unreachable_code, unreachable_patterns,
            rustdoc::all,
            reason = "what is used depends on the spec, and the comments are its own"
        )]
        #![allow(
            clippy::style, clippy::complexity, clippy::large_enum_variant, clippy::cmp_owned, clippy::approx_constant,
            clippy::eq_op, clippy::overly_complex_bool_expr, clippy::absurd_extreme_comparisons,
            clippy::inherent_to_string_shadow_display, clippy::ifs_same_cond,
            reason = "names and conditions stay as the spec has them"
        )]
        #modules
        pub mod support;
        #exports

        #[doc = " A hash of the spec that this crate was generated from."]
        pub const FINGERPRINT: &str = #fingerprint;
    };
    print::module("The spec as Rust: its types, decisions, machines, records and commands.", items)
}

fn build_script(origin: &Origin, fingerprint: &str) -> String {
    let constants =
        [("SPEC", format!("../{}", origin.folder)), ("COMMAND", origin.command()), ("FINGERPRINT", fingerprint.into())];
    let constants: String = constants.iter().map(|(name, text)| format!("const {name}: &str = {text:?};\n")).collect();
    format!("{}\n{constants}", include_str!("template/build.rs"))
}
