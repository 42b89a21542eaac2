//! `offers.txt`: all that the spec declares and only Rust could act on. A runtime's build looks for a use of each.
//!
//! A line holds what it is, its Rust name, and the names of which one must stand in the same file, parted by tabs.

use std::collections::{BTreeSet, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};
use loopx_dsl::model::{
    ColumnId, Condition, ConstId, DecisionId, EnumId, FactId, Flag, Machine, Name, Origin, Root, SettingId, Spec, Type,
    Window,
};

use super::names::Names;
use super::values::innermost;
use crate::{help, walk};

pub fn offers(spec: &Spec, names: &Names) -> String {
    let (roots, mut lines) = (read_roots(spec), String::new());
    let mut offer = |what: String, name: &Name, rust: &str, clues: &[String]| {
        let (file, line) = spec.place(name.span);
        lines += &format!("{what} ({file}:{line})\t{rust}\t{}\n", clues.join(" "));
    };
    let commands = spec.program.iter().flat_map(walk::commands);
    let commands = commands.map(|it| (vec![it.words.join("_").to_upper_camel_case()], &it.command.flags));
    let sets =
        spec.flag_sets.iter().map(|set| (vec![set.name.text.clone(), set.name.text.to_snake_case()], &set.flags));
    let globals = spec.program.iter().map(|program| (vec!["Globals".into(), "globals".into()], &program.flags));
    for (clues, flags) in commands.chain(sets).chain(globals) {
        for flag in flags {
            let (name, what) = match flag {
                Flag::One(field) if !field.flag.ignored => {
                    (&field.name, format!("the flag `--{}`", help::long_name(field)))
                }
                _ => continue,
            };
            offer(what, name, &name.text, &clues);
        }
    }
    let passed = passed_settings(spec, &roots);
    for (at, setting) in spec.settings.iter().enumerate().filter(|(at, _)| !passed.contains(&SettingId(*at))) {
        let clues = ["Settings".into(), "settings".into()];
        offer(format!("the setting `{}`", setting.name.text), &setting.name, names.settings[at].bare(), &clues);
    }
    for (at, of) in spec.enums.iter().enumerate() {
        let is_read = |column| spec.read_columns.contains(&(EnumId(at), ColumnId(column)));
        for (place, column) in of.columns.iter().enumerate().filter(|(place, _)| !is_read(*place)) {
            let what = format!("the column `{}.{}`", of.name.text, column.name.text);
            offer(what, &column.name, names.columns[at][place].bare(), &ways_to(spec, EnumId(at)));
        }
    }
    for (at, constant) in spec.consts.iter().enumerate() {
        let is_used = roots.contains(&Root::Const(ConstId(at))) || spec.named_consts.contains(&ConstId(at));
        if !is_used && ![help::GROUPS, help::ORDER].contains(&&*constant.name.text) {
            offer(format!("the constant `{}`", constant.name.text), &constant.name, names.consts[at].bare(), &[]);
        }
    }
    for (at, decision) in spec.decisions.iter().enumerate() {
        if !roots.contains(&Root::Decision(DecisionId(at))) {
            let rust = names.decisions[&DecisionId(at)].bare();
            offer(format!("the decision `{}`", decision.name.text), &decision.name, rust, &[]);
        }
    }
    lines
}

/// What rules and machines read. A proof acts on nothing.
fn read_roots(spec: &Spec) -> HashSet<Root> {
    let facts = spec.fact_sets.iter().flat_map(|set| &set.facts).map(|&fact| Root::Fact(fact));
    let readers = facts.chain((0..spec.decisions.len()).map(|at| Root::Decision(DecisionId(at))));
    let guards = spec.machines.iter().flat_map(Machine::guards).flat_map(Condition::roots);
    readers.flat_map(|reader| spec.reads(reader)).chain(guards).collect()
}

/// The settings that an effect is given, or that a fact in use reads.
fn passed_settings(spec: &Spec, roots: &HashSet<Root>) -> HashSet<SettingId> {
    let runs = spec.machines.iter().flat_map(|machine| &machine.states).flat_map(|state| &state.run);
    let used = spec.facts.iter().enumerate().filter(|(at, _)| roots.contains(&Root::Fact(FactId(*at))));
    let read = used.filter_map(|(_, fact)| match fact.origin {
        Some(Origin::Setting(setting) | Origin::Reading(_, _, Some(Window::Setting(setting)))) => Some(setting),
        _ => None,
    });
    runs.flat_map(|run| run.arguments.iter().copied()).chain(read).collect()
}

/// The names by which Rust can come to a value of an enum.
fn ways_to(spec: &Spec, of: EnumId) -> Vec<String> {
    let gives = |ty: &Type| *innermost(ty) == Type::Enum(of);
    let columns = spec.enums.iter().flat_map(|it| &it.columns).filter(|it| gives(&it.ty)).map(|it| &it.name);
    let decisions = spec.decisions.iter().filter(|it| gives(&it.result)).map(|it| &it.name);
    let constants = spec.consts.iter().filter(|it| gives(&it.ty)).map(|it| it.name.text.to_uppercase());
    let name = &spec[of].name.text;
    let all = columns.chain(decisions).map(|name| name.text.clone()).chain(constants);
    BTreeSet::from_iter(all.chain([name.clone(), name.to_snake_case()])).into_iter().collect()
}
