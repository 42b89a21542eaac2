//! The words of `--help`, which the generated command line and its reference page share.

use heck::ToShoutySnakeCase;
use loopx_dsl::model::*;

use crate::walk::{self, Placed};

/// The width that help is laid out for.
pub const COLUMNS: usize = 80;

/// A doc comment's first paragraph, on one line.
pub fn summary(doc: &str) -> String {
    let lines = doc.lines().map(str::trim).skip_while(|line| line.is_empty()).take_while(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join(" ")
}

/// A command that only holds others, and has no comment, is summed up by their names.
pub fn command_summary(command: &Command) -> String {
    if !command.name.doc.trim().is_empty() {
        return summary(&command.name.doc);
    }
    let shown = command.subcommands.iter().filter(|inner| !inner.hidden);
    shown.map(|inner| inner.name.text.as_str()).collect::<Vec<_>>().join(", ")
}

pub fn long_name(field: &Field) -> String {
    field.name.text.replace('_', "-")
}

/// The type of each value on the command line, if the flag repeats.
pub fn repeated_type(field: &Field) -> Option<&Type> {
    match &field.ty {
        Type::List(item) if !field.flag.json => Some(item),
        _ => None,
    }
}

/// Whether the flag is false when left out, and so takes no value.
pub fn is_switch(field: &Field, is_setting: bool) -> bool {
    let plain = !(is_setting || field.optional || field.flag.positional || field.flag.json);
    field.ty == Type::Bool && plain && field.default != Some(Value::Bool(true))
}

pub fn is_required(field: &Field, is_setting: bool) -> bool {
    let may_be_empty = repeated_type(field).is_some() && !matches!(field.limits.min, Some(Value::Int(1..)));
    !(is_setting || field.optional || field.default.is_some() || may_be_empty || is_switch(field, is_setting))
}

pub fn value_name(field: &Field) -> String {
    let last_word = || field.name.text.rsplit('_').next().unwrap_or_default().to_uppercase();
    match (&field.flag.value_name, repeated_type(field).unwrap_or(&field.ty)) {
        (Some(name), _) => name.clone(),
        _ if field.flag.positional => field.name.text.to_shouty_snake_case(),
        _ if field.flag.json => "JSON".into(),
        (_, Type::Bool) => "BOOL".into(),
        (_, Type::Int | Type::Decimal) => "N".into(),
        (_, Type::Duration) => "DURATION".into(),
        (_, Type::Time) => "TIME".into(),
        (_, Type::Path) => "PATH".into(),
        _ => last_word(),
    }
}

/// A default as it would be typed, unless it is empty or false.
pub fn default_text(spec: &Spec, field: &Field) -> Option<String> {
    fn typed(spec: &Spec, value: &Value) -> String {
        match value {
            Value::Text(text) => text.clone(),
            Value::Variant(of, variant) => spec.variant(*of, *variant).wire.clone(),
            Value::List(items) => items.iter().map(|item| typed(spec, item)).collect::<Vec<_>>().join(", "),
            other => spec.value_text(other),
        }
    }
    let default = field.default.as_ref().filter(|&value| *value != Value::Bool(false))?;
    Some(typed(spec, default)).filter(|text| !text.is_empty())
}

/// The texts of a constant that is a list, if the spec has it.
fn listed<'a>(spec: &'a Spec, name: &str) -> Vec<&'a str> {
    let Some(Const { value: Value::List(items), .. }) = spec.consts.iter().find(|c| c.name.text == name) else {
        return Vec::new();
    };
    items.iter().filter_map(|item| if let Value::Text(text) = item { Some(text.as_str()) } else { None }).collect()
}

/// A long example goes on after a backslash, so that no terminal breaks it where a shell would not.
pub fn folded(example: &str) -> String {
    let mut lines = vec![String::new()];
    let mut parts = example.split(" --");
    let mut seen = parts.next().unwrap_or_default().to_owned();
    lines[0].push_str(&seen);
    for part in parts {
        let is_between_words = shlex::split(&seen).is_some();
        match lines.last_mut() {
            Some(line) if !is_between_words || line.len() + part.len() + " --".len() <= COLUMNS - "   \\".len() => {
                *line += &format!(" --{part}");
            }
            _ => lines.push(format!("    --{part}")),
        }
        seen += &format!(" --{part}");
    }
    lines.join(" \\\n")
}

pub const GROUPS: &str = "command_groups";
pub const ORDER: &str = "command_order";

/// The visible commands under their headings. The constants `command_groups` and `command_order` name the headings
/// and the commands that come first.
pub fn groups<'a>(spec: &'a Spec, program: &'a Command) -> Vec<(&'a str, Vec<Placed<'a>>)> {
    let mut groups: Vec<_> = listed(spec, GROUPS).into_iter().map(|heading| (heading, Vec::new())).collect();
    let all = walk::commands(program);
    let mut ungrouped: Vec<Placed> = Vec::new();
    let (mut in_order, first): (Vec<&Placed>, _) = (all.iter().collect(), listed(spec, ORDER));
    let rank = |placed: &Placed| first.iter().position(|name| *name == placed.words.join(" ")).unwrap_or(first.len());
    in_order.sort_by_key(|placed| (rank(placed), placed.command.name.span));
    for &Placed { ref words, command } in in_order {
        let above = || all.iter().filter(|outer| outer.words.len() < words.len() && words.starts_with(&outer.words));
        let splits = |command| walk::commands(command).iter().any(|inner| inner.command.group.is_some());
        let placed = Placed { words: words.clone(), command };
        if command.hidden || above().any(|outer| outer.command.hidden) {
            continue;
        }
        if let Some(heading) = &command.group {
            match groups.iter_mut().find(|(known, _)| known == heading) {
                Some((_, members)) => members.push(placed),
                None => groups.push((heading, vec![placed])),
            }
        } else if !splits(command) && above().all(|outer| outer.command.group.is_none() && splits(outer.command)) {
            ungrouped.push(placed);
        }
    }
    groups.retain(|(_, members)| !members.is_empty());
    if !ungrouped.is_empty() {
        groups.push((if groups.is_empty() { "Commands" } else { "Other commands" }, ungrouped));
    }
    groups
}
