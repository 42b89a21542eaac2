//! The fewest facts that force a formula, whatever the others are.
//!
//! First one model is cut down until no fact can be spared. A different model may need fewer, so the search goes on
//! by implicit hitting sets (Dillig et al., "Minimum Satisfying Assignments for SMT", solve the same problem):
//! propose a smaller choice of facts; if some model agrees with it and yet makes the formula false, every later
//! proposal must disagree with that model. The problem is harder than SAT, so this second part has a budget.
//! A comparison counts as one fact, and is shown as small numbers that settle it.

use super::{FALSE, Frame, Lit, Logic, TRUE, Variable};
use crate::model::*;

const LARGEST_CUT_DOWN: usize = 100;
const MOST_PROPOSALS: usize = 200;
const LARGEST_IMPROVED: usize = 6;
const MOST_DECISIONS_SHOWN: usize = 8;

pub struct Witness {
    /// Names and values, in the order of their declaration.
    pub facts: Vec<(String, String)>,
    /// That the facts have these values, or compare as these numbers do, and all that was given.
    pub holds: Lit,
    chosen: Vec<Lit>,
}

/// A variable and the position of its value.
type Choice = (usize, usize);

impl Logic {
    /// Facts that make `goal` true in every case that is `given`. None if the two cannot hold together.
    pub fn witness(&mut self, given: Lit, goal: Lit) -> Option<Witness> {
        if !self.possible(&[given, goal]) {
            return None;
        }
        let mut variables: Vec<_> = self.inputs(goal).into_iter().map(|input| self.owner(input)).collect();
        variables.sort_by_key(|&at| (self.variables[at].rank, at));
        variables.dedup();
        let model = self.model(&[given, goal], &variables)?;
        let mut choices = self.cut_down(given, goal, model);
        if (2..=LARGEST_IMPROVED).contains(&choices.len()) {
            choices = self.fewer(given, goal, &variables, choices);
        }
        let chosen = self.lits(&choices);
        let numbers = self.numbers_for(&chosen, given).into_iter();
        let numbers = numbers.map(|(rank, name, value)| (rank, name, value.map_or("?".into(), |it| it.to_string())));
        let others = choices.into_iter().filter_map(|(at, value)| {
            let Variable { rank, name, values, .. } = &self.variables[at];
            Some((*rank, name.clone()?, values[value].clone()))
        });
        let mut facts: Vec<_> = others.chain(numbers).collect();
        facts.sort_by_key(|&(rank, ..)| rank);
        let facts = facts.into_iter().map(|(_, name, value)| (name, value)).collect();
        Some(Witness { facts, holds: self.and(chosen.iter().copied().chain([given])), chosen })
    }

    /// The one of `options` that `witness` makes true, if it settles that.
    pub fn forced(&mut self, witness: &Witness, options: &[Lit]) -> Option<usize> {
        let at = self.example(&[witness.holds], &[options])?[0];
        (!self.possible(&[witness.holds, !*options.get(at)?])).then_some(at)
    }

    fn lits(&self, choices: &[Choice]) -> Vec<Lit> {
        choices.iter().map(|&(at, value)| self.variables[at].lits[value]).collect()
    }

    fn model(&mut self, parts: &[Lit], variables: &[usize]) -> Option<Vec<Choice>> {
        let groups: Vec<_> = variables.iter().map(|&at| &self.variables[at].lits[..]).collect();
        Some(variables.iter().copied().zip(self.circuit.example(parts, &groups)?).collect())
    }

    fn cut_down(&mut self, given: Lit, goal: Lit, choices: Vec<Choice>) -> Vec<Choice> {
        let lits = self.lits(&choices);
        self.conflict(&[given, !goal], &lits, LARGEST_CUT_DOWN).into_iter().map(|at| choices[at]).collect()
    }

    fn fewer(&mut self, given: Lit, goal: Lit, variables: &[usize], mut best: Vec<Choice>) -> Vec<Choice> {
        let chosen: Vec<_> = variables.iter().map(|_| self.input()).collect();
        let mut at_least = [vec![TRUE], vec![FALSE; best.len()]].concat();
        for &one in &chosen {
            for count in (1..at_least.len()).rev() {
                let with_this = self.and([at_least[count - 1], one]);
                at_least[count] = self.or([at_least[count], with_this]);
            }
        }
        let mut demands = vec![given, goal];
        for _ in 0..MOST_PROPOSALS {
            let values = variables.iter().map(|&at| &self.variables[at].lits[..]);
            let groups: Vec<_> = values.chain(chosen.chunks(1)).collect();
            let Some(found) = self.circuit.example(&[&demands[..], &[!at_least[best.len()]]].concat(), &groups) else {
                break;
            };
            let (values, left_out) = found.split_at(variables.len());
            let proposal = (0..variables.len()).filter(|&at| left_out[at] == 0).map(|at| (variables[at], values[at]));
            let proposal: Vec<_> = proposal.collect();
            match self.model(&[self.lits(&proposal), vec![given, !goal]].concat(), variables) {
                None => best = self.cut_down(given, goal, proposal),
                Some(against) => {
                    let against = self.lits(&against).into_iter().zip(&chosen);
                    let differences: Vec<_> = against.map(|(value, &one)| self.and([one, !value])).collect();
                    demands.push(self.or(differences));
                }
            }
        }
        best
    }
}

impl Witness {
    /// "when a = true, gate = total".
    pub fn text(&self) -> String {
        let facts: Vec<_> = self.facts.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        if facts.is_empty() { "whatever the facts".to_owned() } else { format!("when {}", facts.join(", ")) }
    }

    /// The facts, then what they make of each comparison and decision among `roots` or behind them, as far as they settle it.
    pub fn notes(&self, logic: &mut Logic, frame: &mut Frame, roots: Vec<Root>) -> Vec<String> {
        let spec = frame.spec;
        let decision = |root| if let Root::Decision(decision) = root { Some(decision) } else { None };
        let needs = spec.needs(roots);
        let involved: Vec<_> = needs.iter().copied().filter_map(decision).collect();
        let nearest = &involved[involved.len().saturating_sub(MOST_DECISIONS_SHOWN)..];
        let mut notes = vec![self.text()];
        let compared = needs.iter().filter_map(|&root| {
            let Root::Fact(fact) = root else { return None };
            let values = matches!(spec[fact].kind, FactKind::Compared { .. }).then(|| frame.fact(logic, fact))?;
            let holds = values.iter().position(|value| self.chosen.contains(value))? == 1;
            Some(format!("{} = {holds}", spec[fact].name.text))
        });
        let compared = compared.collect::<Vec<_>>().join(", ");
        notes.extend((!compared.is_empty()).then(|| format!("then {compared}")));
        for &id in nearest {
            let (table, values) = (frame.table(logic, id), frame.term(logic, &Term::of(Root::Decision(id))));
            let name = &spec[id].name.text;
            let outcome = match logic.forced(self, &[&values[..], &[table.refused]].concat()) {
                Some(at) if at == values.len() => format!("{name} refuses"),
                Some(at) => format!("{name} = {}", spec.value_text(&spec.domain(&spec[id].result)[at])),
                None => continue,
            };
            notes.push(match logic.forced(self, &table.fired).map(|at| &spec[id].rules[at].name) {
                Some(rule) => {
                    let (file, line) = spec.place(rule.span);
                    format!("then {outcome}, by its rule `{}` ({file}:{line})", rule.text)
                }
                None => format!("then {outcome}"),
            });
        }
        notes
    }
}
