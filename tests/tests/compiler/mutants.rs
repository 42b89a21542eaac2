//! Would a slip in the project's spec be noticed? Each mutant makes one small change to the resolved model.
//!
//! A mutant counts if its meaning differs from the original's, and is caught if a check, proof or scenario then gives
//! an error. `cargo test -p loopx-tests --test compiler mutants -- --nocapture` lists the survivors.

use loopx_dsl::compare::{Subject, differences};
use loopx_dsl::model::*;

const LEAST_PERCENT_CAUGHT: usize = 95;

struct Mutant {
    place: Span,
    what: String,
    /// Where a change of meaning would show.
    site: Site,
    change: Box<dyn Fn(&mut Spec) + Sync>,
}

#[derive(Clone, Copy)]
enum Site {
    Rules(usize),
    Arrows(usize, usize),
    Guard(usize, usize),
    Definition(usize),
    Column,
}

impl Site {
    fn subject(self, spec: &Spec) -> Option<Subject<'_>> {
        Some(match self {
            Site::Rules(decision) => Subject::Decision(spec, DecisionId(decision)),
            Site::Arrows(machine, state) => Subject::Arrows(spec, &spec.machines[machine], StateId(state)),
            Site::Guard(machine, state) => {
                let machine = &spec.machines[machine];
                Subject::Condition(spec, machine.facts, &machine.states[state].run.as_ref()?.guard)
            }
            Site::Definition(fact) => {
                let Fact { set, kind: FactKind::Defined(condition), .. } = &spec.facts[fact] else { return None };
                Subject::Condition(spec, *set, condition)
            }
            Site::Column => return None,
        })
    }
}

/// The condition negated as a whole, and with each of its conjuncts negated.
fn negations(spec: &Spec, condition: &Condition) -> Vec<(String, Condition)> {
    let not = |condition: &Condition| Condition::Not(Box::new(condition.clone()));
    let parts: Vec<_> = condition.conjuncts().into_iter().cloned().collect();
    let mut all = vec![("negate the condition".to_owned(), not(condition))];
    for at in (0..parts.len()).filter(|_| parts.len() > 1) {
        let mut changed = parts.clone();
        changed[at] = not(&parts[at]);
        all.push((format!("negate `{}`", spec.condition_text(&parts[at])), Condition::And(changed)));
    }
    all
}

fn mutants(spec: &Spec) -> Vec<Mutant> {
    let mut all = Vec::new();
    let mut add = |place, what, site, change| all.push(Mutant { place, what, site, change });
    for (d, decision) in spec.decisions.iter().enumerate() {
        for (r, rule) in decision.rules.iter().enumerate() {
            let (place, name, site) = (rule.name.span, &rule.name.text, Site::Rules(d));
            add(
                place,
                format!("{name}: drop the rule"),
                site,
                Box::new(move |it| drop(it.decisions[d].rules.remove(r))),
            );
            for (what, new) in negations(spec, &rule.condition) {
                add(
                    place,
                    format!("{name}: {what}"),
                    site,
                    Box::new(move |it| it.decisions[d].rules[r].condition = new.clone()),
                );
            }
        }
    }
    for (f, fact) in spec.facts.iter().enumerate() {
        let FactKind::Defined(condition) = &fact.kind else { continue };
        for (what, new) in negations(spec, condition) {
            let change = move |it: &mut Spec| it.facts[f].kind = FactKind::Defined(new.clone());
            add(fact.name.span, format!("{}: {what}", fact.name.text), Site::Definition(f), Box::new(change));
        }
    }
    for (m, machine) in spec.machines.iter().enumerate() {
        for (s, state) in machine.states.iter().enumerate() {
            for (a, arrow) in state.arrows.iter().enumerate() {
                let change = move |it: &mut Spec| drop(it.machines[m].states[s].arrows.remove(a));
                add(arrow.span, "drop the arrow".to_owned(), Site::Arrows(m, s), Box::new(change));
                for (what, new) in negations(spec, &arrow.guard) {
                    let change = move |it: &mut Spec| it.machines[m].states[s].arrows[a].guard = new.clone();
                    add(arrow.span, what, Site::Arrows(m, s), Box::new(change));
                }
            }
            for (what, new) in state.run.iter().flat_map(|run| negations(spec, &run.guard)) {
                let change = move |it: &mut Spec| it.machines[m].states[s].run.as_mut().unwrap().guard = new.clone();
                add(state.name.span, format!("its effect: {what}"), Site::Guard(m, s), Box::new(change));
            }
        }
    }
    for (e, table) in spec.enums.iter().enumerate() {
        for (v, variant) in table.variants.iter().enumerate() {
            for (c, column) in table.columns.iter().enumerate() {
                let domain = spec.domain(&column.ty);
                let mut from_its_own =
                    domain.iter().cycle().take(2 * domain.len()).skip_while(|it| **it != variant.values[c]);
                let Some(next) = from_its_own.find(|it| **it != variant.values[c]).cloned() else { continue };
                let what = format!("{}: {} becomes {}", variant.name.text, column.name.text, spec.value_text(&next));
                add(
                    variant.name.span,
                    what,
                    Site::Column,
                    Box::new(move |it| it.enums[e].variants[v].values[c] = next.clone()),
                );
            }
        }
    }
    all
}

/// None if the mutant means the same as the original.
fn is_caught(spec: &Spec, mutant: &Mutant) -> Option<bool> {
    let mut changed = spec.clone();
    (mutant.change)(&mut changed);
    let subjects = mutant.site.subject(spec).zip(mutant.site.subject(&changed));
    let differs = subjects.is_none_or(|(old, new)| !differences(old, new, 1).is_empty());
    differs.then(|| loopx_dsl::first_error(&changed).is_some())
}

#[test]
fn nearly_every_change_of_meaning_is_caught() {
    let compiled = loopx_dsl::resolve(loopxc::sources::read(&loopx_tests::repository().join("spec")).unwrap());
    let spec = &compiled.spec.expect("the spec resolves");
    assert_eq!(loopx_dsl::first_error(spec), None, "an error in the original would catch every mutant");
    let all = mutants(spec);
    let share = all.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from));
    let verdicts: Vec<_> = std::thread::scope(|scope| {
        let judge = |some: &[Mutant]| some.iter().map(|mutant| is_caught(spec, mutant)).collect::<Vec<_>>();
        let workers: Vec<_> = all.chunks(share).map(|some| scope.spawn(move || judge(some))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    for (mutant, _) in all.iter().zip(&verdicts).filter(|(_, verdict)| **verdict == Some(false)) {
        let (file, line) = spec.place(mutant.place);
        println!("survived: {file}:{line}: {}", mutant.what);
    }
    let (counted, caught) = (verdicts.iter().flatten().count(), verdicts.iter().flatten().filter(|it| **it).count());
    println!("{} mutants; {counted} change the meaning; {caught} of those are caught", all.len());
    assert!(counted > 0 && caught * 100 >= counted * LEAST_PERCENT_CAUGHT, "add proofs or scenarios for the survivors");
}
