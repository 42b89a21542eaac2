//! Changes to enums, constants and the files beside the `.loopx` ones.

use loopx_dsl::model::*;

use super::change::{Breaks, Comparison, Pair, is_reordered, pairs};

fn spellings(variant: &Variant) -> impl Iterator<Item = &String> {
    [&variant.wire].into_iter().chain(&variant.aliases)
}

/// Whether every spelling of a variant is still read by an enum.
fn still_reads(of: &Enum, variant: &Variant) -> bool {
    spellings(variant).all(|old| of.variants.iter().flat_map(spellings).any(|new| new.eq_ignore_ascii_case(old)))
}

impl Comparison<'_> {
    pub fn enums(&mut self) {
        let all = pairs(&self.old.enums, &self.new.enums, |it| &it.name.text);
        let added: Vec<_> =
            all.iter().filter_map(|(_, pair)| if let Pair::Added(new) = pair { Some(*new) } else { None }).collect();
        for (name, pair) in all {
            self.about("enum", name);
            match pair {
                Pair::Added(_) => _ = self.note("added"),
                Pair::Removed(old) => {
                    let is_renamed = added.iter().any(|new| old.variants.iter().all(|it| still_reads(new, it)));
                    self.note("removed").breaks_if(!is_renamed, Breaks::StoredNames);
                }
                Pair::Both(old, new) => self.variants(old, new),
            }
        }
    }

    fn variants(&mut self, old: &Enum, new: &Enum) {
        let mut columns = Vec::new();
        for (name, pair) in
            pairs(old.columns.iter().enumerate(), new.columns.iter().enumerate(), |(_, it)| &it.name.text)
        {
            match pair {
                Pair::Added(_) => _ = self.note(format!("column `{name}` added")),
                Pair::Removed(_) => _ = self.note(format!("column `{name}` removed")),
                Pair::Both((was, _), (is, _)) => columns.push((name, was, is)),
            }
        }
        for (name, pair) in pairs(&old.variants, &new.variants, |it| &it.name.text) {
            match pair {
                Pair::Added(variant) => {
                    let cells = new.columns.iter().zip(&variant.values);
                    let cells: Vec<_> = cells
                        .map(|(it, value)| format!("`{} = {}`", it.name.text, self.new.value_text(value)))
                        .collect();
                    let with = if cells.is_empty() { String::new() } else { format!(", with {}", cells.join(", ")) };
                    self.note(format!("`{name}` added{with}"));
                }
                Pair::Removed(was) => {
                    _ = self.note(format!("`{name}` removed")).breaks_if(!still_reads(new, was), Breaks::StoredNames)
                }
                Pair::Both(was, is) => {
                    let listed = |variant: &Variant| {
                        let mut all: Vec<_> = spellings(variant).map(String::as_str).collect();
                        all[1..].sort();
                        all.join(" | ")
                    };
                    let is_lost = spellings(was).any(|old| spellings(is).all(|new| !new.eq_ignore_ascii_case(old)));
                    if let Some(change) = self.differs(&format!("the spelling of `{name}`"), &listed(was), &listed(is))
                    {
                        change.breaks_if(is_lost, Breaks::StoredNames);
                    }
                    for &(column, old_at, new_at) in &columns {
                        let (before, after) =
                            (self.old.value_text(&was.values[old_at]), self.new.value_text(&is.values[new_at]));
                        self.differs(&format!("`{name}.{column}`"), &before, &after);
                    }
                }
            }
        }
        let [before, after] =
            [old, new].map(|of| of.variants.iter().map(|it| it.name.text.as_str()).collect::<Vec<_>>());
        if is_reordered(&before, &after) {
            self.differs("the order", &before.join(", "), &after.join(", "));
        }
    }

    pub fn constants(&mut self) {
        for (name, pair) in pairs(&self.old.consts, &self.new.consts, |it| &it.name.text) {
            self.about("constant", name);
            match pair {
                Pair::Added(new) => _ = self.note(format!("added, as `{}`", self.new.value_text(&new.value))),
                Pair::Removed(_) => _ = self.note("removed"),
                Pair::Both(old, new) => {
                    _ = self.differs("it", &self.old.value_text(&old.value), &self.new.value_text(&new.value))
                }
            }
        }
    }

    /// What they mean is up to whoever reads them, so they are compared as text.
    pub fn other_files(&mut self) {
        let [old, new] = [self.old, self.new].map(|spec| spec.files.iter().filter(|file| !file.is_spec()));
        for (name, pair) in pairs(old, new, |it| &it.name) {
            let fingerprint = |file| crate::sources::fingerprint(std::slice::from_ref(file));
            self.about("file", name);
            match pair {
                Pair::Added(_) => _ = self.note("added"),
                Pair::Removed(_) => _ = self.note("removed"),
                Pair::Both(old, new) if fingerprint(old) != fingerprint(new) => _ = self.note("its text changed"),
                Pair::Both(..) => {}
            }
        }
    }
}
