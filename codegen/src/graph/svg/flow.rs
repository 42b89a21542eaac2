//! Nodes and labelled edges, laid out in layers.

use graphlay::{Direction, LayoutOptions, MergeEdges, NodeId, PortCentring, PortSides, Size};

use super::canvas::{CHAR, Canvas, LINE, PAD, height_of, text_width, widest};
use super::{ink, theme};
use crate::graph::picture::{Edge, Mark, Node, Picture, Shape, Style};
use crate::text::wrap;

const NODE_COLUMNS: usize = 28;
const FLOW_COLUMNS: usize = 56;
const LABEL_COLUMNS: usize = 46;
const START_RADIUS: i32 = 6;

fn card(node: &Node, columns: usize, min_width: i32) -> Canvas {
    let lines: Vec<_> = node.lines.iter().flat_map(|line| wrap(line, columns)).collect();
    let width = widest(&lines).max(text_width(&node.title)) + 2 * PAD;
    let (size, radius) =
        ((width.max(min_width), LINE + height_of(&lines) + 16), if node.shape == Shape::Step { 2 } else { 8 });
    let mut canvas = Canvas::default();
    canvas.rect(theme::class(node.shape, node.mark), (0, 0), size, radius);
    canvas.text(&format!("bold {}", ink(node.mark)), (PAD, 8), &node.title);
    canvas.text_lines("muted", (PAD, 8 + LINE), &lines);
    canvas
}

/// The text, and then the edge's line as far as `min_width`.
fn label(edge: &Edge, min_width: i32) -> Canvas {
    let mut canvas = Canvas::default();
    canvas.code_lines(&format!("{} {}", edge.mark.word(), ink(edge.mark)), (6, 8), &wrap(&edge.label, LABEL_COLUMNS));
    canvas.height += 8;
    let (end, middle) = (canvas.width + 4, canvas.height / 2);
    canvas.line(edge.mark.word(), &[(end, middle), (end.max(min_width), middle)]);
    canvas
}

/// A label is laid out as a node in the middle of its edge, so that nothing can cross it.
pub fn draw(picture: &Picture) -> Canvas {
    let (nodes, edges, style) = (&picture.nodes, &picture.edges, picture.style);
    let columns = if style == Style::Flow { FLOW_COLUMNS } else { NODE_COLUMNS };
    // What fans out from a stand-in lines up if it has one width.
    let is_fan = |edge: &&Edge| nodes[edge.from].shape == Shape::Any;
    let label_width = edges.iter().filter(is_fan).map(|edge| label(edge, 0).width).max().unwrap_or(0);
    let card_width = edges.iter().filter(is_fan).map(|edge| card(&nodes[edge.to], columns, 0).width).max().unwrap_or(0);
    let card_width = if style == Style::Flow { FLOW_COLUMNS as i32 * CHAR + 2 * PAD } else { card_width };
    let mut boxes: Vec<_> = nodes.iter().map(|node| card(node, columns, card_width)).collect();
    let mut links = Vec::new();
    for edge in edges {
        let goes_back = edge.to < edge.from && !is_fan(&edge);
        if edge.label.is_empty() {
            links.push((link(edge.from, edge.to, goes_back), edge.mark));
        } else {
            let halves = [link(edge.from, boxes.len(), goes_back), link(boxes.len(), edge.to, goes_back)];
            links.extend(halves.map(|half| (half, edge.mark)));
            boxes.push(label(edge, if is_fan(&edge) { label_width } else { 0 }));
        }
    }
    if let Some(first) = nodes.iter().position(|node| node.is_start) {
        links.push((link(boxes.len(), first, false), Mark::Same));
        boxes.push_mut(Canvas::default()).circle("solid", (START_RADIUS, START_RADIUS), START_RADIUS);
    }
    let (edges, marks): (Vec<_>, Vec<_>) = links.into_iter().unzip();
    let node =
        |it: &Canvas| graphlay::Node { size: Size::new(it.width.into(), it.height.into()), ..Default::default() };
    let graph = graphlay::Graph { nodes: boxes.iter().map(node).collect(), edges };
    let mut canvas = Canvas::default();
    let Ok(layout) = graphlay::layout(&graph, &options(style)) else {
        canvas.text("muted", (0, 0), "too large to lay out; the DOT format has no limit");
        return canvas;
    };

    let origin = layout.bounds.min;
    let point = |at: graphlay::Point| ((at.x - origin.x).round() as i32, (at.y - origin.y).round() as i32);
    for ((route, link), mark) in layout.edges.iter().zip(&graph.edges).zip(marks) {
        let points: Vec<_> = route.points.iter().copied().map(point).collect();
        if link.target.index() < nodes.len() {
            canvas.arrow(mark.word(), &points)
        } else {
            canvas.line(mark.word(), &points)
        }
    }
    for (placed, drawn) in layout.nodes.iter().zip(&boxes) {
        let (x, y) = point(placed.center);
        canvas.place(drawn, (x - drawn.width / 2, y - drawn.height / 2));
    }
    canvas
}

fn link(from: usize, to: usize, goes_back: bool) -> graphlay::Edge {
    graphlay::Edge { reverse_for_ranking: goes_back, ..graphlay::Edge::new(NodeId(from as u32), NodeId(to as u32)) }
}

fn options(style: Style) -> LayoutOptions {
    let mut options = LayoutOptions::layered_default();
    (options.spacing.node_gap, options.spacing.layer_gap) = (22.0, 44.0);
    options.limits.max_dummies = Some(20_000);
    if style == Style::Flow {
        (options.direction, options.spacing.layer_gap) = (Direction::TopBottom, 36.0);
    } else {
        options.routing.port_sides = PortSides::FacingOnly;
        options.routing.merge_edges = MergeEdges::Both;
        options.routing.centre_ports = PortCentring::All;
        options.spacing.stub = 20.0;
    }
    options
}
