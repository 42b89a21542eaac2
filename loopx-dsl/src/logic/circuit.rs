//! Formulas as a circuit of `and` gates, and the one place that speaks to the SAT solver.
//!
//! Equal gates are shared, so a formula that is built twice costs nothing and is equal to itself without a search.
//! The solver is given only the gates that a question depends on (by Tseitin's encoding), so the cost of a question
//! does not grow with the rest of the spec. Each gate also carries its value for 128 fixed pseudo-random inputs:
//! if one of those makes a formula true, it is satisfiable and the solver is not asked.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Not;
use std::rc::Rc;

use batsat::{BasicSolver, SolverInterface, lbool};
use foldhash::{HashMap, HashSet};

use super::arithmetic::Arithmetic;
use super::omega::Sum;

/// A gate or an input, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

pub const TRUE: Lit = Lit(0);
pub const FALSE: Lit = Lit(1);

impl Not for Lit {
    type Output = Lit;

    fn not(self) -> Lit {
        Lit(self.0 ^ 1)
    }
}

impl From<bool> for Lit {
    fn from(value: bool) -> Lit {
        if value { TRUE } else { FALSE }
    }
}

impl Lit {
    fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

struct Node {
    /// Empty for an input.
    parts: Rc<[Lit]>,
    samples: u128,
    in_solver: Option<batsat::Lit>,
    /// A question's number, and the value that its conjuncts force on this node.
    known: (u64, Option<bool>),
}

/// How far down forced values are looked for. What lies deeper is left to the solver.
const MOST_DEPTH: usize = 200;

pub struct Circuit {
    nodes: Vec<Node>,
    gates: HashMap<Rc<[Lit]>, Lit>,
    solver: Option<BasicSolver>,
    loaded: Vec<usize>,
    question: u64,
    pub arithmetic: Arithmetic,
}

impl Default for Circuit {
    fn default() -> Self {
        let constant = Node { parts: Rc::from([]), samples: u128::MAX, in_solver: None, known: (0, None) };
        let (gates, arithmetic) = Default::default();
        Self { nodes: vec![constant], gates, solver: None, loaded: Vec::new(), question: 0, arithmetic }
    }
}

fn random_bits(seed: impl Hash) -> u128 {
    let half = |which: u8| {
        let mut hasher = DefaultHasher::new();
        (&seed, which).hash(&mut hasher);
        u128::from(hasher.finish())
    };
    half(0) << 64 | half(1)
}

impl Circuit {
    pub fn input(&mut self) -> Lit {
        self.push(Rc::from([]), random_bits(self.nodes.len()))
    }

    /// An input that is true just when `sum` is not negative.
    pub(super) fn comparison(&mut self, sum: Sum) -> Lit {
        let samples = self.arithmetic.add(sum, self.next_lit(), |seed| random_bits(("number", seed)));
        self.push(Rc::from([]), samples)
    }

    /// `count` formulas of which exactly one is true, whatever the inputs: the leaves of a tree of new inputs.
    pub fn one_of(&mut self, count: usize) -> Vec<Lit> {
        let mut leaves = std::collections::VecDeque::from([TRUE]);
        while leaves.len() < count {
            let (above, branch) = (leaves.pop_front().unwrap_or(TRUE), self.input());
            leaves.extend([self.and([above, !branch]), self.and([above, branch])]);
        }
        leaves.into()
    }

    pub fn and(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        let mut parts: Vec<_> = parts.into_iter().filter(|&part| part != TRUE).collect();
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            [] => TRUE,
            [only] => only,
            [FALSE, ..] => FALSE,
            _ if parts.windows(2).any(|pair| pair[0] == !pair[1]) => FALSE,
            _ => self.gates.get(&parts[..]).copied().unwrap_or_else(|| {
                let (samples, parts) = (self.samples(&parts), Rc::<[Lit]>::from(parts));
                let gate = self.push(parts.clone(), samples);
                self.gates.insert(parts, gate);
                gate
            }),
        }
    }

    pub fn or(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(parts.into_iter().map(Lit::not))
    }

    /// For each condition, that it is the first to hold; and that none does.
    pub fn first_match(&mut self, conditions: &[Lit]) -> (Vec<Lit>, Lit) {
        let mut none = TRUE;
        let first = |&condition: &Lit| {
            let first = self.and([none, condition]);
            none = self.and([none, !condition]);
            first
        };
        (conditions.iter().map(first).collect(), none)
    }

    /// Whether all of `parts` can be true at once.
    pub fn possible(&mut self, parts: &[Lit]) -> bool {
        self.samples(parts) != 0 || self.conjuncts(parts).is_some_and(|conjuncts| self.solve(&conjuncts))
    }

    /// `parts` with its `and`s taken apart, or None if what that says of the inputs already makes one false.
    ///
    /// That settles most scenarios, and keeps a gate that is asked about once from weighing on every later search.
    fn conjuncts(&mut self, parts: &[Lit]) -> Option<Vec<Lit>> {
        self.question += 1;
        let (mut left, mut found, mut gates) = ([parts, &[TRUE]].concat(), Vec::new(), Vec::new());
        while let Some(lit) = left.pop() {
            let node = &mut self.nodes[lit.node()];
            if lit.is_negated() && !node.parts.is_empty() {
                gates.push(lit);
            } else if node.known.0 != self.question {
                node.known = (self.question, Some(!lit.is_negated()));
                left.extend(&*node.parts);
                found.extend(node.parts.is_empty().then_some(lit));
            } else if node.known.1 == Some(lit.is_negated()) {
                return None;
            }
        }
        gates.iter().all(|&gate| self.value(gate, MOST_DEPTH) != Some(false)).then(|| [found, gates].concat())
    }

    /// By what is known in this question, if that is enough.
    fn value(&mut self, lit: Lit, depth: usize) -> Option<bool> {
        let at = lit.node();
        if self.nodes[at].known.0 != self.question {
            let (parts, mut value) = (self.nodes[at].parts.clone(), Some(true));
            for &part in parts.iter().filter(|_| depth > 0) {
                match self.value(part, depth - 1) {
                    Some(true) => {}
                    None => value = None,
                    Some(false) => {
                        value = Some(false);
                        break;
                    }
                }
            }
            self.nodes[at].known = (self.question, value.filter(|_| depth > 0 && !parts.is_empty()));
        }
        self.nodes[at].known.1.map(|value| value != lit.is_negated())
    }

    /// Makes `parts` true, and tells for each group which of its formulas is then the first true one.
    pub fn example(&mut self, parts: &[Lit], groups: &[&[Lit]]) -> Option<Vec<usize>> {
        let groups: Vec<Vec<_>> =
            groups.iter().map(|group| group.iter().map(|&lit| self.load(lit)).collect()).collect();
        let solver = if self.solve(parts) { self.solver.as_ref()? } else { return None };
        let first_true = |group: &Vec<_>| group.iter().position(|&lit| solver.value_lit(lit) == lbool::TRUE);
        Some(groups.iter().map(|group| first_true(group).unwrap_or(group.len())).collect())
    }

    /// Of `parts`, which cannot all hold with `given`, the positions of some that cannot. If it gives no more than
    /// `most`, none of them can be spared; each one that cannot costs a search, so it gives up on more.
    pub fn conflict(&mut self, given: &[Lit], parts: &[Lit], most: usize) -> Vec<usize> {
        if !self.possible(given) {
            return Vec::new();
        }
        if let Some(alone) = parts.iter().position(|&part| !self.possible(&[given, &[part]].concat())) {
            return vec![alone];
        }
        let (mut needed, mut untried) = (Vec::new(), (0..parts.len()).collect::<Vec<_>>());
        while needed.len() <= most
            && let Some(spared) = untried.pop()
        {
            let rest: Vec<_> =
                needed.iter().chain(&untried).map(|&at| parts[at]).chain(given.iter().copied()).collect();
            if self.solve(&rest) {
                needed.push(spared);
                continue;
            }
            let core: HashSet<_> =
                self.solver.iter().flat_map(|solver| solver.unsat_core()).map(|lit| lit.var()).collect();
            untried.retain(|&at| core.contains(&self.load(parts[at]).var()));
        }
        untried.extend(needed.into_iter().rev());
        untried
    }

    /// The inputs that `lit` is made of.
    pub fn inputs(&self, lit: Lit) -> Vec<Lit> {
        let cone =
            crate::graph::inner_first([lit.node()], |at| self.nodes[at].parts.iter().map(|part| part.node()).collect());
        cone.into_iter().filter(|&at| at > 0 && self.nodes[at].parts.is_empty()).map(|at| Lit(at as u32 * 2)).collect()
    }

    /// Forgets what the solver was given. Call it between unrelated questions, so that one does not slow the next.
    pub fn change_topic(&mut self) {
        self.solver = None;
        self.loaded.drain(..).for_each(|at| self.nodes[at].in_solver = None);
    }

    /// What the next new input or gate will be. Later ones are greater.
    pub fn next_lit(&self) -> Lit {
        Lit(self.nodes.len() as u32 * 2)
    }

    fn push(&mut self, parts: Rc<[Lit]>, samples: u128) -> Lit {
        let lit = self.next_lit();
        self.nodes.push(Node { parts, samples, in_solver: None, known: (0, None) });
        lit
    }

    fn samples(&self, parts: &[Lit]) -> u128 {
        let of = |lit: &Lit| self.nodes[lit.node()].samples ^ if lit.is_negated() { u128::MAX } else { 0 };
        parts.iter().map(of).fold(u128::MAX, |all, one| all & one)
    }

    fn solve(&mut self, parts: &[Lit]) -> bool {
        let assumptions: Vec<_> = parts.iter().map(|&part| self.load(part)).collect();
        loop {
            let solver = self.solver.get_or_insert_default();
            if solver.solve_limited(&assumptions) != lbool::TRUE {
                return false;
            }
            let truth = |input: Lit| Some(solver.value_lit(self.nodes[input.node()].in_solver?) == lbool::TRUE);
            let clashes = self.arithmetic.clashes(truth);
            if clashes.is_empty() {
                return true;
            }
            for clash in clashes {
                let mut clause = clash.into_iter().map(|lit| self.load(!lit)).collect();
                self.solver.get_or_insert_default().add_clause_reuse(&mut clause);
            }
        }
    }

    fn load(&mut self, lit: Lit) -> batsat::Lit {
        let solver = self.solver.get_or_insert_default();
        let mut pending = Vec::new();
        let mut variable = |lit: Lit, nodes: &mut [Node], solver: &mut BasicSolver, pending: &mut Vec<_>| {
            let positive = *nodes[lit.node()].in_solver.get_or_insert_with(|| {
                let new = batsat::Lit::new(solver.new_var_default(), true);
                self.loaded.push(lit.node());
                pending.push((lit.node(), new));
                new
            });
            if lit.is_negated() { !positive } else { positive }
        };
        let loaded = variable(lit, &mut self.nodes, solver, &mut pending);
        let (mut pair, mut whole) = (Vec::new(), Vec::new());
        while let Some((at, gate)) = pending.pop() {
            let parts = self.nodes[at].parts.clone();
            if parts.is_empty() && at != TRUE.node() {
                continue;
            }
            whole.clear();
            whole.push(gate);
            for &part in parts.iter() {
                let part = variable(part, &mut self.nodes, solver, &mut pending);
                whole.push(!part);
                pair.clear();
                pair.extend([!gate, part]);
                solver.add_clause_reuse(&mut pair);
            }
            solver.add_clause_reuse(&mut whole);
        }
        loaded
    }
}
