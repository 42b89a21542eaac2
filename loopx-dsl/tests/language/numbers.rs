//! Comparisons of numbers, decided together.

use std::collections::BTreeSet;

use fastrand::Rng;
use loopx_dsl::compare::{Subject, differences};
use loopx_dsl::eval::{self, Facts};
use loopx_dsl::model::*;
use loopx_dsl::{Code, Diagnostic};

use crate::random::{agree, all_facts_with, holds, pick};
use crate::{codes, compile, resolved, source};

const RANGE: [i64; 7] = [-3, -2, -1, 0, 1, 2, 3];

/// A number may come several times, which gives it a factor.
fn comparison(rng: &mut Rng) -> String {
    let mut sum = rng.i32(-3..4).to_string();
    for _ in 0..rng.usize(1..4) {
        sum += &format!(" {} {}", pick(rng, &["+", "-"]), pick(rng, &["x", "y", "z"])).repeat(rng.usize(1..4));
    }
    format!("{sum} {} {}", pick(rng, &["<", "<=", ">", ">="]), pick(rng, &["0", "two", "x", "y + z"]))
}

fn condition(rng: &mut Rng) -> String {
    let parts: Vec<_> =
        (0..rng.usize(1..5)).map(|_| format!("{}c{}", pick(rng, &["", "not "]), rng.usize(..5))).collect();
    parts.join(pick(rng, &[" and ", " and ", " and ", " or "]))
}

/// The assumption keeps the numbers where brute force can try them all.
fn spec_text(rng: &mut Rng, rules: &[String], proof: &str) -> String {
    let comparisons: String = (0..5).map(|at| format!("  c{at} = {},\n", comparison(rng))).collect();
    let bounds = ["x", "y", "z"].map(|it| format!("{it}: int, {it}_low = {it} < -3, {it}_high = {it} > 3,")).join(" ");
    let small = "not (x_low or x_high or y_low or y_high or z_low or z_high)";
    let rules: String =
        rules.iter().zip(0..).map(|(rule, at)| format!("  r{at}: {rule} => {},\n", at % 2 == 0)).collect();
    format!(
        "const two = 2 facts F {{ {bounds}\n{comparisons} assume \"small\": {small} }}\n\
         decide d(F) -> bool {{\n{rules}}}\nprove \"p\" (F): {proof}"
    )
}

fn named(diagnostic: &Diagnostic) -> Vec<(String, String)> {
    let pairs = diagnostic.notes[0].strip_prefix("when ").into_iter().flat_map(|facts| facts.split(", "));
    pairs.filter_map(|pair| pair.split_once(" = ")).map(|(name, value)| (name.into(), value.into())).collect()
}

fn rule(spec: &Spec, facts: &Facts) -> Option<usize> {
    eval::decide(spec, DecisionId(0), facts).unwrap().rule
}

#[test]
fn the_checker_agrees_with_brute_force_on_numbers() {
    let mut seen = BTreeSet::new();
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (rules, premise, conclusion) = ([(); 5].map(|()| condition(rng)), condition(rng), condition(rng));
        let text = spec_text(rng, &rules, &format!("{premise} implies {conclusion}"));
        let compiled = compile(&text);
        let spec = compiled.spec.as_ref().expect("it resolves");
        let (all, decision, claim) = (all_facts_with(spec, &RANGE), &spec.decisions[0], &spec.proofs[0].claim);
        let Condition::Implies(premise, _) = &claim.condition else { panic!("{text}") };
        let fired: BTreeSet<_> = all.iter().map(|facts| rule(spec, facts)).collect();
        let dead = decision.rules.iter().enumerate().filter(|(at, _)| !fired.contains(&Some(*at)));
        let mut expected: BTreeSet<_> = dead.map(|(_, rule)| (Code::DeadRule, rule.name.span)).collect();
        let ever = |condition, truth| all.iter().any(|facts| holds(spec, condition, facts) == truth);
        expected.extend(fired.contains(&None).then_some((Code::Gap, decision.name.span)));
        expected.extend(ever(&claim.condition, false).then_some((Code::ProofFailed, claim.name.span)));
        expected.extend((!ever(premise, true)).then_some((Code::VacuousProof, claim.name.span)));

        let found = compiled.diagnostics.iter().filter(|it| it.code != Code::Unused);
        assert_eq!(found.clone().map(|it| (it.code, it.span)).collect::<BTreeSet<_>>(), expected, "{text}");
        for diagnostic in found.filter(|it| matches!(it.code, Code::Gap | Code::ProofFailed)) {
            let is_fault = |facts| match diagnostic.code {
                Code::Gap => rule(spec, facts).is_none(),
                _ => !holds(spec, &claim.condition, facts),
            };
            let named = named(diagnostic);
            let mut cases = all.iter().filter(|facts| agree(spec, facts, &named)).peekable();
            assert!(cases.peek().is_some() && cases.all(is_fault), "{text}\n{diagnostic:?}");
        }
        seen.extend(expected.into_iter().map(|(code, _)| code));
    }
    assert_eq!(seen.len(), 4, "each kind of finding came up: {seen:?}");
}

#[test]
fn versions_with_other_comparisons_differ_where_brute_force_says() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let rules = [condition(rng), "otherwise".into()];
        let [old, new] = [(); 2].map(|()| resolved(&spec_text(rng, &rules, "true")));
        let all = all_facts_with(&old, &RANGE);
        let outcomes = |facts: &Facts| [&old, &new].map(|spec| Some((rule(spec, facts) == Some(0)).to_string()));
        let expected: BTreeSet<_> = all.iter().map(outcomes).filter(|[was, is]| was != is).collect();
        let found = differences(Subject::Decision(&old, DecisionId(0)), Subject::Decision(&new, DecisionId(0)), 9);
        assert_eq!(found.len(), expected.len(), "seed {seed}");
        for it in found {
            let cases: BTreeSet<_> = all.iter().filter(|facts| agree(&old, facts, &it.facts)).map(outcomes).collect();
            assert_eq!(cases, [[it.old.outcome, it.new.outcome]].into(), "seed {seed}");
        }
    }
}

/// Whether comparisons of `x`, `y` and `z` can hold together, as the numbers that show it.
fn solution(comparisons: &[&str]) -> Option<String> {
    let facts: String = comparisons.iter().zip(0..).map(|(it, at)| format!("c{at} = {it}, ")).collect();
    let all: Vec<_> = (0..comparisons.len()).map(|at| format!("c{at}")).collect();
    let text = format!("facts F {{ x: int, y: int, z: int, {facts} }} prove \"p\" (F): not ({})", all.join(" and "));
    let error = compile(&text).diagnostics.into_iter().find(|it| it.code != Code::Unused)?;
    assert_eq!(error.code, Code::ProofFailed);
    Some(error.notes[0].clone())
}

#[test]
fn numbers_are_whole() {
    assert_eq!(solution(&["x > y", "x < y + 1"]), None);
    assert_eq!(solution(&["x < y", "y < z", "z < x + 2"]), None);
    assert_eq!(solution(&["x >= y + y", "x <= y + y", "x > z + z", "x < z + z + 2"]), None);
    // Fractions meet these four, and whole numbers do not.
    let times = |count, name| vec![name; count].join(" + ");
    let (one, other) = (format!("{} + {}", times(11, "x"), times(13, "y")), times(7, "x") + &" - y".repeat(9));
    let between = |most| {
        [format!("27 <= {one}"), format!("{one} <= 45"), format!("-10 <= {other}"), format!("{other} <= {most}")]
    };
    assert_eq!(solution(&between(4).each_ref().map(String::as_str)), None);
    assert_eq!(solution(&between(5).each_ref().map(String::as_str)).unwrap(), "when x = 2, y = 1");
}

#[test]
fn numbers_have_the_64_bits_of_the_generated_code_and_their_sums_do_not_overflow() {
    let (most, least) = (i64::MAX, i64::MIN);
    assert_eq!(solution(&[&format!("x > {most}")]), None);
    assert_eq!(solution(&[&format!("x <= {least}")]).unwrap(), format!("when x = {least}"));
    assert_eq!(solution(&[&format!("x >= {most}"), "y > x"]), None);
    assert_eq!(solution(&[&format!("x + y >= {most} + {most}")]).unwrap(), format!("when x = {most}, y = {most}"));
}

#[test]
fn a_counterexample_has_small_numbers_that_meet_the_assumptions() {
    let text = "facts Quota { spent: int, allowed: int, huge = allowed > 1_000, some = allowed >= 3,
          has_slot = spent < allowed, within = spent <= allowed, assume \"a real quota\": some or huge }
        prove \"a slot is within the quota\" (Quota): has_slot implies within
        prove \"the other way round\" (Quota): within implies has_slot";
    let found = compile(text).diagnostics;
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].notes, ["when spent = 3, allowed = 3", "then within = true, has_slot = false"]);
    assert_eq!(solution(&["x + y < z"]).unwrap(), "when x = 0, y = 0, z = 1");
    assert_eq!(codes("facts F { n: int, few = n < 2, many = n > 1, assume \"a\": few and many }"), ["contradiction"]);
}

#[test]
fn guards_are_exact_across_states_and_retries() {
    let machine = |arrows: &str, proof: &str| {
        codes(&format!(
            "facts F {{ n: int, failed: bool, some = n > 0, many = n > 5, none = n <= 0 }} machine M(F) {{
               step count {{ run count gives n recover repeat -> act when many -> done when some -> done when none }}
               step act {{ run act recover repeat fail failed = true retry count {arrows} }}
               final done {proof} }}"
        ))
        .into_iter()
        .filter(|&code| code != "unused")
        .collect::<Vec<_>>()
    };
    assert_eq!(machine("-> done when some", "prove never act when none"), [""; 0]);
    assert_eq!(machine("-> done when none", ""), ["gap"]);
    assert_eq!(machine("-> done", "prove never act when some"), ["proof-failed"]);
}

#[test]
fn a_scenario_knows_what_its_numbers_and_comparisons_imply() {
    let run = |defaults: &str, given: &str, expect: &str| {
        let text = format!(
            "{{facts: F, defaults: {{{defaults}}}, scenarios: [{{name: s, given: {{{given}}}, expect: {{{expect}}}}}]}}"
        );
        let spec =
            source("facts F { n: int, m: int, some = n > 0, many = n > 5, more = n + m > m + 1, ahead = n > m }");
        let found = loopx_dsl::compile(vec![spec, Source { name: "a.scenarios.yaml".into(), text }]).diagnostics;
        found.iter().filter(|it| it.code != Code::Unused).map(Diagnostic::full_message).collect::<String>()
    };
    assert_eq!(run("", "many: true", "some: true"), "");
    assert_eq!(run("", "n: 2", "more: true"), "");
    assert_eq!(run("many: true, m: 1", "n: 2", "many: false, ahead: true"), "");
    assert_eq!(run("n: 9", "some: false", "many: false"), "");
    assert_eq!(run("some: false", "many: true", "some: true"), "");
    assert!(run("", "many: true, some: false", "some: false").contains("cannot hold together"));
    assert!(run("", "some: true", "many: false").contains("when n = 6"));
}

#[test]
fn a_thousand_thresholds_of_one_number_are_decided() {
    let facts: String = (0..1000).map(|at| format!("c{at} = n < {at}, ")).collect();
    let rules: String = (0..1000).map(|at| format!("r{at}: c{at} => true, ")).collect();
    let found = compile(&format!("facts F {{ n: int, {facts} }} decide d(F) -> bool {{ {rules} }}")).diagnostics;
    assert_eq!((found.len(), found[0].notes[0].as_str()), (1, "when n = 999"));
}

#[test]
fn comparisons_past_the_limit_are_refused() {
    let rng = &mut Rng::with_seed(1);
    let numbers: String = (0..12).map(|at| format!("n{at}: int, ")).collect();
    let mut sum = || (0..12).map(|at| format!(" {} n{at}", pick(rng, &["+", "-"]))).collect::<String>();
    let facts: String = (0..40).map(|at| format!("c{at} = 0{} > 5, ", sum())).collect();
    let all: Vec<_> = (0..40).map(|at| format!("c{at}")).collect();
    let found = compile(&format!("facts F {{ {numbers} {facts} assume \"all\": {} }}", all.join(" and "))).diagnostics;
    assert_eq!(found[0].code, Code::TooLarge);
    assert!(found[0].message.starts_with("the comparisons over `n0`, `n1`"), "{found:?}");
}
