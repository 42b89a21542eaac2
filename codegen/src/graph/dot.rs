//! Pictures in Graphviz's DOT.

use super::picture::{Edge, Mark, Node, Picture, Shape, Style};
use super::{Ids, svg};
use crate::text::{wrap, xml};

const COLUMNS: usize = 44;

pub fn render(pictures: &[Picture]) -> String {
    let mut ids = Ids::default();
    let mut text = String::from(
        "digraph spec {\n  graph [fontname=\"monospace\", labelloc=t, nodesep=0.5, ranksep=0.35, newrank=true];\n  \
         node [fontname=\"monospace\", fontsize=11, shape=box, style=\"rounded,filled\", margin=\"0.15,0.08\"];\n  \
         edge [fontname=\"monospace\", fontsize=10];\n",
    );
    // Graphviz has one direction for a whole file.
    if matches!(pictures, [Picture { style: Style::Values, .. }]) {
        text += "  graph [rankdir=LR, nodesep=0.12, ranksep=1.6];\n";
    }
    for (index, picture) in pictures.iter().enumerate() {
        text += &format!("  subgraph cluster_{index} {{\n    peripheries=0;\n");
        text += &format!("    label=<<b>{}</b><br/>{}>;\n", escape(&picture.name), escape(&picture.caption));
        for line in statements(picture, &mut ids) {
            text += &format!("    {line};\n");
        }
        text += "  }\n";
    }
    text + "}\n"
}

fn statements(picture: &Picture, ids: &mut Ids) -> Vec<String> {
    let (nodes, edges) = picture.flattened();
    let names: Vec<_> = nodes.iter().map(|node| format!("\"{}\"", ids.claim(&node.title))).collect();
    let mut lines = Vec::new();
    for (node, name) in nodes.iter().zip(&names) {
        lines.push(format!("{name} [{}]", node_attributes(node, picture)));
        if node.is_start {
            let start = ids.claim("start");
            lines.push(format!("\"{start}\" [shape=point, width=0.12, fillcolor=black]"));
            lines.push(format!("\"{start}\" -> {name}"));
        }
    }
    for edge in &edges {
        let (from, to) = (&names[edge.from], &names[edge.to]);
        lines.push(format!("{from} -> {to} [{}]", edge_attributes(edge)));
        if picture.style == Style::Decision && nodes[edge.to].shape != Shape::Step {
            lines.push(format!("{{ rank=same; {from}; {to} }}"));
        }
    }
    lines
}

fn node_attributes(node: &Node, picture: &Picture) -> String {
    let (fill, line) = svg::light_colours(node.shape, node.mark);
    let body: String = node.lines.iter().map(|line| left_aligned(line)).collect();
    let mut attributes =
        format!("label=<<b>{}</b><br/>{body}>, fillcolor=\"{fill}\", color=\"{line}\"", escape(&node.numbered_title()));
    attributes += match node.shape {
        Shape::Final => ", peripheries=2",
        Shape::Any => ", style=\"rounded,dashed\"",
        _ => "",
    };
    // Graphviz keeps the edges within a group straight.
    if matches!((node.shape, picture.style), (Shape::Phase(_), _) | (Shape::Step, Style::Decision)) {
        attributes += &format!(", group=\"{}\"", picture.name);
    }
    attributes
}

fn edge_attributes(edge: &Edge) -> String {
    let shape = if edge.is_dashed { Shape::Failure } else { Shape::Step };
    let attributes = [
        Some(format!("color=\"{}\"", svg::light_colours(shape, edge.mark).1)),
        (!edge.label.is_empty()).then(|| format!("label=<{}>", left_aligned(&edge.label))),
        (edge.is_dashed || edge.mark == Mark::Removed).then(|| "style=dashed".into()),
    ];
    attributes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn left_aligned(text: &str) -> String {
    wrap(text, COLUMNS).iter().map(|line| format!("{}<br align=\"left\"/>", escape(line))).collect()
}

/// Graphviz reads `\N` and the like as names even in an HTML label, and some versions choke on a bare `]`.
fn escape(text: &str) -> String {
    xml(text).replace('\\', "\\\\").replace(']', "&#93;")
}
