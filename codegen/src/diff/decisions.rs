//! Changes to facts and decisions.

use loopx_dsl::compare::Subject;
use loopx_dsl::model::*;

use super::change::{Comparison, Pair, examples, pairs};
use super::drawing;
use crate::docs::entries::comparison_text;
use crate::graph::decision::picture;
use crate::graph::picture::Mark;
use crate::walk;

impl Comparison<'_> {
    pub fn decisions(&mut self) {
        let (old_spec, new_spec) = (self.old, self.new);
        // Each comes after those that it reads, so that a cause comes before its effects.
        let [old, new] = [old_spec, new_spec].map(|spec| {
            let roots = spec.needs((0..spec.decisions.len()).map(|at| Root::Decision(DecisionId(at))));
            roots
                .into_iter()
                .filter_map(|root| if let Root::Decision(id) = root { Some((id, &spec[id])) } else { None })
        });
        for (name, pair) in pairs(old, new, |(_, it)| &it.name.text) {
            self.about("decision", name);
            let (old_id, old, new_id, new) = match pair {
                Pair::Both((old_id, old), (new_id, new)) => (old_id, old, new_id, new),
                Pair::Removed(_) => {
                    self.note("removed");
                    continue;
                }
                Pair::Added((_, new)) => {
                    self.note("added");
                    self.pictures.push(("decision", drawing::merged(&Default::default(), picture(new_spec, new))));
                    continue;
                }
            };
            self.differs("its type", &old_spec.type_text(&old.result), &new_spec.type_text(&new.result));
            let (was, is) = (Subject::Decision(old_spec, old_id), Subject::Decision(new_spec, new_id));
            let drawn = drawing::merged(&picture(old_spec, old), picture(new_spec, new));
            let edited: Vec<_> = drawn.rules.iter().filter(|rule| rule.mark != Mark::Same).collect();
            let examples = examples(was, is, &edited.iter().map(|rule| rule.name.clone()).collect::<Vec<_>>());
            let message = match (edited.is_empty(), examples.is_empty()) {
                (true, false) => "has the same rules, but what they read changed",
                (false, false) => "gives other outcomes",
                (false, true) if self.cases_differ(old.facts, new.facts) => {
                    "its rules changed, but it gives the same for all facts that both versions allow"
                }
                (_, true) => continue,
            };
            let change = self.note(message);
            (change.follows, change.examples) = (edited.is_empty(), examples);
            change.rules = edited.iter().map(|rule| rule.diff_line()).collect();
            if !edited.is_empty() {
                self.pictures.push(("decision", drawn));
            }
        }
    }

    /// Whether one version has values of facts that the other lacks or rules out. The solver compares none of those.
    fn cases_differ(&self, old: FactSetId, new: FactSetId) -> bool {
        let values = |spec: &Spec, set| -> std::collections::BTreeSet<String> {
            let of_fact = |fact| {
                let domain = spec.domain(spec.fact_type(fact)).into_iter();
                domain
                    .filter(|it| matches!(it, Value::Variant(..)))
                    .map(move |it| format!("{}={}", spec[fact].name.text, spec.value_text(&it)))
            };
            spec.facts_within(set).into_iter().flat_map(of_fact).collect()
        };
        values(self.old, old) != values(self.new, new)
            || !examples(Subject::Assumptions(self.old, old), Subject::Assumptions(self.new, new), &[]).is_empty()
    }

    pub fn fact_sets(&mut self) {
        let (old_spec, new_spec) = (self.old, self.new);
        let [old, new] = [old_spec, new_spec].map(|spec| walk::fact_sets(spec).map(move |id| (id, &spec[id])));
        for (name, pair) in pairs(old, new, |(_, it)| &it.name.text) {
            self.about("facts", name);
            match pair {
                Pair::Added(_) => _ = self.note("added"),
                Pair::Removed(_) => _ = self.note("removed"),
                Pair::Both((old, _), (new, _)) => self.facts(old, new),
            }
        }
    }

    fn facts(&mut self, old_set: FactSetId, new_set: FactSetId) {
        let sides = [(self.old, old_set), (self.new, new_set)];
        let [before, after] = sides.map(|(spec, set)| {
            let mut names: Vec<_> = spec[set].includes.iter().map(|&it| spec[it].name.text.as_str()).collect();
            names.sort();
            names.join(", ")
        });
        self.differs("what it includes", &before, &after);
        let [old, new] = sides.map(|(spec, set)| spec[set].facts.iter().map(move |&fact| (fact, &spec[fact])));
        for (name, pair) in pairs(old, new, |(_, it)| &it.name.text) {
            match pair {
                // A name for a condition is a way of wording rules.
                Pair::Added((_, fact)) | Pair::Removed((_, fact)) if matches!(fact.kind, FactKind::Defined(_)) => {}
                Pair::Added((_, it)) => _ = self.note(format!("`{name}` added, as `{}`", definition(self.new, it))),
                Pair::Removed(_) => _ = self.note(format!("`{name}` removed")),
                Pair::Both((old_id, was), (new_id, is)) => {
                    let (before, after) = (definition(self.old, was), definition(self.new, is));
                    if [was, is].iter().any(|fact| matches!(fact.kind, FactKind::Input(_))) {
                        self.differs(&format!("`{name}`"), &before, &after);
                        continue;
                    }
                    let [was, is] = [old_id, new_id].map(|fact| Condition::Holds(Term::of(Root::Fact(fact))));
                    let (was, is) =
                        (Subject::Condition(self.old, old_set, &was), Subject::Condition(self.new, new_set, &is));
                    let message = match before == after {
                        true => format!("`{name}` holds for other facts"),
                        false => format!("`{name}` was `{before}`, is now `{after}`"),
                    };
                    self.shown_by(&message, was, is).into_iter().for_each(|change| change.follows = before == after);
                }
            }
        }
        let [before, after] = sides.map(|(spec, set)| {
            spec[set].assumptions.iter().map(|claim| spec.condition_text(&claim.condition)).collect::<Vec<_>>()
        });
        let [was, is] = sides.map(|(spec, set)| Subject::Assumptions(spec, set));
        if !(before.is_empty() && after.is_empty())
            && let Some(change) = self.shown_by("other facts meet its assumptions", was, is)
        {
            change.follows = before == after;
        }
    }
}

/// With each constant replaced by its value.
fn definition(spec: &Spec, fact: &Fact) -> String {
    match &fact.kind {
        FactKind::Input(ty) => match &fact.origin {
            Some(origin) => format!("{} from {}", spec.type_text(ty), spec.origin_text(origin)),
            None => spec.type_text(ty),
        },
        FactKind::Defined(condition) => spec.condition_text(condition),
        FactKind::Compared { left, order, right } => comparison_text(left, *order, right, |number| match number {
            Number::Fact(fact) => spec[fact].name.text.clone(),
            Number::Const(constant) => spec.value_text(&spec[constant].value),
            Number::Literal(literal) => literal.to_string(),
        }),
    }
}
