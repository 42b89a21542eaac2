//! Boxes, lines and monospaced text. Every size is known in advance, so nothing needs a font to be laid out.

use crate::text::{columns, xml};

pub const CHAR: i32 = 8;
pub const LINE: i32 = 18;
pub const PAD: i32 = 10;

pub type Point = (i32, i32);

/// Drawings whose size grows to hold whatever is put on them.
#[derive(Default)]
pub struct Canvas {
    pub body: String,
    pub width: i32,
    pub height: i32,
}

pub fn text_width(text: &str) -> i32 {
    columns(text) as i32 * CHAR
}

pub fn widest<'a>(lines: impl IntoIterator<Item = &'a String>) -> i32 {
    lines.into_iter().map(|line| text_width(line)).max().unwrap_or(0)
}

pub fn height_of(lines: &[String]) -> i32 {
    lines.len() as i32 * LINE
}

impl Canvas {
    fn add(&mut self, element: String, (right, bottom): Point) {
        self.body += &element;
        self.body.push('\n');
        (self.width, self.height) = (self.width.max(right), self.height.max(bottom));
    }

    pub fn place(&mut self, inner: &Canvas, (x, y): Point) {
        self.add(
            format!("<g transform=\"translate({x} {y})\">\n{}</g>", inner.body),
            (x + inner.width, y + inner.height),
        );
    }

    /// Puts another drawing under all that is there.
    pub fn append(&mut self, inner: &Canvas, gap: i32) {
        if !inner.body.is_empty() {
            self.place(inner, (0, self.height + if self.body.is_empty() { 0 } else { gap }));
        }
    }

    pub fn rect(&mut self, class: &str, (x, y): Point, (width, height): Point, radius: i32) {
        let element =
            format!(r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}"/>"#);
        self.add(element, (x + width, y + height));
    }

    pub fn circle(&mut self, class: &str, (x, y): Point, radius: i32) {
        self.add(format!(r#"<circle class="{class}" cx="{x}" cy="{y}" r="{radius}"/>"#), (x + radius, y + radius));
    }

    pub fn path(&mut self, class: &str, steps: &str, corner: Point) {
        self.add(format!(r#"<path class="{class}" d="{steps}"/>"#), corner);
    }

    /// One line, by its top left corner.
    pub fn text(&mut self, class: &str, at: Point, text: &str) {
        self.markup(class, at, text, &xml(text));
    }

    /// The same, with the language's words set off from the names between them.
    pub fn code(&mut self, class: &str, at: Point, text: &str) {
        let word = |word| match word {
            "and" | "or" | "not" | "implies" | "in" | "==" | "!=" | "on" | "when" | "otherwise" | "run" | "gives"
            | "wait" | "recover" | "·" => format!("<tspan class=\"muted\">{word}</tspan>"),
            _ => xml(word),
        };
        self.markup(class, at, text, &text.split(' ').map(word).collect::<Vec<_>>().join(" "));
    }

    fn markup(&mut self, class: &str, (x, y): Point, text: &str, markup: &str) {
        let class = if class.trim().is_empty() { String::new() } else { format!(" class=\"{}\"", class.trim()) };
        self.add(format!(r#"<text{class} x="{x}" y="{}">{markup}</text>"#, y + 13), (x + text_width(text), y + LINE));
    }

    pub fn text_lines(&mut self, class: &str, (x, y): Point, lines: &[String]) {
        (0..).zip(lines).for_each(|(row, line)| self.text(class, (x, y + row * LINE), line));
    }

    pub fn code_lines(&mut self, class: &str, (x, y): Point, lines: &[String]) {
        (0..).zip(lines).for_each(|(row, line)| self.code(class, (x, y + row * LINE), line));
    }

    /// With rounded corners. Its parts are level or upright.
    pub fn line(&mut self, class: &str, points: &[Point]) {
        let [(x, y), .., end] = points[..] else { return };
        let mut steps = format!("M{x} {y}");
        for &[before, corner, after] in points.array_windows() {
            let radius = 8.min(distance(before, corner) / 2).min(distance(corner, after) / 2);
            let (from, to) = (towards(corner, before, radius), towards(corner, after, radius));
            steps += &format!("L{} {}Q{} {} {} {}", from.0, from.1, corner.0, corner.1, to.0, to.1);
        }
        let corner = points.iter().fold((0, 0), |(right, bottom), &(x, y)| (x.max(right), y.max(bottom)));
        self.path(format!("edge {class}").trim(), &format!("{steps}L{} {}", end.0, end.1), corner);
    }

    /// A line with a head at its last point.
    pub fn arrow(&mut self, class: &str, points: &[Point]) {
        let [ref first @ .., before, tip] = points[..] else { return };
        let base = towards(tip, before, 8);
        self.line(class, &[first, &[before, base]].concat());
        let (dx, dy) = ((tip.1 - base.1) / 2, (base.0 - tip.0) / 2);
        let head = format!("M{} {}L{} {}L{} {}Z", tip.0, tip.1, base.0 + dx, base.1 + dy, base.0 - dx, base.1 - dy);
        self.path(format!("head {class}").trim(), &head, tip);
    }
}

fn distance(from: Point, to: Point) -> i32 {
    (from.0 - to.0).abs().max((from.1 - to.1).abs())
}

fn towards(from: Point, to: Point, by: i32) -> Point {
    let length = distance(from, to).max(1);
    (from.0 + (to.0 - from.0) * by / length, from.1 + (to.1 - from.1) * by / length)
}
