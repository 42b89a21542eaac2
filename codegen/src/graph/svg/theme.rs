//! The colours of every picture, in light and in dark.

use crate::graph::picture::{Mark, Shape};

/// A class of box, then its fill and its line in light and in dark. A later class wins over an earlier one.
const LOOKS: [(&str, [(&str, &str); 2]); 8] = [
    ("plain", [("#f6f8fa", "#818b98"), ("#151b23", "#768390")]),
    ("main", [("#ddf0ff", "#0969da"), ("#11284a", "#58a6ff")]),
    ("final", [("#f3ebff", "#8250df"), ("#271d45", "#b392f0")]),
    ("failure", [("#fff1e8", "#bc4c00"), ("#341d10", "#f0883e")]),
    ("any", [("#ffffff", "#818b98"), ("#0d1117", "#768390")]),
    ("added", [("#d2f8dc", "#1a7f37"), ("#10301b", "#3fb950")]),
    ("removed", [("#ffe3e1", "#cf222e"), ("#3c1518", "#ff7b72")]),
    ("changed", [("#fff5bf", "#8a5c00"), ("#33290c", "#e3b341")]),
];
/// Paper, ink, muted ink and faint lines.
const BASES: [[&str; 4]; 2] =
    [["#ffffff", "#1f2328", "#59636e", "#d1d9e0"], ["#0d1117", "#e6edf3", "#9ea7b3", "#30363d"]];

pub fn class(shape: Shape, mark: Mark) -> &'static str {
    match shape {
        _ if mark != Mark::Same => mark.word(),
        Shape::Phase(_) | Shape::Main => "main",
        Shape::Step => "plain",
        Shape::Final => "final",
        Shape::Failure => "failure",
        Shape::Any => "any",
    }
}

/// The fill and the line, for the formats that have one theme.
pub fn light_colours(shape: Shape, mark: Mark) -> (&'static str, &'static str) {
    LOOKS.iter().find(|(name, _)| *name == class(shape, mark)).unwrap_or(&LOOKS[0]).1[0]
}

/// It uses no CSS variables, which many programs that read SVG do not know.
pub fn style_sheet() -> String {
    let colours = |theme: usize| {
        let [paper, ink, muted, faint] = BASES[theme];
        let mut rules = format!(
            ".paper{{fill:{paper}}} text,.solid{{fill:{ink}}} .muted,.head{{fill:{muted}}} .edge{{stroke:{muted}}}\n\
             .faint{{stroke:{faint}}} .hollow{{fill:{paper};stroke:{muted}}} text.inverse{{fill:{paper}}}\n"
        );
        for (name, looks) in LOOKS {
            let (fill, line) = looks[theme];
            rules += &format!(
                "rect.{name}{{fill:{fill};stroke:{line}}} .edge.{name}{{stroke:{line}}} \
                 text.{name},circle.{name},.head.{name}{{fill:{line}}}\n"
            );
        }
        rules
    };
    format!(
        "text{{font-family:ui-monospace,Menlo,Consolas,\"DejaVu Sans Mono\",monospace;font-size:13px}}\n\
         text.bold,text.title{{font-weight:bold}} text.title{{font-size:19px}} .struck{{text-decoration:line-through}}\n\
         rect,.hollow{{stroke-width:1.3}} .edge,.faint{{fill:none;stroke-width:1.4}}\n\
         .dashed,rect.any,rect.removed,.edge.removed{{stroke-dasharray:5 3}} .dotted{{stroke-dasharray:2 4}}\n\
         {}@media (prefers-color-scheme:dark){{\n{}}}\n",
        colours(0),
        colours(1)
    )
}
