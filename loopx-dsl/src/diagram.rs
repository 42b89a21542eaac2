//! The diagrams that a spec asks for, and the values of its decisions that some facts give together.

use crate::logic::{Frame, Logic};
use crate::model::*;

#[derive(Clone, Debug)]
pub struct Diagram {
    pub name: Name,
    /// In the order of their first mention.
    pub parts: Vec<Part>,
    pub links: Vec<Link>,
    /// If set, the parts are a chain of decisions over these facts, and what is drawn is their values.
    pub facts: Option<FactSetId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Decision(DecisionId),
    /// A position in [`Spec::machines`].
    Machine(usize),
}

/// `from` and `to` are positions among the parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub from: usize,
    /// A position among the [outcomes](Part::outcomes) of `from`. None for all that no other link names.
    pub outcome: Option<usize>,
    pub to: usize,
}

impl Part {
    pub fn name(self, spec: &Spec) -> &Name {
        match self {
            Part::Decision(decision) => &spec[decision].name,
            Part::Machine(machine) => &spec.machines[machine].name,
        }
    }

    /// A decision's values, and then `refused` if it may refuse. A machine's finals.
    pub fn outcomes(self, spec: &Spec) -> Vec<String> {
        match self {
            Part::Decision(decision) => {
                let refusal = spec[decision].may_refuse().then(|| "refused".to_owned());
                spec.value_texts(&spec[decision].result).into_iter().chain(refusal).collect()
            }
            Part::Machine(machine) => {
                let finals = spec.machines[machine].states.iter().filter(|state| state.role == StateRole::Final);
                finals.map(|state| state.name.text.clone()).collect()
            }
        }
    }
}

/// The positions of the [outcomes](Part::outcomes) that two decisions have together for some facts of `set`.
pub fn joint_outcomes(spec: &Spec, set: FactSetId, decisions: [DecisionId; 2]) -> Vec<[usize; 2]> {
    let (logic, mut frame) = (&mut Logic::default(), Frame::new(spec));
    let (assumed, decided) = (frame.assumed(logic, set), frame.decided(logic, decisions.map(Root::Decision)));
    let [first, second] = decisions.map(|decision| {
        let values = frame.term(logic, &Term::of(Root::Decision(decision)));
        [&values[..], &[frame.table(logic, decision).refused]].concat()
    });
    let mut pairs = Vec::new();
    for (at, &one) in first.iter().enumerate() {
        let mut unseen = Vec::new();
        while let Some(found) = logic.example(&[&[assumed, decided, one], &unseen[..]].concat(), &[&second]) {
            unseen.push(!second[found[0]]);
            pairs.push([at, found[0]]);
        }
    }
    pairs.sort_unstable();
    pairs
}
