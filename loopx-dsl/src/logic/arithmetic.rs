//! The inputs of a circuit that stand for comparisons, and what arithmetic has to say against a choice of them.
//!
//! The SAT solver takes a comparison for any other input. Each model that it finds is tested here, and one that no
//! numbers give is answered with a clause that rules it out.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::Lit;
use super::omega::{self, Sum, TooHard};

pub struct Unknown {
    pub name: String,
    /// Where it stands in a counterexample: the position of its fact.
    pub rank: usize,
    /// The same for all unknowns that comparisons link.
    group: usize,
    /// Its value in each of the circuit's samples, from its first comparison on.
    samples: Vec<i64>,
}

#[derive(Default)]
pub struct Arithmetic {
    pub unknowns: Vec<Unknown>,
    /// Each is in lowest terms and starts with a positive factor, so that equal comparisons are one input.
    pub comparisons: BTreeMap<Sum, Lit>,
    /// The unknowns of the first question that passed the limit. Such a question is answered with "possible".
    pub too_hard: BTreeSet<usize>,
    accepted: HashSet<Vec<Lit>>,
}

/// A comparison, and whether it holds.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub sum: &'a Sum,
    pub input: Lit,
    pub holds: bool,
}

impl Choice<'_> {
    pub fn lit(&self) -> Lit {
        if self.holds { self.input } else { !self.input }
    }

    pub fn inequality(&self) -> Sum {
        if self.holds { self.sum.clone() } else { self.sum.opposite() }
    }
}

impl Arithmetic {
    pub fn unknown(&mut self, name: String, rank: usize) -> Sum {
        self.unknowns.push(Unknown { name, rank, group: self.unknowns.len(), samples: Vec::new() });
        Sum::unknown(self.unknowns.len() - 1)
    }

    /// Makes `input` stand for `sum`, and gives the samples in which it holds. `random` gives 128 bits for each seed.
    pub fn add(&mut self, sum: Sum, input: Lit, random: impl Fn(usize) -> u128) -> u128 {
        let groups: Vec<_> = sum.factors.keys().map(|&at| self.unknowns[at].group).collect();
        if groups.len() > 1 {
            self.unknowns.iter_mut().filter(|it| groups.contains(&it.group)).for_each(|it| it.group = groups[0]);
        }
        // Samples lie around the place where the comparison turns, so that they fall on both sides of it.
        let mut constant = sum.constant;
        for (&at, factor) in &sum.factors {
            if self.unknowns[at].samples.is_empty() {
                let (turn, bits) = (-std::mem::take(&mut constant) / factor, [0, 1, 2].map(|bit| random(3 * at + bit)));
                let noise =
                    |sample: u32| bits.iter().fold(0, |noise, bits| 2 * noise + (bits >> sample & 1) as i128) - 4;
                let value = |sample| (turn + noise(sample)).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
                self.unknowns[at].samples = (0..128).map(value).collect();
            }
        }
        let holds =
            |&sample: &usize| sum.at(|at| Some(self.unknowns[at].samples[sample].into())).is_ok_and(|value| value >= 0);
        let samples = (0..128).filter(holds).fold(0, |samples, sample| samples | 1 << sample);
        self.comparisons.insert(sum, input);
        samples
    }

    /// Sets of comparisons that are true in a model and cannot hold together. None if some numbers give the model.
    pub fn clashes(&mut self, model: impl Fn(Lit) -> Option<bool>) -> Vec<Vec<Lit>> {
        let chosen =
            self.comparisons.iter().filter_map(|(sum, &input)| Some(Choice { sum, input, holds: model(input)? }));
        let group = |choice: &Choice| choice.sum.factors.keys().next().map(|&at| self.unknowns[at].group);
        let mut chosen: Vec<_> = chosen.collect();
        chosen.sort_by_key(group);
        let mut clashes = Vec::new();
        for linked in chosen.chunk_by(|one, next| group(one) == group(next)).filter(|linked| linked.len() > 1) {
            let lits: Vec<_> = linked.iter().map(Choice::lit).collect();
            if self.accepted.contains(&lits) {
                continue;
            }
            let found = clashes_among(linked).unwrap_or_else(|TooHard| {
                if self.too_hard.is_empty() {
                    self.too_hard = omega::unknowns(linked.iter().map(|choice| choice.sum));
                }
                Vec::new()
            });
            self.accepted.extend(found.is_empty().then_some(lits));
            clashes.extend(found);
        }
        clashes
    }
}

/// `linked` is sorted, so that the thresholds of one sum are neighbours, the hardest to meet first.
fn clashes_among(linked: &[Choice]) -> Result<Vec<Vec<Lit>>, TooHard> {
    let (mut out_of_order, mut strictest) = (Vec::new(), Vec::new());
    for thresholds in linked.chunk_by(|one, next| one.sum.factors == next.sum.factors) {
        let wrong = thresholds.windows(2).filter(|pair| pair[0].holds && !pair[1].holds);
        out_of_order.extend(wrong.map(|pair| vec![pair[0].lit(), pair[1].lit()]));
        strictest.extend(thresholds.iter().rfind(|choice| !choice.holds));
        strictest.extend(thresholds.iter().find(|choice| choice.holds));
    }
    let solve = |choices: &[&Choice]| omega::solve(&choices.iter().map(|it| it.inequality()).collect::<Vec<_>>());
    if !out_of_order.is_empty() || solve(&strictest)?.is_some() {
        return Ok(out_of_order);
    }
    // The fewer comparisons a clause names, the more models it rules out.
    for at in (0..strictest.len()).rev() {
        let spared = strictest.remove(at);
        if !matches!(solve(&strictest), Ok(None)) {
            strictest.insert(at, spared);
        }
    }
    Ok(vec![strictest.into_iter().map(Choice::lit).collect()])
}
