//! Nodes in headed columns, with a curve for each edge between neighbouring columns.
//!
//! The first column fans out the most, and its curves could not be told apart. Each of its nodes heads a lane instead,
//! with a dot beside every node that it leads to.

use std::ops::Range;

use super::canvas::{Canvas, LINE, PAD, height_of, text_width, widest};
use super::theme;
use crate::graph::picture::{Edge, Node, Picture};

const COLUMN_GAP: i32 = 170;
const LANE_GAP: i32 = 28;
const ROW_GAP: i32 = 8;
const SWEEPS: usize = 8;

pub fn draw(picture: &Picture) -> Canvas {
    let (nodes, mut columns) = (&picture.nodes, Vec::<Range<usize>>::new());
    for column in nodes.chunk_by(|one, next| one.column == next.column) {
        let start = columns.last().map_or(0, |before| before.end);
        columns.push(start..start + column.len());
    }
    let Some((lanes, columns)) = columns.split_first() else { return Canvas::default() };
    let (lanes, mut canvas) = (&nodes[lanes.clone()], Canvas::default());
    let (dots, curves): (Vec<_>, Vec<_>) = picture.edges.iter().partition(|edge| edge.from < lanes.len());
    let labels: Vec<_> =
        lanes.iter().map(|it| [std::slice::from_ref(&it.title), &it.lines].concat().join(" · ")).collect();
    let (lane_x, lane_y) = (|at: usize| PAD + at as i32 * LANE_GAP, |at: usize| (at as i32 + 1) * (LINE + 4) + 4);
    let (heading_y, mut left) = (lane_y(lanes.len()) + PAD, lane_x(lanes.len()) + PAD);
    let middles = middles(nodes, &curves, columns, heading_y + 3 * LINE / 2);
    let rows = columns.first().map_or(&[][..], |column| &middles[column.clone()]);
    canvas.text("bold", (0, 0), &lanes[0].column);
    rows.iter().for_each(|&y| canvas.line("dotted", &[(lane_x(0), y), (left, y)]));
    for (at, label) in labels.iter().enumerate() {
        let (x, ys) = (lane_x(at), dots.iter().filter(|edge| edge.from == at).map(|edge| middles[edge.to]));
        canvas.text("main", (x - 4, lane_y(at)), label);
        canvas.line("main", &[(x, lane_y(at) + LINE), (x, ys.clone().max().unwrap_or(heading_y))]);
        ys.for_each(|y| canvas.circle("main", (x, y), 6));
    }
    let mut sides = vec![(0, 0); lanes.len()];
    for column in columns.iter().cloned() {
        let (members, heading) = (&nodes[column.clone()], &nodes[column.start].column);
        let texts = members.iter().flat_map(|node| node.lines.iter().chain([&node.title]));
        let width = widest(texts).max(text_width(heading)) + 2 * PAD;
        canvas.text("bold", (left + PAD, heading_y), heading);
        for (node, middle) in members.iter().zip(&middles[column]) {
            let top = middle - height(node) / 2;
            canvas.rect(theme::class(node.shape, node.mark), (left, top), (width, height(node)), 6);
            canvas.text("bold", (left + PAD, top + 4), &node.title);
            canvas.text_lines("muted", (left + PAD, top + 4 + LINE), &node.lines);
            sides.push((left, left + width));
        }
        left += width + COLUMN_GAP;
    }
    for edge in curves {
        let ((x, y), (end_x, end_y)) = ((sides[edge.from].1, middles[edge.from]), (sides[edge.to].0, middles[edge.to]));
        let bend = (x + end_x) / 2;
        canvas.path("edge", &format!("M{x} {y}C{bend} {y} {bend} {end_y} {end_x} {end_y}"), (end_x, end_y));
    }
    canvas
}

fn height(node: &Node) -> i32 {
    LINE + height_of(&node.lines) + 8
}

/// Each column in turn is sorted by where its nodes' neighbours are, which undoes most crossings, and spread over the
/// height of the tallest.
fn middles(nodes: &[Node], edges: &[&Edge], columns: &[Range<usize>], top: i32) -> Vec<i32> {
    let filled = |column: &Range<usize>| nodes[column.clone()].iter().map(|node| height(node) + ROW_GAP).sum::<i32>();
    let tallest = columns.iter().map(filled).max().unwrap_or(0);
    let mut neighbours = vec![Vec::new(); nodes.len()];
    for edge in edges {
        neighbours[edge.from].push(edge.to);
        neighbours[edge.to].push(edge.from);
    }
    let mut middles = vec![0; nodes.len()];
    for column in (0..SWEEPS).flat_map(|_| columns) {
        let pull = |&at: &usize| {
            let sum: i64 = neighbours[at].iter().map(|&other| i64::from(middles[other])).sum();
            sum.checked_div(neighbours[at].len() as i64).unwrap_or(i64::MAX)
        };
        let mut order: Vec<_> = column.clone().collect();
        order.sort_by_key(pull);
        let spare = (tallest - filled(column)) / order.len() as i32;
        let mut top = top + spare / 2;
        for at in order {
            middles[at] = top + height(&nodes[at]) / 2;
            top += height(&nodes[at]) + ROW_GAP + spare;
        }
    }
    middles
}
