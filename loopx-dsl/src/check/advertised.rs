//! Holds the commands that texts advertise against the command tree.

use std::collections::BTreeMap;

use super::texts::Fault;
use crate::diagnostic::Code;
use crate::model::{Command, Field, Flag, Spec, Type};

/// Stands for a flag's value that is filled in later, as an agent's `<parts>` do.
pub const ANY_VALUE: &str = "'<value>'";
/// Stands before the name of a parameter that may hold any text.
pub const ANY_TEXT: &str = "\u{fffc}";

pub struct Tree<'a> {
    spec: &'a Spec,
    program: &'a Command,
    /// Each spelling of a flag, with the fields that some command has under it.
    flags: BTreeMap<String, Vec<&'a Field>>,
}

fn fields<'a>(spec: &'a Spec, flags: &'a [Flag]) -> Vec<&'a Field> {
    let spell = |flag: &'a Flag| match flag {
        Flag::One(field) => vec![&**field],
        Flag::Set(set) => fields(spec, &spec[*set].flags),
        Flag::Settings => spec.settings.iter().collect(),
    };
    flags.iter().flat_map(spell).collect()
}

fn spellings(field: &Field) -> impl Iterator<Item = String> {
    let own = (!field.flag.positional).then(|| field.name.text.replace('_', "-"));
    let longs = own.into_iter().chain(field.flag.aliases.iter().cloned()).map(|long| format!("--{long}"));
    longs.chain(field.flag.short.map(|short| format!("-{short}")))
}

fn refuse(word: &str, message: String) -> Result<(), Fault> {
    Err(Fault { code: Code::BadCommand, word: word.to_owned(), message, help: None })
}

impl<'a> Tree<'a> {
    pub fn of(spec: &'a Spec, program: &'a Command) -> Tree<'a> {
        let mut flags = BTreeMap::from(["--help", "--version"].map(|flag| (flag.to_owned(), Vec::new())));
        let (mut left, mut all) = (vec![program], Vec::new());
        while let Some(command) = left.pop() {
            all.extend(fields(spec, &command.flags));
            left.extend(&command.subcommands);
        }
        for field in all {
            spellings(field).for_each(|flag| flags.entry(flag).or_default().push(field));
        }
        Tree { spec, program, flags }
    }

    /// Checks every command in a text: the whole of it, an indented line, or a part in backquotes. Flags that prose
    /// names must be some command's. `template` is the text before it was filled in.
    pub fn within(&self, text: &str, template: &str) -> Result<(), Fault> {
        let name = &self.program.name.text;
        // Prose may name a command without the flags that it needs. One that is filled in is there to be run.
        let program = format!("{{{name}}}");
        let is_filled = template.contains(&program);
        let is_set_off = |before: &str| before.is_empty() || before.ends_with('`') || before.ends_with("\n    ");
        if template.match_indices(&program).any(|(at, _)| !is_set_off(&template[..at])) {
            return refuse(&program, "put the command in backquotes, so that its end is clear".into());
        }
        let quoted = text.split('`').skip(1).step_by(2);
        for part in text.lines().filter(|line| line.starts_with("    ")).chain([text]).map(str::trim).chain(quoted) {
            match part.split_once(' ') {
                Some((first, rest)) if first == name && !part.contains('`') => {
                    self.parse(rest, is_filled || part == text)?
                }
                Some((first, _)) if part != text && self.program.subcommands.iter().any(|it| it.name.text == first) => {
                    self.mention(part)?;
                }
                _ => {}
            }
        }
        for prose in text.split('`').step_by(2).filter(|_| text.contains(' ')) {
            for flag in prose.split(' ').filter(|word| word.starts_with("--") && !word.starts_with("---")) {
                let flag = flag.split(|mark: char| !mark.is_alphanumeric() && mark != '-').next().unwrap_or_default();
                if flag.len() > 2 && !self.flags.contains_key(flag) && !flag.ends_with("--") {
                    Fault::unless_among(flag, "a flag of any command", self.flags.keys().map(String::as_str))?;
                }
            }
        }
        Ok(())
    }

    /// The words after the program's name, which need not be complete.
    pub fn mention(&self, line: &str) -> Result<(), Fault> {
        self.parse(line, false)
    }

    fn parse(&self, line: &str, is_whole: bool) -> Result<(), Fault> {
        if let Some((_, rest)) = line.split_once(ANY_TEXT) {
            let name = format!(
                "{{{}}}",
                rest.split(|mark: char| !mark.is_alphanumeric() && mark != '_').next().unwrap_or_default()
            );
            return refuse(
                &name,
                format!("`{name}` may hold any text, so in a command it must be the value of a flag"),
            );
        }
        let Some(words) = shlex::split(line) else { return refuse("", "a quote in this command is not closed".into()) };
        let mut words = words.iter().map(String::as_str).take_while(|word| !["|", ">", "<", "&&"].contains(word));
        let (mut command, mut path) = (self.program, self.program.name.text.clone());
        let (mut known, mut given) = (fields(self.spec, &command.flags), Vec::new());
        while let Some(word) = words.next() {
            let is_named = |inner: &&Command| inner.name.text == word || inner.aliases.iter().any(|it| it == word);
            let (field, value) = if word == "--help" || word == "--version" {
                return Ok(());
            } else if word.starts_with('-') && word != "-" {
                let (flag, joined) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
                let is_known = |field: &&&Field| known.iter().any(|it| std::ptr::eq(*it, **field));
                let Some(&field) = self.flags.get(flag).into_iter().flatten().find(is_known) else {
                    let all: Vec<_> = known.iter().flat_map(|field| spellings(field)).collect();
                    return Fault::unless_among(flag, &format!("a flag of `{path}`"), all.iter().map(String::as_str));
                };
                match joined.or_else(|| (field.ty != Type::Bool).then(|| words.next()).flatten()) {
                    None if is_whole && field.ty != Type::Bool => {
                        return refuse(flag, format!("`{flag}` needs a value"));
                    }
                    value => (field, value),
                }
            } else if let Some(inner) = command.subcommands.iter().find(is_named) {
                (command, path) = (inner, format!("{path} {word}"));
                known.extend(fields(self.spec, &command.flags));
                continue;
            } else if !command.subcommands.is_empty() {
                let names = command.subcommands.iter().map(|inner| &*inner.name.text);
                return Fault::unless_among(word, &format!("a command of `{path}`"), names);
            } else {
                let is_free = |field: &&&Field| matches!(field.ty, Type::List(_)) || !given.contains(&&field.name.text);
                match known.iter().filter(|field| field.flag.positional).find(is_free) {
                    Some(&field) => (field, Some(word)),
                    None => return refuse(word, format!("`{path}` has no place for `{word}`")),
                }
            };
            given.push(&field.name.text);
            value.map_or(Ok(()), |value| self.value(field, value))?;
        }
        let is_setting = |field: &Field| self.spec.settings.as_ptr_range().contains(&std::ptr::from_ref(field));
        let needs = |field: &&&Field| {
            !field.optional
                && field.default.is_none()
                && !matches!(field.ty, Type::Bool | Type::List(_))
                && !is_setting(field)
        };
        match known.iter().filter(needs).find(|field| !given.contains(&&field.name.text)) {
            Some(field) if is_whole => {
                let name = spellings(field).next().unwrap_or_else(|| format!("<{}>", field.name.text));
                refuse("", format!("`{path}` needs `{name}`"))
            }
            _ if is_whole && !command.subcommands.is_empty() && !std::ptr::eq(command, self.program) => {
                refuse("", format!("`{path}` needs one of the commands below it"))
            }
            _ => Ok(()),
        }
    }

    fn value(&self, field: &Field, value: &str) -> Result<(), Fault> {
        let ty = if let Type::List(item) = &field.ty { item } else { &field.ty };
        let is_typed = matches!(ty, Type::Enum(_) | Type::Int | Type::Decimal) && !field.flag.json;
        if value.starts_with('<') {
            Ok(())
        } else if field.flag.names_setting {
            Fault::unless_among(
                &value.replace('-', "_"),
                "a setting",
                self.spec.settings.iter().map(|it| &*it.name.text),
            )
        } else if is_typed && self.spec.parse_value(value, ty).is_none() {
            refuse(
                value,
                format!("`{value}` is no value of `{}`, which is `{}`", field.name.text, self.spec.type_text(ty)),
            )
        } else {
            Ok(())
        }
    }
}
