//! Keys in a goal's registry entry that bind nothing, though whoever wrote them meant them to.

use loopx_generated::Settings;

use super::{GoalEntry, Unknown};

const GOAL_KEYS: &[&str] =
    &["status", "guards", "coordination", "quota", "settings", "waiting_on", "authority_sources"];
const QUOTA_KEYS: &[&str] = &["compute", "window_hours"];
const COORDINATION_KEYS: &[&str] = &["write_scope", "requires_parent_approval"];

pub struct Misspelt {
    pub key: String,
    /// The nearest name that does bind, with the part of the entry that it belongs in.
    pub meant: String,
}

impl GoalEntry {
    /// Any unknown key among the settings. Elsewhere other programs keep keys too, so only a near miss counts.
    pub fn misspelt(&self) -> Vec<Misspelt> {
        let parts = [
            ("settings.", Settings::NAMES),
            ("quota.", QUOTA_KEYS),
            ("coordination.", COORDINATION_KEYS),
            ("", GOAL_KEYS),
        ];
        let nearest = |key: &String| {
            let typed = key.trim_start_matches('-').replace('-', "_").to_lowercase();
            let known = parts.iter().flat_map(|(part, names)| names.iter().map(move |name| (part, name)));
            let (slips, meant) = known
                .map(|(part, name)| (strsim::damerau_levenshtein(&typed, name), format!("{part}{name}")))
                .min_by_key(|(slips, _)| *slips)?;
            Some((slips, Misspelt { key: key.clone(), meant }))
        };
        let elsewhere =
            [&self.unknown, &self.quota.unknown, &self.coordination.unknown].into_iter().flat_map(Unknown::keys);
        let near_misses = elsewhere.filter_map(nearest).filter(|(slips, _)| *slips <= 1);
        self.settings.unknown.keys().filter_map(nearest).chain(near_misses).map(|(_, misspelt)| misspelt).collect()
    }

    /// Says whether there was such a key.
    pub fn remove_misspelt(&mut self, key: &str) -> bool {
        let found = self.misspelt().iter().any(|misspelt| misspelt.key == key);
        let parts =
            [&mut self.settings.unknown, &mut self.unknown, &mut self.quota.unknown, &mut self.coordination.unknown];
        parts.into_iter().filter(|_| found).for_each(|part| drop(part.shift_remove(key)));
        found
    }
}
