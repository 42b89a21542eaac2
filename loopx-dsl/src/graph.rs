//! Walks over anything that leads to other things: facts, sets, states and gates.

use std::hash::Hash;

use foldhash::HashSet;

/// All that `starts` lead to, each once and after its inner ones. It keeps its own stack, since chains may be long.
pub(crate) fn inner_first<T: Copy + Eq + Hash>(
    starts: impl IntoIterator<Item = T>,
    inner: impl Fn(T) -> Vec<T>,
) -> Vec<T> {
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    let mut pending: Vec<_> = starts.into_iter().map(|start| (start, false)).collect();
    pending.reverse();
    while let Some((item, expanded)) = pending.pop() {
        if expanded {
            found.push(item);
        } else if seen.insert(item) {
            pending.push((item, true));
            pending.extend(inner(item).into_iter().rev().map(|next| (next, false)));
        }
    }
    found
}

/// The strongly connected parts of a graph over `0..count`, each after those that it leads to.
pub(crate) fn components(count: usize, next: impl Fn(usize) -> Vec<usize>) -> Vec<Vec<usize>> {
    let mut graph = petgraph::Graph::<(), ()>::new();
    let nodes: Vec<_> = (0..count).map(|_| graph.add_node(())).collect();
    for from in 0..count {
        graph.extend_with_edges(next(from).into_iter().map(|to| (nodes[from], nodes[to])));
    }
    let sorted = |part: Vec<petgraph::graph::NodeIndex>| {
        let mut members: Vec<_> = part.into_iter().map(|node| node.index()).collect();
        members.sort_unstable();
        members
    };
    petgraph::algo::kosaraju_scc(&graph).into_iter().map(sorted).collect()
}
