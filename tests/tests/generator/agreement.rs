//! The generated decisions agree with the evaluator that the checker is tested against.

use std::collections::BTreeSet;

use loopx_dsl::eval::{self, Evaluation, Facts, Verdict};
use loopx_dsl::model::*;
use loopx_generated::support::{Explanation, FactSetVisitor};
use serde_json::{Map, json};

const CASES_PER_RULE: usize = 40;

struct Comparison<'a> {
    spec: &'a Spec,
    random: fastrand::Rng,
    compared: BTreeSet<&'static str>,
}

impl Comparison<'_> {
    /// Bools lean one way in each case, so that rules late in a table are reached too.
    fn random_facts(&mut self, set: FactSetId) -> Facts {
        let (spec, random) = (self.spec, &mut self.random);
        let lean = [0.1, 0.3, 0.5, 0.8][random.usize(..4)];
        let constants = spec.consts.iter().filter_map(|it| if let Value::Int(n) = it.value { Some(n) } else { None });
        let numbers: Vec<_> = constants.chain([i64::MIN, i64::MAX]).collect();
        let input = |fact: FactId| {
            let FactKind::Input(ty) = &spec[fact].kind else { return None };
            let value = match ty {
                Type::Bool => Value::Bool(random.f64() < lean),
                Type::Enum(of) => Value::Variant(*of, VariantId(random.usize(..spec[*of].variants.len()))),
                _ if random.bool() => Value::Int(random.i64(-1..4)),
                _ => Value::Int(numbers[random.usize(..numbers.len())]),
            };
            Some((fact, value))
        };
        spec.facts_within(set).into_iter().filter_map(input).collect()
    }

    fn on_the_wire(&self, value: &Value) -> serde_json::Value {
        match value {
            Value::Bool(value) => json!(value),
            Value::Int(value) => json!(value),
            Value::Variant(of, variant) => json!(self.spec.variant(*of, *variant).wire),
            other => unreachable!("no fact is {other:?}"),
        }
    }

    fn as_text(&self, value: &Value) -> String {
        self.on_the_wire(value).to_string().trim_matches('"').into()
    }

    fn compare(&mut self, evaluation: &Evaluation, decision: DecisionId, explained: &Explanation, facts: &str) {
        let decided = evaluation.decided(decision);
        let value = match &decided.verdict {
            Verdict::Value(value) => self.as_text(value),
            Verdict::Refused(why) => format!("refused: {why}"),
            Verdict::Gap => panic!("`{}` has a gap at {facts}", explained.decision),
        };
        let rule = &self.spec[decision].rules[decided.rule.unwrap()].name;
        assert_eq!(
            (&explained.value, explained.rule.name, (explained.rule.file, explained.rule.line as usize)),
            (&value, rule.text.as_str(), self.spec.place(rule.span)),
            "{facts}"
        );
        assert_eq!(Some(explained.passed_over.len()), decided.rule, "{facts}");
        self.compared.insert(explained.decision);
    }
}

impl FactSetVisitor for Comparison<'_> {
    fn visit<T: serde::de::DeserializeOwned>(
        &mut self,
        name: &'static str,
        list_facts: fn(&T) -> Vec<(&'static str, String)>,
        explain: fn(&T) -> Vec<Explanation>,
    ) {
        let spec = self.spec;
        let set = FactSetId(spec.fact_sets.iter().position(|set| set.name.text == name).unwrap());
        let (sets, all_facts) = (spec.sets_within(set), spec.facts_within(set));
        let decisions: Vec<_> =
            (0..spec.decisions.len()).map(DecisionId).filter(|&id| sets.contains(&spec[id].facts)).collect();
        let rules: usize = decisions.iter().filter(|&&id| spec[id].facts == set).map(|&id| spec[id].rules.len()).sum();
        for _ in 0..rules * CASES_PER_RULE {
            let facts = self.random_facts(set);
            let mut assumptions = sets.iter().flat_map(|&set| &spec[set].assumptions);
            if !assumptions.all(|claim| eval::holds(spec, &claim.condition, &facts).unwrap()) {
                continue;
            }
            let named: Map<_, _> =
                facts.iter().map(|(&fact, value)| (spec[fact].name.text.clone(), self.on_the_wire(value))).collect();
            let shown = json!(named).to_string();
            let generated: T = serde_json::from_value(named.into()).unwrap();
            let roots =
                decisions.iter().map(|&id| Root::Decision(id)).chain(all_facts.iter().map(|&id| Root::Fact(id)));
            let evaluation = Evaluation::new(spec, &facts, roots).unwrap();

            let value_of = |fact| self.as_text(evaluation.value(&Term::of(Root::Fact(fact))).unwrap());
            let expected: BTreeSet<_> =
                all_facts.iter().map(|&fact| (spec[fact].name.text.as_str(), value_of(fact))).collect();
            assert_eq!(list_facts(&generated).into_iter().collect::<BTreeSet<_>>(), expected);
            let explained = explain(&generated);
            for &decision in &decisions {
                let own = explained.iter().find(|it| it.decision == spec[decision].name.text).unwrap();
                self.compare(&evaluation, decision, own, &shown);
            }
        }
    }
}

#[test]
fn every_decision_agrees_with_the_evaluator() {
    let files = loopxc::sources::read(&loopx_tests::repository().join("spec")).unwrap();
    let spec = loopx_dsl::resolve(files).spec.unwrap();
    let mut comparison = Comparison { spec: &spec, random: fastrand::Rng::with_seed(7), compared: BTreeSet::new() };
    loopx_generated::visit_fact_sets(&mut comparison);
    assert_eq!(comparison.compared, spec.decisions.iter().map(|decision| decision.name.text.as_str()).collect());
}
