//! The reference of the command line.

use loopx_dsl::model::*;

use super::entries::{field_limits, text};
use super::{Block, Document, Inline, Line, code, joined, paragraphs, prose, table};
use crate::{help, walk};

pub fn document(spec: &Spec, program: &Command) -> Document {
    let name = &program.name.text;
    let title = |words: &[&str]| format!("{name} {}", words.join(" "));
    let all = walk::commands(program);
    let is_hidden = |words: &[&str]| all.iter().any(|outer| outer.command.hidden && words.starts_with(&outer.words));
    let mut leaves: Vec<_> =
        all.iter().filter(|it| it.command.subcommands.is_empty() && !is_hidden(&it.words)).collect();
    let (mut index, mut sections) = (Vec::new(), Vec::new());
    for (heading, members) in help::groups(spec, program) {
        sections.push(Block::Heading(2, text(heading)));
        for member in members {
            let is_own = |leaf: &mut &walk::Placed| {
                let mut between =
                    all.iter().filter(|it| it.words.len() > member.words.len() && leaf.words.starts_with(&it.words));
                leaf.words.starts_with(&member.words) && between.all(|it| it.command.group.is_none())
            };
            for leaf in leaves.extract_if(.., is_own) {
                index.push([
                    vec![Inline::Heading(3, title(&leaf.words))],
                    prose(&help::summary(&leaf.command.name.doc)),
                ]);
                sections.push(Block::Heading(3, code(title(&leaf.words))));
                sections.extend(command(spec, leaf.command));
            }
        }
    }
    let mut blocks: Vec<_> = paragraphs(&program.name.doc).collect();
    blocks.extend([Block::Commands(program.examples.clone()), table(["Command", "Does"], index)]);
    blocks.push(Block::Paragraph(prose(
        "A flag that is given twice takes its last value, unless it repeats. The names of choices may be in any letter \
         case. A duration is a number of seconds, or such as `90s`, `30m` or `1h30m`. A time is such as \
         `2027-01-31T09:30:00Z`, and is in UTC if it has no offset. Wrong usage exits with 2.",
    )));
    if !program.flags.is_empty() {
        blocks.extend([
            Block::Paragraph(text("These flags may come before or after any command:")),
            flags(spec, &program.flags),
        ]);
    }
    blocks.extend(sections);
    Document { title: format!("The {name} command line"), blocks }
}

fn command(spec: &Spec, command: &Command) -> Vec<Block> {
    let aliases = joined(command.aliases.iter().map(code), ", ");
    let aliases = (!aliases.is_empty()).then(|| Block::Paragraph([text("Also called "), aliases, text(".")].concat()));
    let rest = [Block::Commands(command.examples.clone()), flags(spec, &command.flags)];
    paragraphs(&command.name.doc).chain(aliases).chain(rest).collect()
}

fn flags(spec: &Spec, flags: &[Flag]) -> Block {
    let rows = walk::fields(spec, flags).into_iter().filter(|field| !field.flag.hidden).map(|field| {
        let is_setting = walk::is_setting(spec, field);
        [spellings(field, is_setting), prose(&field.name.doc), values(spec, field, is_setting)]
    });
    table(["Flag", "Meaning", "Values"], rows)
}

fn spellings(field: &Field, is_setting: bool) -> Line {
    let (name, value) = (help::long_name(field), help::value_name(field));
    let first = match field.ty {
        _ if field.flag.positional => value,
        _ if help::is_switch(field, is_setting) => format!("--{name}"),
        Type::Bool if !field.flag.json => format!("--{name} [{value}]"),
        _ => format!("--{name} {value}"),
    };
    let others =
        field.flag.aliases.iter().map(|alias| format!("--{alias}")).chain(field.flag.short.map(|it| format!("-{it}")));
    joined([first].into_iter().chain(others).map(code), ", ")
}

fn values(spec: &Spec, field: &Field, is_setting: bool) -> Line {
    let choices = match help::repeated_type(field).unwrap_or(&field.ty) {
        Type::Enum(of) if field.limits.variants.is_none() && field.item_limits.variants.is_none() => {
            [text("one of "), joined(spec[*of].variants.iter().map(|variant| code(&variant.wire)), ", ")].concat()
        }
        _ => Vec::new(),
    };
    let parts = [
        help::is_required(field, is_setting).then(|| vec![Inline::Strong("required".into())]),
        help::repeated_type(field).map(|_| text("repeats")),
        field.flag.once.then(|| text("one value only")),
        field.flag.json.then(|| [text("JSON "), code(spec.type_text(&field.ty))].concat()),
        Some(choices),
        Some(field_limits(spec, field)),
        help::default_text(spec, field).map(|default| [text("default "), code(default)].concat()),
        field.flag.env.as_ref().map(|variable| [text("also set by "), code(variable)].concat()),
    ];
    joined(parts.into_iter().flatten(), "; ")
}
