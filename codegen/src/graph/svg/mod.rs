//! Pictures as SVG, with no outside program and no font files.

mod canvas;
mod columns;
mod flow;
mod ladder;
mod rail;
mod theme;

use canvas::{Canvas, LINE, text_width};
pub use theme::{light_colours, style_sheet};

use super::picture::{Mark, Picture, Style};
use crate::text::xml;

const MARGIN: i32 = 20;

/// A file of its own. `notice` goes into its metadata.
pub fn file(pictures: &[Picture], notice: Option<&str>) -> String {
    let mut all = Canvas::default();
    for picture in pictures {
        let mut titled = Canvas::default();
        let name_width = text_width(&picture.name) * 3 / 2;
        titled.text("title", (0, 4), &picture.name);
        titled.text("muted", (name_width + LINE, 4), &picture.caption);
        titled.append(&draw(picture), LINE);
        all.append(&titled, 3 * LINE);
    }
    let notice = notice.map(|text| format!("<metadata>{}</metadata>\n", xml(text))).unwrap_or_default();
    let names: Vec<_> = pictures.iter().map(|picture| picture.name.as_str()).collect();
    element(&all, &names.join(", "), &format!("{notice}<style>\n{}</style>\n", style_sheet()))
}

/// For a page that has the [`style_sheet`] and a heading of its own.
pub fn inline(picture: &Picture) -> String {
    element(&draw(picture), &picture.name, "")
}

fn element(canvas: &Canvas, label: &str, head: &str) -> String {
    let (width, height, label) = (canvas.width + 2 * MARGIN, canvas.height + 2 * MARGIN, xml(label));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"-{MARGIN} -{MARGIN} {width} {height}\" aria-label=\"{label}\">\n{head}\
         <rect class=\"paper\" x=\"-{MARGIN}\" y=\"-{MARGIN}\" width=\"{width}\" height=\"{height}\" rx=\"8\"/>\n{}</svg>\n",
        canvas.body
    )
}

fn draw(picture: &Picture) -> Canvas {
    let mut canvas = match picture.style {
        Style::Machine => rail::draw(picture),
        Style::Lifecycle | Style::Flow => flow::draw(picture),
        Style::Values => columns::draw(picture),
        Style::Decision => Canvas::default(),
    };
    canvas.append(&ladder::draw(picture), 2 * LINE);
    canvas
}

/// The class of a text that is part of something added or removed.
fn ink(mark: Mark) -> &'static str {
    if mark == Mark::Removed { "struck" } else { "" }
}
