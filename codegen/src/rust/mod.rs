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
mod print;
mod records;
mod refusals;
// Copied into the generated crate and compiled there. Naming it here lets rustfmt find it.
#[cfg(any())]
#[path = "template/support/mod.rs"]
mod support;
mod values;

use loopx_dsl::model::Spec;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
pub use refusals::refusals;

use crate::output::{File, Origin};
use names::Names;

macro_rules! support_files {
    ($($name:literal),*) => {
        [$((concat!("src/support/", $name), include_str!(concat!("template/support/", $name)))),*]
    };
}

const SUPPORT: [(&str, &str); 7] =
    support_files!("flags.rs", "mod.rs", "named.rs", "record.rs", "time.rs", "verdict.rs", "wire.rs");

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

/// Every file of the crate but its manifest and schemas, for a spec that has no [`refusals`].
pub(crate) fn generate(spec: &Spec, origin: &Origin) -> Vec<File> {
    let names = Names::new(spec);
    let (flat, nested) =
        (Context { spec, names: &names, qualifies: false }, Context { spec, names: &names, qualifies: true });
    let private = [
        ("constants", "The spec's constants.", flat.constants()),
        ("decisions", "The spec's decisions. In each, the first rule that matches wins.", flat.decisions()),
        ("enums", "The spec's enums.", flat.enums()),
        ("explain", "Why each decision came out as it did.", flat.explanations()),
        ("facts", "What the runtime must find out before the spec can decide.", flat.fact_sets()),
        ("records", "The spec's wire records.", flat.records()),
        ("settings", "The spec's settings.", flat.settings()),
    ];
    let mut public = Vec::new();
    public.extend(
        spec.program.iter().map(|program| (format_ident!("cli"), "The command line.".into(), nested.cli(program))),
    );
    for (machine, module) in spec.machines.iter().zip(&names.machines) {
        public.push((module.clone(), format!("The machine `{}`.", machine.name.text), nested.machine(machine)));
    }

    let mut sources = Vec::new();
    let (mut modules, mut exports) = (TokenStream::new(), TokenStream::new());
    for (name, about, items) in private.into_iter().filter(|(.., items)| !items.is_empty()) {
        sources.push((format!("src/{name}.rs"), print::module(about, quote!(use crate::*; #items))));
        let module = format_ident!("{name}");
        modules.extend(quote!(mod #module;));
        exports.extend((name != "decisions").then(|| quote!(pub use #module::*;)));
    }
    for (module, about, items) in public {
        let path = format!("src/{}.rs", module.to_string().trim_start_matches("r#"));
        sources.push((path, print::module(&about, quote!(use crate::support; #items))));
        modules.extend(quote!(pub mod #module;));
    }
    let fingerprint = crate::sources::fingerprint(&spec.files);
    sources.push(("src/lib.rs".into(), library(modules, exports, &fingerprint)));
    sources.push(("listing.rs".into(), include_str!("../sources/listing.rs").into()));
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
