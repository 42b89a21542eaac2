//! Changes to the command line. A change breaks if a line that worked would not.

use loopx_dsl::model::*;

use super::change::{Breaks, Change, Comparison, Pair, pairs};
use crate::{help, walk};

fn spellings(field: &Field) -> Vec<String> {
    let longs =
        [help::long_name(field)].into_iter().chain(field.flag.aliases.iter().cloned()).map(|long| format!("--{long}"));
    let others = field
        .flag
        .short
        .map(|short| format!("-{short}"))
        .into_iter()
        .chain(field.flag.env.iter().map(|name| format!("${name}")));
    longs.filter(|_| !field.flag.positional).chain(others).collect()
}

fn shown(field: &Field) -> String {
    if field.flag.positional {
        format!("<{}>", help::long_name(field))
    } else {
        format!("--{}", help::long_name(field))
    }
}

fn words(command: &Command) -> impl Iterator<Item = &String> {
    [&command.name.text].into_iter().chain(&command.aliases)
}

impl Comparison<'_> {
    pub fn commands(&mut self) {
        let first = self.changes.len();
        for (name, pair) in pairs(&self.old.program, &self.new.program, |it| &it.name.text) {
            self.about("command", name);
            match pair {
                Pair::Added(_) => _ = self.note("added"),
                Pair::Removed(_) => _ = self.note("removed").breaks(Breaks::Flags),
                Pair::Both(old, new) => self.command(name, old, new, new),
            }
        }
        // A change to a set of flags is told once, for all the commands that include it.
        let mut merged: Vec<(Change, usize)> = Vec::new();
        for change in self.changes.split_off(first) {
            let is_about_a_flag = change.message.contains('`');
            match merged.iter_mut().find(|(known, _)| is_about_a_flag && known.message == change.message) {
                Some((_, others)) => *others += 1,
                None => merged.push((change, 0)),
            }
        }
        for (change, others) in merged.iter_mut().filter(|(_, others)| *others > 0) {
            change.name += &format!(" and {others} more");
        }
        merged.sort_by(|(one, _), (other, _)| one.name.cmp(&other.name));
        self.changes.extend(merged.into_iter().map(|(change, _)| change));
    }

    fn command(&mut self, path: &str, old: &Command, new: &Command, program: &Command) {
        self.about("command", path);
        self.respelled("its name", words(old).cloned().collect(), words(new).cloned().collect());
        if old.subcommands.is_empty() && !new.subcommands.is_empty() && !std::ptr::eq(new, program) {
            self.note("it now needs a command after it").breaks(Breaks::Flags);
        }
        self.flags(old, new, program);
        let mut added: Vec<_> = new.subcommands.iter().collect();
        for was in &old.subcommands {
            let path = format!("{path} {}", was.name.text);
            match added.iter().position(|is| words(is).any(|word| *word == was.name.text)) {
                Some(at) => self.command(&path, was, added.remove(at), program),
                None => {
                    self.about("command", &path);
                    self.note("removed").breaks(Breaks::Flags);
                }
            }
        }
        for command in added {
            self.about("command", &format!("{path} {}", command.name.text));
            self.note("added");
        }
    }

    fn flags(&mut self, old: &Command, new: &Command, program: &Command) {
        let (old_spec, new_spec) = (self.old, self.new);
        let is_required = |spec, field| help::is_required(field, walk::is_setting(spec, field));
        let (mut added, globals) = (walk::fields(new_spec, &new.flags), walk::fields(new_spec, &program.flags));
        for was in walk::fields(old_spec, &old.flags) {
            let name = shown(was);
            let takes_over =
                |is: &&Field| if was.flag.positional { is.flag.positional } else { spellings(is).contains(&name) };
            let successor = added.iter().position(takes_over).map(|at| added.remove(at));
            let Some(is) = successor.or_else(|| globals.iter().copied().find(takes_over)) else {
                self.note(format!("`{name}` removed")).breaks(Breaks::Flags);
                continue;
            };
            if !(walk::is_setting(old_spec, was) && walk::is_setting(new_spec, is)) {
                self.presence(&name, is_required(old_spec, was), is_required(new_spec, is), Breaks::Flags);
                self.field(&name, was, is, Breaks::Flags);
                self.style(was, is);
            }
        }
        for field in added {
            let and = if is_required(new_spec, field) { ", and required" } else { "" };
            self.note(format!("`{}` added{and}", shown(field))).breaks_if(!and.is_empty(), Breaks::Flags);
        }
    }

    /// How a flag or setting is typed.
    pub fn style(&mut self, old: &Field, new: &Field) {
        let name = shown(old);
        self.respelled(&format!("`{name}`"), spellings(old), spellings(new));
        if new.flag.once && !old.flag.once {
            self.note(format!("`{name}` now refuses a second value")).breaks(Breaks::Flags);
        }
        if old.flag.json != new.flag.json {
            self.note(format!("`{name}` is {} JSON", if new.flag.json { "now" } else { "no longer" }))
                .breaks(Breaks::Flags);
        }
        let is_switch = |spec, field| help::is_switch(field, walk::is_setting(spec, field));
        if old.ty == Type::Bool && !is_switch(self.old, old) && is_switch(self.new, new) {
            self.note(format!("`{name}` no longer takes a value")).breaks(Breaks::Flags);
        }
    }

    fn respelled(&mut self, what: &str, old: Vec<String>, new: Vec<String>) {
        for (spelling, pair) in pairs(&old, &new, |it| it) {
            match pair {
                Pair::Added(_) => _ = self.note(format!("{what} may now be given as `{spelling}`")),
                Pair::Removed(_) => {
                    _ = self.note(format!("{what} may no longer be given as `{spelling}`")).breaks(Breaks::Flags)
                }
                Pair::Both(..) => {}
            }
        }
    }
}
