//! Small random specs, and every value of their facts.

use fastrand::Rng;
use loopx_dsl::eval::{self, Facts};
use loopx_dsl::model::*;

pub fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

/// `e` is an enum fact; `more` are further conditions to draw from.
pub fn condition(rng: &mut Rng, depth: usize, more: &[&str]) -> String {
    let atoms =
        [&["a", "b", "c", "e == x", "e != y", "e in [y, z]", "e.flag", "e.next.flag", "b == false"], more].concat();
    match if depth == 0 { 0 } else { rng.usize(..7) } {
        0 | 1 => pick(rng, &atoms).to_owned(),
        2 => format!("not ({})", condition(rng, depth - 1, more)),
        _ => {
            let word = pick(rng, &["and", "and", "or", "implies"]);
            format!("({} {word} {})", condition(rng, depth - 1, more), condition(rng, depth - 1, more))
        }
    }
}

/// The enum `E` and the facts `F`, with any further facts given.
pub fn header(rng: &mut Rng, more_facts: &str) -> String {
    let assumption =
        if rng.usize(..3) == 0 { format!("assume \"so\": c or {},", condition(rng, 1, &[])) } else { String::new() };
    format!(
        "enum E(flag: bool, next: E) {{ x(true, y), y(false, z), z(true, z) }}\n\
         facts F {{ a: bool, b: bool, c: bool, e: E, {more_facts} {assumption} }}\n"
    )
}

/// Every value of the free facts of the first set that meets its assumptions, if numbers are only compared with 3.
pub fn all_facts(spec: &Spec) -> Vec<Facts> {
    all_facts_with(spec, &[0, 3])
}

pub fn all_facts_with(spec: &Spec, numbers: &[i64]) -> Vec<Facts> {
    let mut all = vec![Facts::new()];
    for fact in spec.free_facts(spec.fact_sets[0].facts.iter().copied().map(Root::Fact)) {
        let values = match spec.fact_type(fact) {
            Type::Int => numbers.iter().copied().map(Value::Int).collect(),
            ty => spec.domain(ty),
        };
        let with = |facts: &Facts, value: &Value| facts.clone().into_iter().chain([(fact, value.clone())]).collect();
        all = all.iter().flat_map(|facts| values.iter().map(|value| with(facts, value))).collect();
    }
    all.retain(|facts| spec.fact_sets[0].assumptions.iter().all(|claim| holds(spec, &claim.condition, facts)));
    all
}

pub fn holds(spec: &Spec, condition: &Condition, facts: &Facts) -> bool {
    eval::holds(spec, condition, facts).expect("all facts are given")
}

/// Whether `facts` have the named values.
pub fn agree(spec: &Spec, facts: &Facts, named: &[(String, String)]) -> bool {
    let has = |(name, value): &(String, String)| {
        facts.iter().any(|(&fact, own)| spec[fact].name.text == *name && spec.value_text(own) == *value)
    };
    named.iter().all(has)
}
