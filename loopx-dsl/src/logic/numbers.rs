//! Whole numbers of 64 bits: comparing their sums, and finding small ones for a counterexample.
//!
//! A number is known by a [`Lit`] that is part of no formula, so that frames share it as they share any other fact.

use std::collections::BTreeSet;

use super::arithmetic::Choice;
use super::omega::{self, Sum, Values};
use super::{FALSE, Lit, Logic, TRUE, Variable};

impl Logic {
    /// A number that is free to take any value, which counterexamples call `name`.
    pub fn unknown(&mut self, name: String, rank: usize) -> Lit {
        let sum = self.arithmetic.unknown(name, rank);
        self.number(sum)
    }

    pub fn constant(&mut self, value: i64) -> Lit {
        self.number(Sum::constant(value.into()))
    }

    fn number(&mut self, sum: Sum) -> Lit {
        let number = self.input();
        self.numbers.insert(number, sum);
        number
    }

    /// That two formulas have the same truth, or two numbers the same value.
    pub fn same(&mut self, one: Lit, other: Lit) -> Lit {
        if self.numbers.contains_key(&one) {
            let bounds = [1, -1].map(|sign| self.not_negative([(sign, one), (-sign, other)], 0));
            return self.and(bounds);
        }
        let cases = [self.and([one, other]), self.and([!one, !other])];
        self.or(cases)
    }

    /// That numbers, each times its sign, and a constant add up to 0 or more.
    pub fn not_negative(&mut self, addends: impl IntoIterator<Item = (i128, Lit)>, constant: i128) -> Lit {
        const FITS: &str = "a file has too few addends to pass 128 bits";
        let add = |sum: Sum, (sign, number)| sum.plus(sign, &self.numbers[&number]).expect(FITS);
        let sum = addends.into_iter().fold(Sum::constant(constant), add).reduced();
        let [least, most] = [-1, 1].map(|sign| {
            let extreme = |at| if sum.factors[&at].signum() == sign { i64::MAX } else { i64::MIN };
            sum.at(|at| Some(extreme(at).into())).expect(FITS)
        });
        match sum.factors.values().next() {
            _ if least >= 0 => TRUE,
            _ if most < 0 => FALSE,
            Some(..0) => !self.comparison(sum.opposite()),
            _ => self.comparison(sum),
        }
    }

    fn comparison(&mut self, sum: Sum) -> Lit {
        if let Some(&known) = self.arithmetic.comparisons.get(&sum) {
            return known;
        }
        let rank = sum.factors.keys().map(|&at| self.arithmetic.unknowns[at].rank).max().unwrap_or(0);
        let input = self.circuit.comparison(sum);
        let (values, lits) = (vec![String::new(); 2], vec![!input, input]);
        self.variables.push(Variable { name: None, rank, values, lits, first_input: input });
        input
    }

    /// Small values, with their ranks and names, for the numbers that the comparisons among `chosen` read. They make
    /// those true, and leave `case` possible. A value is None if the search passed its limit.
    pub fn numbers_for(&mut self, chosen: &[Lit], case: Lit) -> Vec<(usize, String, Option<i64>)> {
        let inputs: BTreeSet<_> = chosen.iter().chain([&case]).flat_map(|&lit| self.inputs(lit)).collect();
        let mut comparisons: Vec<_> = self.arithmetic.comparisons.clone().into_iter().collect();
        comparisons.retain(|(_, input)| inputs.contains(input));
        let is_chosen = |input: Lit| chosen.contains(&input) || chosen.contains(&!input);
        let shown = omega::unknowns(comparisons.iter().filter(|it| is_chosen(it.1)).map(|it| &it.0));
        let case = self.and(chosen.iter().copied().chain([case]));
        let values = if shown.is_empty() { None } else { self.small_values(&comparisons, is_chosen, case) };
        let named = shown.into_iter().map(|at| {
            let value = values.as_ref().and_then(|values| values.get(&at).copied().unwrap_or(0).try_into().ok());
            (self.arithmetic.unknowns[at].rank, self.arithmetic.unknowns[at].name.clone(), value)
        });
        named.collect()
    }

    /// A model settles all comparisons, some for no reason. Those count only once the values found without them fail.
    fn small_values(&mut self, all: &[(Sum, Lit)], is_chosen: impl Fn(Lit) -> bool, case: Lit) -> Option<Values> {
        let groups: Vec<_> = all.iter().map(|(_, input)| std::slice::from_ref(input)).collect();
        let model = self.example(&[case], &groups)?.into_iter().zip(all);
        let model: Vec<_> = model.map(|(at, (sum, input))| Choice { sum, input: *input, holds: at == 0 }).collect();
        let mut system: Vec<_> = model.iter().filter(|it| is_chosen(it.input)).map(Choice::inequality).collect();
        loop {
            let values = seldom_negative(system.clone())?;
            let holds = |sum: &Sum| sum.at(|at| values.get(&at).copied()).is_ok_and(|value| value >= 0);
            let found: Vec<_> = model.iter().map(|it| Choice { holds: holds(it.sum), ..*it }.lit()).collect();
            if self.possible(&[&found[..], &[case]].concat()) {
                return Some(values);
            }
            let wrong =
                self.conflict(&[case], &found, found.len()).into_iter().find(|&at| found[at] != model[at].lit());
            system.push(model[wrong?].inequality());
        }
    }
}

/// Most numbers count something, so a negative one is shown only where it is needed.
fn seldom_negative(mut system: Vec<Sum>) -> Option<Values> {
    let mut values = omega::solve(&system).ok()??;
    let mut untried = omega::unknowns(&system);
    while let Some(&negative) = untried.iter().find(|at| values.get(at).is_some_and(|&value| value < 0)) {
        untried.remove(&negative);
        system.push(Sum::unknown(negative));
        match omega::solve(&system) {
            Ok(Some(better)) => values = better,
            _ => drop(system.pop()),
        }
    }
    Some(values)
}
