//! Exact answers about conditions, for all values of the facts at once.

mod arithmetic;
mod circuit;
mod frame;
mod numbers;
mod omega;
mod witness;

use std::ops::{Deref, DerefMut};

pub use circuit::{Circuit, FALSE, Lit, TRUE};
use foldhash::HashMap;
pub use frame::Frame;

/// A circuit, and the facts that its inputs stand for.
#[derive(Default)]
pub struct Logic {
    circuit: Circuit,
    variables: Vec<Variable>,
    numbers: HashMap<Lit, omega::Sum>,
}

struct Variable {
    /// None for what no counterexample names: a comparison, or the value of a decision in its gap.
    name: Option<String>,
    /// Where it stands in a counterexample.
    rank: usize,
    values: Vec<String>,
    lits: Vec<Lit>,
    /// Its inputs are those made from here up to the next variable.
    first_input: Lit,
}

impl Deref for Logic {
    type Target = Circuit;

    fn deref(&self) -> &Circuit {
        &self.circuit
    }
}

impl DerefMut for Logic {
    fn deref_mut(&mut self) -> &mut Circuit {
        &mut self.circuit
    }
}

impl Logic {
    /// Something free to take any one of `values`; returns, for each, that it does.
    pub fn variable(&mut self, name: Option<String>, rank: usize, values: Vec<String>) -> Vec<Lit> {
        let (first_input, lits) = (self.next_lit(), self.one_of(values.len()));
        self.variables.push(Variable { name, rank, values, lits: lits.clone(), first_input });
        lits
    }

    /// The position of the variable that an input is part of.
    fn owner(&self, input: Lit) -> usize {
        self.variables.partition_point(|variable| variable.first_input <= input) - 1
    }
}
