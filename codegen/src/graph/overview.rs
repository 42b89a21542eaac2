//! One picture of how facts flow through decisions and into machines.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use loopx_dsl::model::*;
use petgraph::algo::{toposort, tred};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::{EdgeRef, IntoEdgeReferences};

use super::picture::{Edge, Node, Picture, Shape, Style};
use crate::text::counted;
use crate::walk;

const MOST_LISTED: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Facts(FactSetId),
    Decision(DecisionId),
    Machine(usize),
}

pub struct Overview {
    pub picture: Picture,
    /// Where each node is declared.
    pub spans: Vec<Span>,
}

/// The nodes come group by group, the largest group first, and in a group its longest chain first.
pub fn overview(spec: &Spec) -> Overview {
    let graph = reads(spec);
    let mut order = toposort(&graph, None).expect("a resolved spec has no cycle");
    let mut heights = vec![0; order.len()];
    for &node in order.iter().rev() {
        heights[node.index()] = graph.neighbors(node).map(|reader| heights[reader.index()] + 1).max().unwrap_or(0);
    }
    let groups =
        group_of_each(graph.node_count(), graph.edge_references().map(|it| (it.source().index(), it.target().index())));
    let mut sizes = vec![0; groups.len()];
    groups.iter().for_each(|&group| sizes[group] += 1);
    order.sort_by_key(|node| {
        let group = groups[node.index()];
        (Reverse(sizes[group]), group, Reverse(heights[node.index()]), *node)
    });

    let (sorted, _) = tred::dag_to_toposorted_adjacency_list::<_, u32>(&graph, &order);
    let (direct, _) = tred::dag_transitive_reduction_closure(&sorted);
    let edge = |it: petgraph::adj::EdgeReference<(), u32>| Edge {
        from: it.source() as usize,
        to: it.target() as usize,
        ..Edge::default()
    };
    let (nodes, spans) = order.iter().map(|&at| node(spec, graph[at])).unzip();
    let picture = Picture {
        name: "overview".into(),
        caption: "from facts through decisions; each may also read whatever lies above it".into(),
        style: Style::Overview,
        nodes,
        edges: direct.edge_references().map(edge).collect(),
        ..Picture::default()
    };
    Overview { picture, spans }
}

/// For each node, one node that stands for all that are connected to it.
pub fn group_of_each(nodes: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let mut groups = UnionFind::new(nodes);
    for (from, to) in edges {
        groups.union(from, to);
    }
    groups.into_labeling()
}

fn reads(spec: &Spec) -> DiGraph<Part, ()> {
    let mut graph = DiGraph::new();
    let decisions: Vec<_> =
        (0..spec.decisions.len()).map(|at| graph.add_node(Part::Decision(DecisionId(at)))).collect();
    let sets: BTreeMap<_, NodeIndex> =
        walk::fact_sets(spec).map(|set| (set, graph.add_node(Part::Facts(set)))).collect();
    for (&set, &reader) in &sets {
        for inner in &spec[set].includes {
            graph.add_edge(sets[inner], reader, ());
        }
    }
    let connect = |graph: &mut DiGraph<Part, ()>, reader, set, roots: Vec<Root>| {
        graph.update_edge(sets[&set], reader, ());
        for root in roots {
            if let Root::Decision(used) = root {
                graph.update_edge(decisions[used.0], reader, ());
            }
        }
    };
    for (decision, &reader) in (0..).map(DecisionId).zip(&decisions) {
        connect(&mut graph, reader, spec[decision].facts, spec.reads(Root::Decision(decision)));
    }
    for (index, machine) in spec.machines.iter().enumerate() {
        let reader = graph.add_node(Part::Machine(index));
        let guards = machine.states.iter().flat_map(|state| {
            state.arrows.iter().map(|arrow| &arrow.guard).chain(state.run.iter().map(|run| &run.guard))
        });
        connect(&mut graph, reader, machine.facts, guards.flat_map(Condition::roots).collect());
    }
    graph
}

fn node(spec: &Spec, part: Part) -> (Node, Span) {
    let (name, shape, lines) = match part {
        Part::Facts(set) => {
            let inputs = spec[set].facts.iter().filter(|&&fact| matches!(spec[fact].kind, FactKind::Input(_)));
            let mut names: Vec<_> = inputs.map(|&fact| spec[fact].name.text.clone()).collect();
            if names.len() > MOST_LISTED {
                let more = format!("+{}", names.len() + 1 - MOST_LISTED);
                names.splice(MOST_LISTED - 1.., [more]);
            }
            (&spec[set].name, Shape::Step, vec![names.join(", ")])
        }
        Part::Decision(id) => {
            let (rules, result) = (counted(spec[id].rules.len(), "rule"), spec.type_text(&spec[id].result));
            (&spec[id].name, Shape::Main, vec![rules, format!("→ {result}")])
        }
        Part::Machine(index) => {
            let machine = &spec.machines[index];
            (&machine.name, Shape::Final, vec![counted(machine.states.len(), "state")])
        }
    };
    (Node { title: name.text.clone(), shape, lines, ..Node::default() }, name.span)
}
