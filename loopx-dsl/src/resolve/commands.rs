//! Sets of flags, and the flat list of commands as a tree under the program.

use std::collections::{BTreeMap, HashSet};

use super::{Names, Resolver};
use crate::diagnostic::{Code, Diagnostic, suggestion};
use crate::limits::MAX_NESTING;
use crate::model::*;
use crate::syntax::{Kind, Node, too_deep};

impl<'a> Resolver<'a, '_> {
    pub(super) fn commands(&mut self, sets: &[&Node<'a>], programs: &[&Node<'a>], commands: &[&Node<'a>]) {
        let set_names = self.flag_sets(sets);
        for extra in programs.iter().skip(1) {
            let (span, first) = (extra.get(Kind::word).span, programs[0].get(Kind::word).span);
            self.report.duplicate(span, first, "a spec has one `program`".to_owned());
        }
        let Some(program) = programs.first() else {
            if let Some(command) = commands.first().filter(|_| self.report.unparsed.is_empty()) {
                let error =
                    Diagnostic::new(Code::UnknownName, command.get(Kind::word).span, "a command needs a program");
                self.report.diagnostics.push(error.help("declare one: `program name { }`"));
            }
            return;
        };
        let mut program = self.command(program, &set_names);
        self.check_flags(&[&program.flags], program.name.span);
        let mut by_depth: Vec<_> =
            commands.iter().map(|node| (node.all(Kind::word).collect::<Vec<_>>(), node)).collect();
        by_depth.sort_by_key(|(words, _)| words.len());
        for (words, node) in by_depth {
            let command = self.command(node, &set_names);
            self.check_flags(&[&program.flags, &command.flags], command.name.span);
            self.attach(&mut program, &words[..words.len() - 1], command);
        }
        self.spec.program = Some(program);
    }

    fn flag_sets(&mut self, nodes: &[&Node<'a>]) -> Names<'a, FlagSetId> {
        let mut names = Names::new();
        for (at, node) in nodes.iter().enumerate() {
            self.report.declare(&mut names, node.get(Kind::name), FlagSetId(at), "set of flags");
        }
        for node in nodes {
            let set = FlagSet { name: self.report.name(node), flags: self.flags(node, &names) };
            self.spec.flag_sets.push(set);
        }
        let inner = |flag: &Flag| if let Flag::Set(set) = flag { Some(set.0) } else { None };
        let sets = self.spec.flag_sets.iter();
        let (declared, needs): (Vec<_>, Vec<_>) =
            sets.map(|set| (&set.name, set.flags.iter().filter_map(inner).collect())).unzip();
        for (at, _) in self.report.order(&declared, &needs, "includes").into_iter().filter(|(_, cyclic)| *cyclic) {
            self.spec.flag_sets[at].flags.clear();
        }
        names
    }

    fn flags(&mut self, node: &Node<'a>, sets: &Names<FlagSetId>) -> Vec<Flag> {
        let flag = |item: &Node<'a>| match item.kind {
            Kind::include if item.last().text == "settings" => Some(Flag::Settings),
            Kind::include => self.report.find(sets, item.last(), "a set of flags").map(Flag::Set),
            Kind::flag => {
                let written = &item.children[0];
                let text = written.text.trim_matches(['-', '<', '>']).replace('-', "_");
                let name = self.report.name_as(text, written.span, item);
                self.field(item, name).map(|field| Flag::One(Box::new(field)))
            }
            _ => None,
        };
        node.children.iter().filter_map(flag).collect()
    }

    fn command(&mut self, node: &Node<'a>, sets: &Names<FlagSetId>) -> Command {
        let word = node.all(Kind::word).last().unwrap_or(node);
        let name = self.report.name_as(word.text.to_owned(), word.span, node);
        let mut texts = |keyword| -> Vec<String> {
            let arguments = node.all(Kind::option).filter(|option| option.has(keyword)).map(Node::last);
            arguments
                .filter_map(|it| if it.kind == Kind::text { self.text(it) } else { Some(it.text.into()) })
                .collect()
        };
        let (group, aliases, examples) = (texts(Kind::kw_group).pop(), texts(Kind::kw_alias), texts(Kind::kw_example));
        let shown = node.all(Kind::option).filter(|option| option.has(Kind::kw_example)).zip(&examples);
        self.spec.texts.extend(shown.map(|(at, text)| Written { text: text.clone(), span: at.span, meaning: None }));
        let hidden = node.all(Kind::option).any(|option| option.has(Kind::kw_hidden));
        Command { name, group, aliases, examples, hidden, flags: self.flags(node, sets), subcommands: Vec::new() }
    }

    fn attach(&mut self, program: &mut Command, path: &[&Node], command: Command) {
        if path.len() > MAX_NESTING {
            return self.report.diagnostics.push(too_deep(command.name.span));
        }
        let mut parent = program;
        for word in path {
            let Some(at) = parent.subcommands.iter().position(|known| known.name.text == word.text) else {
                if !self.report.unparsed.contains(word.text) {
                    let error =
                        Diagnostic::new(Code::UnknownName, word.span, format!("`{}` is not a command", word.text));
                    let nearest =
                        suggestion(word.text, parent.subcommands.iter().map(|known| known.name.text.as_str()));
                    let nearest = nearest.filter(|help| help.ends_with('?'));
                    self.report
                        .diagnostics
                        .push(error.help(nearest.unwrap_or("declare the parent too, with no flags".into())));
                }
                return;
            };
            parent = &mut parent.subcommands[at];
            self.report.index.uses.push((word.span, parent.name.span));
        }
        if !path.is_empty() && !parent.flags.is_empty() && parent.subcommands.is_empty() {
            let message = format!("`{}` has commands below it, so it cannot have flags", parent.name.text);
            self.report.error(Code::TypeMismatch, parent.name.span, message);
        }
        for spelling in command.aliases.iter().chain([&command.name.text]) {
            let same = |other: &&Command| other.name.text == *spelling || other.aliases.contains(spelling);
            if let Some(other) = parent.subcommands.iter().find(same) {
                self.report.duplicate(
                    command.name.span,
                    other.name.span,
                    format!("the command `{spelling}` is declared twice"),
                );
            }
        }
        parent.subcommands.push(command);
    }

    /// No two of the flags that one command takes may be spelled alike.
    fn check_flags(&mut self, lists: &[&[Flag]], command: Span) {
        let mut pending: Vec<&Flag> = lists.iter().copied().flatten().collect();
        let (mut fields, mut included) = (Vec::<&Field>::new(), HashSet::new());
        while let Some(flag) = pending.pop() {
            let set = if let Flag::Set(set) = flag { Some(*set) } else { None };
            match (flag, set) {
                (Flag::One(field), _) => fields.push(field),
                _ if !included.insert(set) => {
                    let name = set.map_or("settings", |set| &self.spec[set].name.text);
                    self.report.duplicate(command, command, format!("the command includes `{name}` twice"));
                }
                (_, Some(set)) => pending.extend(&self.spec[set].flags),
                (_, None) => fields.extend(&self.spec.settings),
            }
        }
        let mut spelled = BTreeMap::new();
        for field in fields {
            let longs = [field.name.text.replace('_', "-")].into_iter().chain(field.flag.aliases.iter().cloned());
            let spellings =
                longs.map(|long| format!("--{long}")).chain(field.flag.short.map(|short| format!("-{short}")));
            for spelling in spellings {
                let span = field.name.span;
                if spelling == "--help" || spelling == "-h" {
                    self.report.duplicate(span, span, format!("every command already has the flag `{spelling}`"));
                } else if let Some(other) = spelled.insert(spelling.clone(), span) {
                    self.report.duplicate(span, other, format!("a command has the flag `{spelling}` twice"));
                }
            }
        }
    }
}
