//! The picture of a chain of decisions: a column of values for each, joined where some facts give both.

use std::collections::BTreeSet;

use loopx_dsl::diagram::{Diagram, Part, joint_outcomes};
use loopx_dsl::model::*;

use super::picture::{Edge, Node, Picture, Shape, Style};

pub fn picture(spec: &Spec, diagram: &Diagram, facts: FactSetId) -> Picture {
    let decision = |part: &Part| if let Part::Decision(id) = part { Some(*id) } else { None };
    let chain: Vec<_> = diagram.parts.iter().filter_map(decision).collect();
    let joints: Vec<_> = chain.array_windows().map(|&pair| joint_outcomes(spec, facts, pair)).collect();
    let (mut nodes, mut edges, mut before) = (Vec::new(), Vec::new(), Vec::new());
    for (column, &id) in chain.iter().enumerate() {
        let (pairs, side) = (&joints[column.saturating_sub(1)], usize::from(column > 0));
        let given: BTreeSet<_> = pairs.iter().map(|pair| pair[side]).collect();
        let first = nodes.len();
        for &outcome in &given {
            let mut node = node(spec, id, outcome);
            let sources = before.iter().filter(|&&(was, _)| pairs.binary_search(&[was, outcome]).is_ok());
            // Lines from every value of a later column would cross all others, and say less than a word does.
            if column > 1 && before.len() > 2 && sources.clone().count() == before.len() {
                node.lines.push(format!("after any {}", spec[chain[column - 1]].name.text));
            } else {
                edges.extend(sources.map(|&(_, from)| Edge { from, to: nodes.len(), ..Edge::default() }));
            }
            nodes.push(node);
        }
        before = given.into_iter().zip(first..).collect();
    }
    let caption = format!("two neighbouring values are joined if some facts of {} give both", spec[facts].name.text);
    Picture { name: diagram.name.text.clone(), caption, style: Style::Values, nodes, edges, ..Picture::default() }
}

/// A variant is shown with those of its `bool` columns that are true.
fn node(spec: &Spec, id: DecisionId, outcome: usize) -> Node {
    let (column, title) = (spec[id].name.text.clone(), Part::Decision(id).outcomes(spec).swap_remove(outcome));
    let (shape, marks) = match spec.domain(&spec[id].result).get(outcome) {
        Some(&Value::Variant(of, variant)) => {
            let cells = spec[of].columns.iter().zip(&spec.variant(of, variant).values);
            (Shape::Main, cells.filter(|(_, cell)| **cell == Value::Bool(true)).map(|(it, _)| &*it.name.text).collect())
        }
        Some(_) => (Shape::Main, Vec::new()),
        None => (Shape::Failure, Vec::new()),
    };
    let lines = (!marks.is_empty()).then(|| marks.join(", ")).into_iter().collect();
    Node { title, column, shape, lines, ..Node::default() }
}
