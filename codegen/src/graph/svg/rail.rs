//! A machine with one state to a row, so that no two labels can meet.
//!
//! The phases run down a straight line, and steps branch off to its right. Any other arrow takes a lane on the left.
//! Failures leave to the right, where a grid shows what has happened by then.

use super::canvas::{CHAR, Canvas, LINE, PAD, Point, height_of, text_width, widest};
use super::{ink, theme};
use crate::graph::picture::{Edge, Exit, Happened, Mark, Node, Picture, Shape};
use crate::text::wrap;

const CARD_COLUMNS: usize = 46;
const SIDE_COLUMNS: usize = 24;
/// From a card's left side to the line that leaves it downwards.
const STEM: i32 = 22;
const LANE: i32 = 14;
const EXIT_GAP: i32 = 30;
const GRID: i32 = 26;

#[derive(Clone, Copy, PartialEq)]
enum Route {
    /// Down the main line, past any steps.
    Main,
    /// To the next row, when either end is a step.
    Branch,
    Lane(i32),
}

struct Arrow<'a> {
    edge: &'a Edge,
    from: usize,
    to: usize,
    route: Route,
    label: Vec<String>,
}

struct Row<'a> {
    node: &'a Node,
    is_main: bool,
    lines: Vec<String>,
    top: i32,
    height: i32,
}

struct Rail<'a> {
    picture: &'a Picture,
    rows: Vec<Row<'a>>,
    arrows: Vec<Arrow<'a>>,
    /// Where the lanes end and their labels begin.
    gutter: i32,
    main_left: i32,
    side_left: i32,
    right: i32,
    grid_left: i32,
}

pub fn draw(picture: &Picture) -> Canvas {
    let rail = Rail::new(picture);
    let mut canvas = Canvas::default();
    rail.grid(&mut canvas);
    rail.arrows(&mut canvas);
    rail.rows.iter().for_each(|row| rail.state(&mut canvas, row));
    canvas
}

/// Source order, except that a step or final follows at once on the last state that leads to it.
fn row_order(picture: &Picture) -> Vec<usize> {
    let mut order = Vec::new();
    let mut placed = vec![false; picture.nodes.len()];
    let mut pending: Vec<_> = (0..picture.nodes.len()).rev().collect();
    while let Some(at) = pending.pop() {
        if std::mem::replace(&mut placed[at], true) {
            continue;
        }
        order.push(at);
        let is_ready = |&to: &usize| {
            let mut sources = picture.edges.iter().filter(|edge| edge.to == to && edge.from != to);
            !matches!(picture.nodes[to].shape, Shape::Phase(_)) && sources.all(|edge| placed[edge.from])
        };
        pending.extend(picture.edges.iter().rev().filter(|edge| edge.from == at).map(|edge| edge.to).filter(is_ready));
    }
    order
}

fn route_arrows<'a>(picture: &'a Picture, order: &[usize], rows: &[Row]) -> Vec<Arrow<'a>> {
    let row_of = |node| order.iter().position(|&at| at == node).expect("every state has a row");
    let mut edges: Vec<_> = picture.edges.iter().map(|edge| (edge, row_of(edge.from), row_of(edge.to))).collect();
    edges.sort_by_key(|&(edge, from, to)| (from.abs_diff(to), edge.mark == Mark::Removed));
    let mut arrows: Vec<Arrow> = Vec::new();
    for (edge, from, to) in edges {
        let is_main = rows[from].is_main
            && rows[from + 1..].iter().position(|row| row.is_main).map(|at| from + 1 + at) == Some(to);
        let straight = if is_main { Some(Route::Main) } else { (to == from + 1).then_some(Route::Branch) };
        let meets =
            |other: &Arrow| other.from.min(other.to) <= from.max(to) && from.min(to) <= other.from.max(other.to);
        let is_free = |route: &Route| {
            let mut users = arrows.iter().filter(|other| other.route == *route);
            if matches!(route, Route::Lane(_)) { !users.any(meets) } else { users.all(|other| other.from != from) }
        };
        let route = straight.into_iter().chain((0..).map(Route::Lane)).find(is_free).expect("there is no last lane");
        let is_roomy = to == from + 1 && !matches!(route, Route::Lane(_));
        arrows.push(Arrow {
            edge,
            from,
            to,
            route,
            label: wrap(&edge.label, if is_roomy { CARD_COLUMNS - 6 } else { SIDE_COLUMNS }),
        });
    }
    arrows
}

fn exit_lines(exit: &Exit) -> Vec<String> {
    [vec![exit.outcome.clone()], exit.details()].concat()
}

fn exit_height(exit: &Exit) -> i32 {
    height_of(&exit_lines(exit)) + 8
}

impl<'a> Rail<'a> {
    fn new(picture: &'a Picture) -> Self {
        let order = row_order(picture);
        let has_phases = picture.nodes.iter().any(|node| matches!(node.shape, Shape::Phase(_)));
        let row = |(index, &at): (usize, &usize)| {
            let node = &picture.nodes[at];
            let is_spine = matches!((node.shape, has_phases), (Shape::Phase(_), _) | (Shape::Step, false));
            let lines = node.lines.iter().flat_map(|line| wrap(line, CARD_COLUMNS)).collect();
            Row { node, is_main: is_spine || index == 0 || index + 1 == order.len(), lines, top: 0, height: 0 }
        };
        let rows: Vec<_> = order.iter().enumerate().map(row).collect();
        let arrows = route_arrows(picture, &order, &rows);
        let mut rail = Self { picture, rows, arrows, gutter: 0, main_left: 0, side_left: 0, right: 0, grid_left: 0 };
        rail.set_columns();
        rail.set_rows();
        rail
    }

    fn set_columns(&mut self) {
        let labels = |wanted: &dyn Fn(&Arrow) -> bool| {
            widest(self.arrows.iter().filter(|it| wanted(it)).flat_map(|it| &it.label))
        };
        let lanes =
            self.arrows.iter().filter_map(|it| if let Route::Lane(lane) = it.route { Some(lane + 1) } else { None });
        self.gutter = lanes.max().unwrap_or(0) * LANE;
        let lane_labels = labels(&|it| matches!(it.route, Route::Lane(_)));
        self.main_left = if self.gutter == 0 { 0 } else { self.gutter + lane_labels + 2 * PAD };
        // A label on the main line must end before the branch beside it.
        self.side_left =
            self.main_left + labels(&|it| it.route == Route::Main && it.to > it.from + 1).max(2 * STEM) + STEM;
        let card_right = |row: &Row| {
            let heading =
                text_width(&row.node.title) + self.badge_width(row) + text_width(self.tag(row.node)) + 2 * CHAR;
            self.left(row) + widest(&row.lines).max(heading) + 2 * PAD
        };
        let label_right = |it: &Arrow| self.stem(it.route).map_or(0, |x| x + PAD + widest(&it.label));
        self.right = self.rows.iter().map(card_right).chain(self.arrows.iter().map(label_right)).max().unwrap_or(0);
        let exits: Vec<_> = self.picture.nodes.iter().flat_map(|node| &node.exits).flat_map(exit_lines).collect();
        let headers = widest(&self.picture.milestones);
        self.grid_left = self.right + (widest(&exits) + 2 * PAD).max(headers) + EXIT_GAP + GRID;
    }

    fn set_rows(&mut self) {
        let mut y = (self.picture.milestones.len() as i32 * LINE + PAD).max(2 * LINE + PAD);
        for index in 0..self.rows.len() {
            let ports: i32 = self.ports(index).map(|(.., height)| height).sum();
            let below = self.arrows.iter().filter(|it| it.from == index && self.stem(it.route).is_some());
            let gap = below.map(|it| height_of(&it.label) + 20).fold(26, i32::max);
            let row = &mut self.rows[index];
            let exits: i32 = row.node.exits.iter().map(|exit| exit_height(exit) + 6).sum();
            (row.top, row.height) = (y, (LINE + height_of(&row.lines) + 14).max(ports + 8).max(exits - 6));
            y += row.height + gap;
        }
    }

    fn left(&self, row: &Row) -> i32 {
        if row.is_main { self.main_left } else { self.side_left }
    }

    fn stem(&self, route: Route) -> Option<i32> {
        match route {
            Route::Main => Some(self.main_left + STEM),
            Route::Branch => Some(self.side_left + STEM),
            Route::Lane(_) => None,
        }
    }

    fn badge_width(&self, row: &Row) -> i32 {
        if matches!(row.node.shape, Shape::Phase(_)) { 30 } else { 0 }
    }

    fn tag(&self, node: &Node) -> &'static str {
        match node.mark {
            Mark::Same if node.waits => "waits for an answer",
            Mark::Same if self.picture.milestones.contains(&node.title) => "at most once",
            mark => mark.word(),
        }
    }

    /// The ends of lanes on a row's left side, from the top: the arrow, whether it leaves, and the height that it needs.
    fn ports(&self, row: usize) -> impl Iterator<Item = (usize, bool, i32)> {
        let in_lanes = || self.arrows.iter().enumerate().filter(|(_, it)| matches!(it.route, Route::Lane(_)));
        let entering = in_lanes().filter(move |(_, it)| it.to == row).map(|(at, _)| (at, false, LANE));
        entering.chain(
            in_lanes().filter(move |(_, it)| it.from == row).map(|(at, it)| (at, true, height_of(&it.label) + LANE)),
        )
    }

    fn port(&self, row: usize, wanted: (usize, bool)) -> Point {
        let before = self.ports(row).position(|(at, leaves, _)| (at, leaves) == wanted).unwrap_or(0);
        let heights: i32 = self.ports(row).take(before + 1).map(|(.., height)| height).sum();
        (self.left(&self.rows[row]), self.rows[row].top + heights - 2)
    }

    fn arrows(&self, canvas: &mut Canvas) {
        for row in self.rows.iter().filter(|row| row.node.is_start) {
            let x = self.left(row) + STEM;
            canvas.circle("solid", (x, row.top - 28), 6);
            canvas.arrow("", &[(x, row.top - 24), (x, row.top)]);
        }
        for (at, Arrow { edge, from, to, route, label }) in self.arrows.iter().enumerate() {
            let (class, bottom) = (edge.mark.word(), self.rows[*from].top + self.rows[*from].height);
            let line = if edge.is_dashed {
                format!("dashed {}", theme::class(Shape::Failure, edge.mark))
            } else {
                class.into()
            };
            let label_at = if let Route::Lane(lane) = route {
                let (start, end) = (self.port(*from, (at, true)), self.port(*to, (at, false)));
                let x = self.gutter - (lane + 1) * LANE;
                canvas.arrow(&line, &[start, (x, start.1), (x, end.1), end]);
                (self.main_left - PAD - widest(label), start.1 - height_of(label) - 2)
            } else {
                let x = self.stem(*route).unwrap_or(0);
                canvas.arrow(&line, &[(x, bottom), (x, self.rows[*to].top)]);
                (x + CHAR, bottom + 7)
            };
            canvas.code_lines(&format!("{class} {}", ink(edge.mark)), label_at, label);
        }
    }

    fn state(&self, canvas: &mut Canvas, row: &Row) {
        let (node, left, top) = (row.node, self.left(row), row.top);
        let look = theme::class(node.shape, node.mark);
        canvas.rect(
            look,
            (left, top),
            (self.right - left, row.height),
            if node.shape == Shape::Final { 16 } else { 6 },
        );
        if let Shape::Phase(number) = node.shape {
            let number = if node.mark == Mark::Removed { "-".into() } else { number.to_string() };
            canvas.circle(look, (left + STEM, top + 16), 10);
            canvas.text("inverse bold", (left + STEM - text_width(&number) / 2, top + 7), &number);
        }
        canvas.text(&format!("bold {}", ink(node.mark)), (left + PAD + self.badge_width(row), top + 7), &node.title);
        canvas.code_lines(ink(node.mark), (left + PAD, top + 9 + LINE), &row.lines);
        let tag = self.tag(node);
        if !tag.is_empty() {
            canvas.text(
                if node.mark == Mark::Same { "final" } else { tag },
                (self.right - PAD - text_width(tag), top + 7),
                tag,
            );
        }
        self.marks(canvas, (self.right, top + row.height / 2), &node.happened);

        let stacked: i32 = node.exits.iter().map(|exit| exit_height(exit) + 6).sum();
        let (x, mut y) = (self.right + EXIT_GAP, top + (row.height + 6 - stacked) / 2);
        for exit in &node.exits {
            let (lines, height, look) = (exit_lines(exit), exit_height(exit), theme::class(Shape::Failure, exit.mark));
            let width = widest(&lines) + 2 * PAD;
            canvas.arrow(&format!("dashed {look}"), &[(self.right, y + height / 2), (x, y + height / 2)]);
            canvas.rect(look, (x, y), (width, height), 13);
            canvas.text(ink(exit.mark), (x + PAD, y + 4), &lines[0]);
            canvas.text_lines("muted", (x + PAD, y + 4 + LINE), &lines[1..]);
            self.marks(canvas, (x + width, y + height / 2), &exit.happened);
            y += height + 6;
        }
    }

    /// A line for each milestone, named at both ends, and the key to the marks on them.
    fn grid(&self, canvas: &mut Canvas) {
        let (Some(last), count @ 1..) = (self.rows.last(), self.picture.milestones.len() as i32) else { return };
        let bottom = last.top + last.height + PAD;
        for (index, name) in (0..).zip(&self.picture.milestones) {
            let (x, above, below) = (self.grid_left + index * GRID, (count - 1 - index) * LINE, bottom + index * LINE);
            let (from, to) = (above + LINE / 2, below + LINE / 2);
            canvas.path("faint", &format!("M{} {from}h6V{to}h-6", x - 6), (x, to));
            canvas.text("final", (x - PAD - text_width(name), above), name);
            canvas.text("final", (x - PAD - text_width(name), below), name);
        }
        let (mut x, y) = (self.main_left, bottom + count * LINE + PAD);
        canvas.text("muted", (x, y), "When a run ends there:");
        x += text_width("When a run ends there:") + 2 * PAD;
        for happened in Happened::ALL {
            mark(canvas, (x, y + LINE / 2), happened);
            canvas.text("muted", (x + 12, y), happened.words());
            x += text_width(happened.words()) + 36;
        }
    }

    fn marks(&self, canvas: &mut Canvas, (x, y): Point, happened: &[Happened]) {
        if !happened.is_empty() {
            let end = self.grid_left + (happened.len() as i32 - 1) * GRID;
            canvas.path("faint dotted", &format!("M{} {y}H{end}", x + 4), (end, y));
        }
        (0..).zip(happened).for_each(|(index, &it)| mark(canvas, (self.grid_left + index * GRID, y), it));
    }
}

fn mark(canvas: &mut Canvas, (x, y): Point, happened: Happened) {
    match happened {
        Happened::Yes => canvas.circle("final", (x, y), 7),
        Happened::No => canvas.circle("hollow", (x, y), 3),
        Happened::OnSomePaths => {
            canvas.circle("hollow", (x, y), 7);
            canvas.path("head final", &format!("M{x} {}a7 7 0 0 0 0 14Z", y - 7), (x, y));
        }
        Happened::Failed => {
            canvas.path("edge failure", &format!("M{} {}l10 10m0 -10l-10 10", x - 5, y - 5), (x + 7, y))
        }
    }
}
