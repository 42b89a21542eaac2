//! One picture that holds both versions, with a mark on each part that only one of them has.

use std::mem::discriminant;

use similar::{Algorithm, ChangeTag};

use super::change::{Pair, pairs};
use crate::graph::picture::{Edge, Exit, Mark, Node, Picture, RuleRow, Style};

pub fn merged(old: &Picture, mut new: Picture) -> Picture {
    let steps = similar::capture_diff_slices(Algorithm::Myers, &old.rules, &new.rules);
    let rules = steps.iter().flat_map(|step| step.iter_changes(&old.rules, &new.rules)).map(|change| {
        let mark = match change.tag() {
            ChangeTag::Equal => Mark::Same,
            ChangeTag::Delete => Mark::Removed,
            ChangeTag::Insert => Mark::Added,
        };
        RuleRow { mark, ..change.value() }
    });
    new.rules = rules.collect();
    let nodes = nodes(old, &new);
    let [before, after] = [old, &new].map(|picture| {
        let place = |at: usize| nodes.iter().position(|node| node.title == picture.nodes[at].title).unwrap_or(0);
        picture.edges.iter().map(|edge| Edge { from: place(edge.from), to: place(edge.to), ..edge.clone() }).collect()
    });
    Picture { edges: edges(before, after), nodes, ..new }
}

/// The new nodes, and each removed one after the node that it used to follow.
fn nodes(old: &Picture, new: &Picture) -> Vec<Node> {
    let mut nodes: Vec<_> = new.nodes.iter().map(|node| Node { mark: Mark::Added, ..node.clone() }).collect();
    let mut next = 0;
    for was in &old.nodes {
        let Some(at) = nodes.iter().position(|node| node.title == was.title) else {
            let exits = exits(&was.exits, &[]);
            nodes.insert(
                next,
                Node { mark: Mark::Removed, is_start: false, happened: Vec::new(), exits, ..was.clone() },
            );
            next += 1;
            continue;
        };
        let node = &mut nodes[at];
        let is_same = was.lines == node.lines && discriminant(&was.shape) == discriminant(&node.shape);
        node.mark = if is_same || new.style != Style::Machine { Mark::Same } else { Mark::Changed };
        if node.mark == Mark::Changed {
            let gone = was.lines.iter().filter(|line| !node.lines.contains(line));
            node.lines.extend(gone.map(|line| format!("was: {line}")).collect::<Vec<_>>());
        }
        node.exits = exits(&was.exits, &node.exits);
        next = at + 1;
    }
    for node in nodes.iter_mut().filter(|node| node.mark == Mark::Added) {
        node.exits = exits(&[], &node.exits);
    }
    nodes
}

fn exits(old: &[Exit], new: &[Exit]) -> Vec<Exit> {
    let marked = |(_, pair): (_, Pair<&Exit>)| match pair {
        Pair::Removed(exit) => Exit { mark: Mark::Removed, happened: Vec::new(), ..exit.clone() },
        Pair::Added(exit) => Exit { mark: Mark::Added, ..exit.clone() },
        Pair::Both(_, exit) => exit.clone(),
    };
    pairs(old, new, |exit| (&exit.outcome, exit.details())).into_iter().map(marked).collect()
}

fn edges(mut old: Vec<Edge>, mut new: Vec<Edge>) -> Vec<Edge> {
    let unnumbered =
        |edge: &Edge| edge.label.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches(". ").to_owned();
    let mut take = |fits: &dyn Fn(&Edge) -> bool| old.iter().position(fits).map(|at| old.remove(at));
    for edge in &mut new {
        let same = take(&|was| (was.from, was.to, unnumbered(was)) == (edge.from, edge.to, unnumbered(edge)));
        edge.mark = if same.is_some() { Mark::Same } else { Mark::Added };
    }
    for edge in new.iter_mut().filter(|edge| edge.mark == Mark::Added) {
        if let Some(was) = take(&|was| (was.from, was.to) == (edge.from, edge.to)) {
            let [before, after] =
                [unnumbered(&was), edge.label.clone()].map(|it| if it.is_empty() { "always".into() } else { it });
            (edge.mark, edge.label) = (Mark::Changed, format!("{after}\nwas: {before}"));
        }
    }
    new.extend(old.into_iter().map(|edge| Edge { mark: Mark::Removed, label: unnumbered(&edge), ..edge }));
    new
}
