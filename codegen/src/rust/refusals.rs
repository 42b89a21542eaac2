//! The few valid specs that have no faithful form in Rust or clap.

use loopx_dsl::model::*;
use loopx_dsl::{Code, Diagnostic};

use crate::{help, walk};

pub fn refusals(spec: &Spec) -> Vec<Diagnostic> {
    let mut found: Vec<_> = spec.settings.iter().filter_map(unspellable).collect();
    let mut lists: Vec<&[Flag]> = spec.flag_sets.iter().map(|set| &set.flags[..]).collect();
    if let Some(program) = &spec.program {
        found.extend(walk::fields(spec, &program.flags).into_iter().filter_map(unfit_as_global));
        lists.push(&program.flags);
        for placed in walk::commands(program) {
            found.extend(misplaced_positional(&walk::fields(spec, &placed.command.flags)));
            lists.push(&placed.command.flags);
        }
    }
    for flag in lists.into_iter().flatten() {
        if let Flag::One(field) = flag {
            found.extend(unspellable(field).or_else(|| unscreened(field)));
        }
    }
    found.sort_by_key(|diagnostic| diagnostic.span);
    found.dedup();
    found
}

fn error(code: Code, name: &Name, message: String, help: &str) -> Diagnostic {
    Diagnostic::new(code, name.span, message).help(help)
}

fn unspellable(field: &Field) -> Option<Diagnostic> {
    let is_nested = matches!(help::repeated_type(field).unwrap_or(&field.ty), Type::Record(_) | Type::List(_));
    let message = format!("one word of a command line cannot spell a value of `{}`", field.name.text);
    (is_nested && !field.flag.json)
        .then(|| error(Code::TypeMismatch, &field.name, message, "add `json` after its type"))
}

fn unscreened(field: &Field) -> Option<Diagnostic> {
    let message = "`public` cannot be enforced while a command line is parsed".to_owned();
    let help = "put it on the field of a record that the handler fills and checks";
    (field.limits.public || field.item_limits.public).then(|| error(Code::TypeMismatch, &field.name, message, help))
}

fn unfit_as_global(field: &Field) -> Option<Diagnostic> {
    let Field { name, flag, .. } = field;
    if flag.positional {
        return Some(error(Code::TypeMismatch, name, "a program has no positional arguments".into(), "make it a flag"));
    }
    let is_version = name.text == "version" || flag.aliases.iter().any(|it| it == "version") || flag.short == Some('V');
    is_version
        .then(|| error(Code::DuplicateName, name, "the program already has `--version` and `-V`".into(), "rename it"))
}

fn misplaced_positional(fields: &[&Field]) -> Option<Diagnostic> {
    let positionals: Vec<_> = fields.iter().filter(|field| field.flag.positional).collect();
    let is_ambiguous = |pair: &&[&&Field]| {
        help::repeated_type(pair[0]).is_some()
            || !help::is_required(pair[0], false) && help::is_required(pair[1], false)
    };
    let pair = positionals.windows(2).find(is_ambiguous)?;
    let message = format!("a word could belong to `<{}>` or to `<{}>`", pair[0].name.text, pair[1].name.text);
    Some(error(Code::TypeMismatch, &pair[1].name, message, "put the required arguments first and a list last"))
}
