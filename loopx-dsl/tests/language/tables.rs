//! The checker and the comparison of versions, against trying every value of the facts.

use std::collections::BTreeSet;

use fastrand::Rng;
use loopx_dsl::compare::{Subject, differences};
use loopx_dsl::eval::{self, Facts, Verdict};
use loopx_dsl::model::*;
use loopx_dsl::{Code, Diagnostic};

use crate::random::*;
use crate::{compile, resolved};

const MORE_FACTS: &str = "n: int, low = n < 3, both = a and not low,";

fn table(rng: &mut Rng, name: &str, more: &[&str], outcomes: &[&str], is_total: bool) -> String {
    let mut rules: Vec<_> = (0..rng.usize(1..6)).map(|_| condition(rng, 2, more)).collect();
    rules.extend(is_total.then(|| "otherwise".to_owned()));
    let rules = rules.iter().enumerate().map(|(at, rule)| format!("  r{at}: {rule} => {},\n", pick(rng, outcomes)));
    format!("decide {name}(F) -> E {{\n{}}}\n", rules.collect::<String>())
}

/// `first` has no gap, so that what reads it has a meaning everywhere.
fn spec_text(rng: &mut Rng, head: &str) -> String {
    let first = table(rng, "first", &["low", "both"], &["x", "y", "z", "e", "e.next"], true);
    let (more, is_total) = (["low", "both", "first == x", "first.flag", "first.next != z"], rng.bool());
    let second = table(rng, "second", &more, &["x", "y", "first", "first.next", "refuse \"no\""], is_total);
    format!("{head}{first}{second}prove \"p\" (F): {} implies {}\n", condition(rng, 2, &more), condition(rng, 2, &more))
}

/// The facts of a counterexample must force the fault, and no fewer facts may.
fn assert_fewest(spec: &Spec, all: &[Facts], diagnostic: &Diagnostic, is_fault: &dyn Fn(&Facts) -> bool) {
    let pairs = diagnostic.notes[0].strip_prefix("when ").into_iter().flat_map(|facts| facts.split(", "));
    let named: Vec<_> = pairs.filter_map(|pair| pair.split_once(" = ")).map(|(a, b)| (a.into(), b.into())).collect();
    let mut cases = all.iter().filter(|facts| agree(spec, facts, &named)).peekable();
    assert!(cases.peek().is_some() && cases.all(is_fault), "{}\n{diagnostic:?}", spec.files[0].text);
    if !spec.fact_sets[0].assumptions.is_empty() {
        return;
    }
    let (faults, fine): (Vec<_>, Vec<_>) = all.iter().partition(|facts| is_fault(facts));
    for subset in (0..1_u32 << all[0].len()).filter(|subset| (subset.count_ones() as usize) < named.len()) {
        let alike = |one: &Facts, other: &Facts| {
            one.iter().zip(other).enumerate().all(|(at, (a, b))| subset >> at & 1 == 0 || a == b)
        };
        let forces = |fault: &&Facts| !fine.iter().any(|fine| alike(fault, fine));
        assert!(!faults.iter().any(forces), "fewer facts would do\n{}\n{diagnostic:?}", spec.files[0].text);
    }
}

#[test]
fn the_checker_agrees_with_brute_force_on_tables() {
    let mut seen = BTreeSet::new();
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let head = header(rng, MORE_FACTS);
        let text = spec_text(rng, &head);
        let compiled = compile(&text);
        let spec = compiled.spec.as_ref().expect("it resolves");
        let (all, mut expected, mut yielded) = (all_facts(spec), BTreeSet::new(), Vec::new());
        for (at, decision) in spec.decisions.iter().enumerate() {
            let decided: Vec<_> = all.iter().map(|facts| eval::decide(spec, DecisionId(at), facts).unwrap()).collect();
            let fires = |rule| decided.iter().any(|decided| decided.rule == rule);
            expected.extend(fires(None).then_some((Code::Gap, decision.name.span)));
            let dead = decision.rules.iter().enumerate().filter(|(at, _)| !fires(Some(*at)));
            expected.extend(dead.map(|(_, rule)| (Code::DeadRule, rule.name.span)));
            yielded.extend(decided.into_iter().map(|decided| decided.verdict));
        }
        for (value, variant) in spec.domain(&Type::Enum(EnumId(0))).into_iter().zip(&spec.enums[0].variants) {
            expected.extend(
                (!yielded.contains(&Verdict::Value(value))).then_some((Code::UnreachableVariant, variant.name.span)),
            );
        }
        let Claim { name, condition: claim } = &spec.proofs[0].claim;
        let (mut rest, mut meeting) = (claim, all.clone());
        while let Condition::Implies(premise, conclusion) = rest {
            meeting.retain(|facts| holds(spec, premise, facts));
            rest = conclusion;
        }
        expected.extend(meeting.is_empty().then_some((Code::VacuousProof, name.span)));
        expected.extend(all.iter().any(|facts| !holds(spec, claim, facts)).then_some((Code::ProofFailed, name.span)));

        let found = compiled.diagnostics.iter().filter(|diagnostic| diagnostic.code != Code::Unused);
        assert_eq!(
            found.clone().map(|it| (it.code, it.span)).collect::<BTreeSet<_>>(),
            expected,
            "seed {seed}\n{text}"
        );
        for diagnostic in found {
            let in_gap = |facts: &Facts| eval::decide(spec, DecisionId(1), facts).unwrap().rule.is_none();
            match diagnostic.code {
                Code::Gap => assert_fewest(spec, &all, diagnostic, &in_gap),
                Code::ProofFailed => assert_fewest(spec, &all, diagnostic, &|facts| !holds(spec, claim, facts)),
                _ => {}
            }
            seen.insert(diagnostic.code);
        }
    }
    assert_eq!(seen.len(), 5, "each kind of finding came up: {seen:?}");
}

#[test]
fn versions_differ_exactly_where_brute_force_says() {
    let outcome = |spec: &Spec, facts: &Facts| match eval::decide(spec, DecisionId(1), facts).unwrap().verdict {
        Verdict::Value(value) => Some(spec.value_text(&value)),
        Verdict::Refused(why) => Some(format!("refuse {why:?}")),
        Verdict::Gap => None,
    };
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let head = header(rng, MORE_FACTS);
        let text = spec_text(rng, &head);
        let reworded = head.clone() + &text[head.len()..].replacen(" and ", " or ", rng.usize(..3));
        let (old, new) = (resolved(&text), resolved(&if rng.bool() { reworded } else { spec_text(rng, &head) }));
        let all = all_facts(&old);
        let pairs = all.iter().map(|facts| (outcome(&old, facts), outcome(&new, facts)));
        let expected: BTreeSet<_> = pairs.filter(|(was, is)| was != is).collect();
        let found =
            differences(Subject::Decision(&old, DecisionId(1)), Subject::Decision(&new, DecisionId(1)), usize::MAX);
        assert_eq!(
            found.iter().map(|it| (it.old.outcome.clone(), it.new.outcome.clone())).collect::<BTreeSet<_>>(),
            expected
        );
        for difference in found {
            for facts in all.iter().filter(|facts| agree(&old, facts, &difference.facts)) {
                assert_eq!(
                    (&outcome(&old, facts), &outcome(&new, facts)),
                    (&difference.old.outcome, &difference.new.outcome)
                );
            }
        }
    }
}

#[test]
fn versions_are_matched_by_name() {
    let old = resolved(
        "enum G { a, b } facts F { g: G, on: bool } decide d(F) -> bool { r: g == a and on => true, s: otherwise => false }",
    );
    let new = "enum G { c, b, a } facts F { on: bool, g: G } decide d(F) -> bool { s: not on or g == b => false, t: otherwise => true }";
    let between =
        |new: &Spec| differences(Subject::Decision(&old, DecisionId(0)), Subject::Decision(new, DecisionId(0)), 9);
    assert_eq!(between(&resolved(new)), []);
    let changed = between(&resolved(&new.replace("not on or ", "")));
    assert_eq!(changed[0].facts, [("on".into(), "false".into()), ("g".into(), "a".into())]);
    assert_eq!((changed.len(), changed[0].old.rule, changed[0].new.rule), (1, Some(1), Some(1)));
}

#[test]
fn a_named_condition_means_what_its_table_does() {
    let spec = |decision: &str| {
        format!("facts F {{ a: bool, b: bool }} decide not_b(F) = not b {decision} prove \"p\" (F): d implies not b")
    };
    let [short, long] =
        ["decide d(F) = a and not_b", "decide d(F) -> bool { x: b => false, y: otherwise => a }"].map(spec);
    assert_eq!(crate::codes(&short), [""; 0]);
    let [short, long] = [short, long].map(|text| crate::resolved(&text));
    assert!(
        differences(Subject::Decision(&short, DecisionId(1)), Subject::Decision(&long, DecisionId(1)), 1).is_empty()
    );
    for (condition, fault) in [
        ("a and b and not_b", "the condition `d` never holds"),
        ("a or b or not_b", "the condition `d` always holds"),
        ("a and d", "`d` depends on itself"),
    ] {
        let found = crate::compile(&spec(&format!("decide d(F) = {condition}"))).diagnostics;
        assert_eq!(found[0].message, fault);
    }
}
