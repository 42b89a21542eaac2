//! Whether linear inequalities have a solution in whole numbers, by the Omega test (Pugh, 1991).
//!
//! One unknown is removed at a time. From `3 <= x` and `x <= y` follows `3 <= y`, and any such `y` leaves room for an
//! `x`. With factors that is not so: `y <= 2x <= z` needs `y <= z`, but only `y < z` is sure to leave room. The
//! cases in between lie close to a lower bound, here `2x = y`, and are tried one by one as equations.

use std::collections::{BTreeMap, BTreeSet};

use crate::limits::MAX_INEQUALITIES;

/// Unknowns with their factors, none of them 0, and a constant. As an inequality it says that it is not negative.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sum {
    pub factors: BTreeMap<usize, i128>,
    pub constant: i128,
}

/// An unknown that is left out is 0.
pub type Values = BTreeMap<usize, i128>;

/// The search passed [`MAX_INEQUALITIES`], or a number in it passed 128 bits.
#[derive(Debug)]
pub struct TooHard;

type Found = Result<Option<Values>, TooHard>;

fn plus_product(base: i128, one: i128, other: i128) -> Result<i128, TooHard> {
    // The least `i128` has no negation.
    one.checked_mul(other).and_then(|product| base.checked_add(product)).filter(|&sum| sum != i128::MIN).ok_or(TooHard)
}

impl Sum {
    pub fn constant(constant: i128) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn unknown(unknown: usize) -> Self {
        Self { factors: [(unknown, 1)].into(), constant: 0 }
    }

    pub fn plus(mut self, times: i128, other: &Sum) -> Result<Self, TooHard> {
        for (&unknown, &factor) in &other.factors {
            match plus_product(self.factor(unknown), times, factor)? {
                0 => self.factors.remove(&unknown),
                factor => self.factors.insert(unknown, factor),
            };
        }
        self.constant = plus_product(self.constant, times, other.constant)?;
        Ok(self)
    }

    /// The inequality that holds just when this one does not.
    pub fn opposite(&self) -> Self {
        let factors = self.factors.iter().map(|(&unknown, factor)| (unknown, -factor)).collect();
        Self { factors, constant: -1 - self.constant }
    }

    /// The same inequality in its lowest terms: `2x >= 3` is `x >= 2`.
    pub fn reduced(mut self) -> Self {
        let divisor = self.divisor();
        self.factors.values_mut().for_each(|factor| *factor /= divisor);
        self.constant = self.constant.div_euclid(divisor);
        self
    }

    pub fn at(&self, value: impl Fn(usize) -> Option<i128>) -> Result<i128, TooHard> {
        let add = |sum, (&unknown, &factor)| plus_product(sum, factor, value(unknown).unwrap_or(0));
        self.factors.iter().try_fold(self.constant, add)
    }

    fn factor(&self, unknown: usize) -> i128 {
        self.factors.get(&unknown).copied().unwrap_or(0)
    }

    fn divisor(&self) -> i128 {
        let common = |mut one: i128, &(mut other): &i128| {
            while other != 0 {
                (one, other) = (other, one % other);
            }
            one.abs()
        };
        self.factors.values().fold(0, common).max(1)
    }
}

/// Values of 64 bits that meet all of `system`, each as near to 0 as those chosen before it allow.
pub fn solve(system: &[Sum]) -> Found {
    let mut search = Search { inequalities_left: MAX_INEQUALITIES };
    let found = search.solve(system.to_vec())?;
    // Bounds make the search much longer, and seldom matter.
    if found.iter().flat_map(Values::values).all(|&value| i64::try_from(value).is_ok()) {
        return Ok(found);
    }
    let bounds = unknowns(system).into_iter().flat_map(|unknown| {
        let above = |least: i128| Sum { constant: -least, ..Sum::unknown(unknown) };
        [above(i64::MIN.into()), above(i128::from(i64::MAX) + 1).opposite()]
    });
    search.solve(system.iter().cloned().chain(bounds).collect())
}

pub fn unknowns<'a>(system: impl IntoIterator<Item = &'a Sum>) -> BTreeSet<usize> {
    system.into_iter().flat_map(|sum| sum.factors.keys().copied()).collect()
}

struct Search {
    inequalities_left: usize,
}

impl Search {
    fn spend(&mut self, inequalities: usize) -> Result<(), TooHard> {
        self.inequalities_left = self.inequalities_left.checked_sub(inequalities).ok_or(TooHard)?;
        Ok(())
    }

    fn solve(&mut self, system: Vec<Sum>) -> Found {
        self.spend(system.len())?;
        let mut system: Vec<_> = system.into_iter().map(Sum::reduced).collect();
        // Of those that differ only in their constant, the first is the strictest.
        system.sort();
        system.dedup_by(|later, first| later.factors == first.factors);
        if system.first().is_some_and(|first| first.factors.is_empty() && first.constant < 0) {
            return Ok(None);
        }
        let Some((unknown, is_exact)) = easiest(&system) else { return Ok(Some(Values::new())) };
        let side = |sign| system.iter().filter(|sum| sum.factor(unknown).signum() == sign).collect::<Vec<_>>();
        let (lower, upper, others) = (side(1), side(-1), side(0));
        let shadow = |search: &mut Self, leaves_room: bool| {
            search.spend(lower.len() * upper.len())?;
            let mut shadow: Vec<_> = others.iter().copied().cloned().collect();
            for (low, high) in lower.iter().flat_map(|low| upper.iter().map(move |high| (low, high))) {
                let (below, above) = (low.factor(unknown), -high.factor(unknown));
                let room = if leaves_room { plus_product(0, 1 - below, above - 1)? } else { 0 };
                shadow.push(Sum::constant(room).plus(above, low)?.plus(below, high)?);
            }
            search.solve(shadow)
        };
        if let Some(mut values) = shadow(self, true)? {
            let mut nearest = 0;
            for bound in lower.iter().chain(&upper) {
                let (factor, rest) = (bound.factor(unknown), bound.at(|other| values.get(&other).copied())?);
                let slack = rest.div_euclid(factor.abs());
                nearest = if factor > 0 { nearest.max(-slack) } else { nearest.min(slack) };
            }
            values.insert(unknown, nearest);
            return Ok(Some(values));
        }
        if is_exact || shadow(self, false)?.is_none() {
            return Ok(None);
        }
        let largest = upper.iter().map(|high| -high.factor(unknown)).max().unwrap_or(1);
        for low in lower {
            let furthest = plus_product(-largest, low.factor(unknown), largest - 1)?.div_euclid(largest);
            for distance in 0..=furthest {
                let equation = low.clone().plus(-1, &Sum::constant(distance))?;
                if let Some(values) = self.solve_with(system.clone(), equation)? {
                    return Ok(Some(values));
                }
            }
        }
        Ok(None)
    }

    /// Solves `system` where `zero` is 0. As in Euclid's algorithm, one unknown is shifted by the others until a
    /// factor is 1, and that unknown can be replaced.
    fn solve_with(&mut self, system: Vec<Sum>, zero: Sum) -> Found {
        self.spend(system.len())?;
        if zero.constant % zero.divisor() != 0 {
            return Ok(None);
        }
        let zero = zero.reduced();
        let Some((&unknown, &least)) = zero.factors.iter().min_by_key(|(_, factor)| factor.abs()) else {
            return self.solve(system);
        };
        let shift = if least.abs() == 1 {
            Sum::default().plus(-least, &zero)?
        } else {
            let others = zero.factors.iter().filter(|(other, _)| **other != unknown);
            Sum { factors: others.map(|(&other, factor)| (other, -factor / least)).collect(), constant: 0 }
        };
        let shifted = |sum: Sum| {
            let times = sum.factor(unknown);
            sum.plus(times, &shift)
        };
        let system = system.into_iter().map(shifted).collect::<Result<_, _>>()?;
        let Some(mut values) = self.solve_with(system, shifted(zero)?)? else { return Ok(None) };
        let value = shift.plus(1, &Sum::unknown(unknown))?.at(|other| values.get(&other).copied())?;
        values.insert(unknown, value);
        Ok(Some(values))
    }
}

/// The unknown to remove next, and whether that loses nothing, as when all its factors on one side are 1.
fn easiest(system: &[Sum]) -> Option<(usize, bool)> {
    let mut sides = BTreeMap::<usize, [(usize, bool); 2]>::new();
    for (&unknown, factor) in system.iter().flat_map(|sum| &sum.factors) {
        let (bounds, is_scaled) = &mut sides.entry(unknown).or_default()[usize::from(*factor < 0)];
        (*bounds, *is_scaled) = (*bounds + 1, *is_scaled || factor.abs() > 1);
    }
    let costs = sides.into_iter().map(|(unknown, [low, high])| (low.1 && high.1, low.0 * high.0, unknown));
    costs.min().map(|(is_lossy, _, unknown)| (unknown, !is_lossy))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Narrow strips with large factors, which fractions often meet and whole numbers do not.
    #[test]
    fn it_agrees_with_brute_force() {
        let mut solvable = 0;
        for seed in 0..2000 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let mut strips: Vec<_> = (0..3).map(|at| (Sum { constant: 4, ..Sum::unknown(at) }, 8)).collect();
            for _ in 0..rng.usize(1..4) {
                let start = Sum::constant(rng.i128(-20..20));
                let sum = (0..3).try_fold(start, |sum, at| sum.plus(rng.i128(-7..8), &Sum::unknown(at)));
                strips.push((sum.unwrap(), rng.i128(0..6)));
            }
            let sides = |(sum, width): (Sum, i128)| [Sum::constant(width).plus(-1, &sum).unwrap(), sum];
            let system: Vec<_> = strips.into_iter().flat_map(sides).collect();
            let meets = |value: &dyn Fn(usize) -> Option<i128>| system.iter().all(|sum| sum.at(value).unwrap() >= 0);
            let exists = (0..729).any(|case| meets(&|at| Some(case / [1, 9, 81][at] % 9 - 4)));
            let found = solve(&system).unwrap_or_else(|TooHard| panic!("seed {seed} is too hard"));
            assert_eq!(
                found.map(|values| meets(&|at| values.get(&at).copied())),
                exists.then_some(true),
                "seed {seed}"
            );
            solvable += usize::from(exists);
        }
        assert!((500..1500).contains(&solvable), "{solvable}");
    }
}
