//! The changes as text, JSON, Markdown or HTML.

use super::change::{Change, Comparison, Example};
use crate::docs::{self, Block, Document, Inline, Line, code, joined, prose, table};
use crate::graph::mermaid;
use crate::text::{counted, plain, wrap};

const COLUMNS: usize = 100;

fn facts_text(example: &Example) -> String {
    let facts = example.facts.iter().map(|(name, value)| format!("{name}={}", value.as_str().unwrap_or_default()));
    facts.collect::<Vec<_>>().join(" ")
}

fn outcome_text(outcome: &Option<String>, rule: &Option<String>) -> String {
    let rule = rule.as_ref().map(|rule| format!(" (rule {rule})")).unwrap_or_default();
    format!("{}{rule}", outcome.as_deref().unwrap_or("no match"))
}

impl Comparison<'_> {
    fn summary(&self) -> String {
        let breaking = self.changes.iter().filter(|change| change.breaking).count();
        match (self.changes.len(), breaking) {
            (0, _) => "No change in meaning.".into(),
            (all, 0) => format!("{}, none breaking.", counted(all, "change")),
            (all, _) => format!("{}, {breaking} breaking.", counted(all, "change")),
        }
    }

    /// Without `all`, only the edits.
    fn by_subject(&self, all: bool) -> impl Iterator<Item = &[Change]> {
        let shown = self.changes.partition_point(|change| all || !change.follows);
        self.changes[..shown].chunk_by(|one, next| (one.kind, &one.name) == (next.kind, &next.name))
    }

    /// One sentence for all that is not shown.
    fn folded(&self, all: bool) -> Option<String> {
        let mut names: Vec<_> = self.changes.iter().filter(|it| it.follows && !all).map(|it| &*it.name).collect();
        names.dedup();
        (!names.is_empty())
            .then(|| format!("As a result, these change too (`--all` shows how): `{}`.", names.join("`, `")))
    }

    pub fn json(&self) -> serde_json::Result<String> {
        let (changed, breaking) = (!self.changes.is_empty(), self.is_breaking());
        serde_json::to_string_pretty(
            &serde_json::json!({ "changed": changed, "breaking": breaking, "changes": self.changes }),
        )
    }

    pub fn text(&self, all: bool) -> String {
        let mut lines = Vec::new();
        for changes in self.by_subject(all) {
            lines.push(format!("{} {}", changes[0].kind, changes[0].name));
            for change in changes {
                let breaks = change.breaks.map(|what| format!("  [breaks {}]", what.words())).unwrap_or_default();
                lines.push(format!("  {}{breaks}", change.message));
                lines.extend(change.rules.iter().map(|rule| format!("    {rule}")));
                for example in &change.examples {
                    lines.push(if example.facts.is_empty() {
                        "    always".into()
                    } else {
                        format!("    with {}", facts_text(example))
                    });
                    lines.push(format!("      was {}", outcome_text(&example.old, &example.old_rule)));
                    lines.push(format!("      now {}", outcome_text(&example.new, &example.new_rule)));
                }
            }
            lines.push(String::new());
        }
        if let Some(folded) = self.folded(all) {
            lines.extend(wrap(&folded, COLUMNS).into_iter().chain([String::new()]));
        }
        lines.push(self.summary());
        lines.iter().map(|line| plain(line) + "\n").collect()
    }

    pub fn markdown(&self, all: bool) -> String {
        docs::markdown::render(&self.document(all), &mut |picture| {
            let diagram = mermaid::render(std::slice::from_ref(picture));
            docs::markdown::fenced("mermaid", &diagram.lines().map(String::from).collect::<Vec<_>>())
        })
    }

    pub fn html(&self, all: bool) -> String {
        docs::html::render(&self.document(all))
    }

    fn document(&self, all: bool) -> Document {
        let mut blocks = vec![Block::Paragraph(prose(&self.summary()))];
        let breaking = self.changes.iter().filter_map(|change| {
            Some([prose(change.breaks?.words()), vec![Inline::Heading(2, heading(change))], prose(&change.message)])
        });
        blocks.push(table(["Breaks", "Where", "Change"], breaking));
        for changes in self.by_subject(all) {
            blocks.push(Block::Heading(2, vec![Inline::Text(heading(&changes[0]))]));
            let drawn =
                self.pictures.iter().find(|(kind, it)| (*kind, &it.name) == (changes[0].kind, &changes[0].name));
            blocks.extend(drawn.map(|(_, picture)| Block::Picture(picture.clone())));
            for run in changes.split_inclusive(|change| !change.examples.is_empty()) {
                blocks.push(Block::List(run.iter().map(item).collect()));
                blocks.push(table(
                    ["With these facts", "Was", "Now"],
                    run.iter().flat_map(|it| &it.examples).map(example_row),
                ));
            }
        }
        blocks.extend(self.folded(all).map(|folded| Block::Paragraph(prose(&folded))));
        Document { title: "Changes to the spec".into(), blocks }
    }
}

fn heading(change: &Change) -> String {
    format!("{} {}", change.kind, change.name)
}

fn item(change: &Change) -> Line {
    let breaks = change.breaks.map(|what| Inline::Strong(format!("breaks {}", what.words())));
    joined([prose(&change.message), breaks.into_iter().collect()], ": ")
}

fn example_row(example: &Example) -> [Line; 3] {
    let facts =
        if example.facts.is_empty() { prose("any") } else { joined(facts_text(example).split(' ').map(code), " ") };
    let outcome = |outcome: &Option<String>, rule: &Option<String>| {
        joined(
            [outcome.as_ref().map_or(prose("no match"), code), rule.iter().flat_map(|rule| prose(rule)).collect()],
            " by rule ",
        )
    };
    [facts, outcome(&example.old, &example.old_rule), outcome(&example.new, &example.new_rule)]
}
