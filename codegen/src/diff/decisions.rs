//! Changes to facts, decisions and proofs.

use std::collections::BTreeMap;

use loopx_dsl::compare::Subject;
use loopx_dsl::model::*;

use super::change::{Comparison, Pair, examples, pairs};
use super::drawing;
use crate::docs::entries::comparison_text;
use crate::graph::decision::picture;
use crate::walk;

impl Comparison<'_> {
    pub fn decisions(&mut self) {
        let (old_spec, new_spec) = (self.old, self.new);
        let [old, new] = [old_spec, new_spec].map(|spec| (0..).map(DecisionId).zip(&spec.decisions));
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
            let (before, after, noted) = (picture(old_spec, old), picture(new_spec, new), self.changes.len());
            let is_rewritten = before.rules != after.rules;
            self.differs("its type", &old_spec.type_text(&old.result), &new_spec.type_text(&new.result));
            let message =
                if is_rewritten { "gives other outcomes" } else { "has the same rules, but what they read changed" };
            self.shown_by(message, Subject::Decision(old_spec, old_id), Subject::Decision(new_spec, new_id));
            if is_rewritten && self.changes.len() == noted && self.cases_differ(old.facts, new.facts) {
                self.note("its rules changed, but it gives the same for all facts that both versions allow");
            }
            if is_rewritten && self.changes.len() > noted {
                self.pictures.push(("decision", drawing::merged(&before, after)));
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
            || !examples(Subject::Assumptions(self.old, old), Subject::Assumptions(self.new, new)).is_empty()
    }

    /// Any two claims that hold are equivalent, so these are compared by their words.
    pub fn proofs(&mut self) {
        let [mut old, mut new] = [self.old, self.new].map(|spec| {
            let claim = |Proof { claim, .. }: &Proof| (claim.name.text.clone(), spec.condition_text(&claim.condition));
            spec.proofs.iter().map(claim).collect::<Vec<_>>()
        });
        old.retain(|claim| new.iter().position(|it| it == claim).map(|at| new.remove(at)).is_none());
        for (sentence, condition) in old {
            self.about("proof", &sentence);
            let successor =
                new.iter().position(|it| it.0 == sentence).or_else(|| new.iter().position(|it| it.1 == condition));
            match successor.map(|at| new.remove(at)) {
                Some((same, claimed)) if same == sentence => {
                    _ = self.differs("reworded: its claim", &condition, &claimed)
                }
                Some((reworded, _)) => _ = self.note(format!("reworded to \"{reworded}\", with the same claim")),
                None => _ = self.note(format!("dropped: `{condition}`")),
            }
        }
        for (sentence, condition) in new {
            self.about("proof", &sentence);
            self.note(format!("added: `{condition}`"));
        }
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
        let [old, new] = sides.map(|(spec, set)| spec[set].facts.iter().map(move |&fact| &spec[fact]));
        for (name, pair) in pairs(old, new, |it| &it.name.text) {
            match pair {
                // A name for a condition is a way of wording rules.
                Pair::Added(fact) | Pair::Removed(fact) if matches!(fact.kind, FactKind::Defined(_)) => {}
                Pair::Added(fact) => _ = self.note(format!("`{name}` added, as `{}`", definition(self.new, fact))),
                Pair::Removed(_) => _ = self.note(format!("`{name}` removed")),
                Pair::Both(Fact { kind: FactKind::Defined(was), .. }, Fact { kind: FactKind::Defined(is), .. }) => {
                    let (was, is) =
                        (Subject::Condition(self.old, old_set, was), Subject::Condition(self.new, new_set, is));
                    self.shown_by(&format!("`{name}` holds for other facts"), was, is);
                }
                Pair::Both(was, is)
                    if inequality(self.old, was).is_some_and(|it| Some(it) == inequality(self.new, is)) => {}
                Pair::Both(was, is) => {
                    _ = self.differs(&format!("`{name}`"), &definition(self.old, was), &definition(self.new, is))
                }
            }
        }
        if sides.iter().any(|(spec, set)| !spec[*set].assumptions.is_empty()) {
            let [was, is] = sides.map(|(spec, set)| Subject::Assumptions(spec, set));
            self.shown_by("other facts meet its assumptions", was, is);
        }
    }
}

/// With each constant replaced by its value.
fn definition(spec: &Spec, fact: &Fact) -> String {
    match &fact.kind {
        FactKind::Input(ty) => spec.type_text(ty),
        FactKind::Defined(condition) => spec.condition_text(condition),
        FactKind::Compared { left, order, right } => comparison_text(left, *order, right, |number| match number {
            Number::Fact(fact) => spec[fact].name.text.clone(),
            Number::Const(constant) => spec.value_text(&spec[constant].value),
            Number::Literal(literal) => literal.to_string(),
        }),
    }
}

/// A comparison as a sum that must not be negative: each fact's factor, and the constant part under the empty name.
fn inequality<'a>(spec: &'a Spec, fact: &Fact) -> Option<BTreeMap<&'a str, i128>> {
    let FactKind::Compared { left, order, right } = &fact.kind else { return None };
    let (larger, smaller) = if matches!(order, Order::Less | Order::AtMost) { (right, left) } else { (left, right) };
    let mut sum = BTreeMap::from([("", -i128::from(matches!(order, Order::Less | Order::Greater)))]);
    for (addend, is_smaller) in larger.iter().map(|it| (it, false)).chain(smaller.iter().map(|it| (it, true))) {
        let (name, size) = match addend.number {
            Number::Fact(fact) => (spec[fact].name.text.as_str(), 1),
            Number::Literal(size) => ("", size),
            Number::Const(constant) => {
                ("", if let Value::Int(size) = spec[constant].value { size } else { return None })
            }
        };
        *sum.entry(name).or_default() += i128::from(size) * if addend.subtracted == is_smaller { 1 } else { -1 };
    }
    sum.retain(|_, factor| *factor != 0);
    Some(sum)
}
