//! The picture of a diagram that leads through decisions and machines.

use std::collections::BTreeMap;

use loopx_dsl::diagram::{Diagram, Link, Part, joint_outcomes};
use loopx_dsl::model::*;

use super::picture::{Edge, Node, Picture, Shape, Style};
use crate::help::summary;
use crate::text::counted;

const MOST_LISTED: usize = 9;

pub fn picture(spec: &Spec, diagram: &Diagram) -> Picture {
    let possible: Vec<_> = (0..diagram.parts.len()).map(|at| possible_outcomes(spec, diagram, at)).collect();
    let mut nodes: Vec<_> = diagram.parts.iter().zip(&possible).map(|(&part, it)| node(spec, part, it)).collect();
    nodes[0].is_start = true;
    let mut edges = Vec::new();
    for (from, &part) in diagram.parts.iter().enumerate() {
        let links: Vec<_> = diagram.links.iter().filter(|link| link.from == from).collect();
        let (outcomes, mut labels) = (part.outcomes(spec), BTreeMap::<_, Vec<&str>>::new());
        let branches = links.iter().any(|link| link.outcome.is_some());
        for link in &links {
            labels.entry(link.to).or_default().push(match link.outcome {
                Some(at) => &outcomes[at],
                None if branches => "otherwise",
                None if reads(spec, diagram.parts[link.to], part) => "",
                None => "then",
            });
        }
        // An outcome that no arrow names, such as a new one, is still shown.
        if branches && links.iter().all(|link| link.outcome.is_some()) {
            for &end in possible[from].iter().filter(|&&at| links.iter().all(|it| it.outcome != Some(at))) {
                labels.insert(nodes.len(), Vec::new());
                nodes.push(Node {
                    title: format!("{}.{}", part.name(spec).text, outcomes[end]),
                    shape: Shape::Any,
                    ..Node::default()
                });
            }
        }
        edges.extend(labels.into_iter().map(|(to, words)| Edge {
            from,
            to,
            label: words.join(", "),
            ..Edge::default()
        }));
    }
    let caption = "a bare arrow leads to a decision that reads the one before".into();
    Picture { name: diagram.name.text.clone(), caption, style: Style::Flow, nodes, edges, ..Picture::default() }
}

/// Those that some facts give. If the only way there is an outcome over the same facts, those that go with it.
fn possible_outcomes(spec: &Spec, diagram: &Diagram, at: usize) -> Vec<usize> {
    let Part::Decision(id) = diagram.parts[at] else { return (0..diagram.parts[at].outcomes(spec).len()).collect() };
    let ways: Vec<_> = diagram.links.iter().filter(|link| link.to == at).collect();
    let (before, outcome) = match ways[..] {
        [&Link { from, outcome: Some(outcome), to }] if from < to => match diagram.parts[from] {
            Part::Decision(before) if spec[before].facts == spec[id].facts => (before, Some(outcome)),
            _ => (id, None),
        },
        _ => (id, None),
    };
    let pairs = joint_outcomes(spec, spec[id].facts, [before, id]).into_iter();
    pairs.filter(|pair| outcome.is_none_or(|outcome| pair[0] == outcome)).map(|pair| pair[1]).collect()
}

fn reads(spec: &Spec, reader: Part, read: Part) -> bool {
    let (Part::Decision(reader), Part::Decision(read)) = (reader, read) else { return false };
    spec.needs(spec.reads(Root::Decision(reader))).contains(&Root::Decision(read))
}

fn node(spec: &Spec, part: Part, possible: &[usize]) -> Node {
    let (name, all) = (part.name(spec), part.outcomes(spec));
    let outcomes: Vec<_> = possible.iter().map(|&at| all[at].as_str()).collect();
    let gives = if outcomes.len() > MOST_LISTED { counted(outcomes.len(), "value") } else { outcomes.join(", ") };
    let (shape, body) = match part {
        Part::Decision(_) => (Shape::Main, Vec::new()),
        Part::Machine(at) => {
            let phases = spec.machines[at].states.iter().filter(|state| state.role == StateRole::Phase);
            (Shape::Final, phases.zip(1..).map(|(phase, number)| format!("{number}. {}", phase.name.text)).collect())
        }
    };
    let about = Some(summary(&name.doc)).filter(|about| !about.is_empty());
    let lines = about.into_iter().chain(body).chain([format!("→ {gives}")]).collect();
    Node { title: name.text.clone(), shape, lines, ..Node::default() }
}
