//! A document as one HTML page, which loads nothing and runs nothing.

use super::{Block, Document, Inline, Line, anchor_of, filled_columns};
use crate::graph::svg;
use crate::text::xml;

pub fn render(document: &Document) -> String {
    let outline = document.outline();
    let line = |line: &Line| line.iter().map(|it| inline(it, &outline)).collect::<String>();
    let mut anchors = outline.iter().map(|(.., anchor)| xml(anchor));
    let block = |block: &Block| match block {
        Block::Heading(level, text) => {
            format!("<h{level} id=\"{}\">{}</h{level}>\n", anchors.next().unwrap_or_default(), line(text))
        }
        Block::Paragraph(text) => tag("p", line(text)) + "\n",
        Block::List(items) => tag("ul", items.iter().map(|item| tag("li", line(item)) + "\n").collect()),
        Block::Table(_, rows) if rows.is_empty() => String::new(),
        Block::Commands(lines) => tag("pre", lines.iter().map(|text| xml(text) + "\n").collect()),
        Block::Picture(picture) => tag("figure", svg::inline(picture)),
        Block::Table(headers, rows) => {
            let columns = filled_columns(headers, rows);
            let head = tag("tr", columns.iter().map(|&at| tag("th", xml(&headers[at]))).collect());
            let row =
                |cells: &Vec<Line>| tag("tr", columns.iter().map(|&at| tag("td", line(&cells[at]))).collect()) + "\n";
            tag("figure", tag("table", head + &rows.iter().map(row).collect::<String>()))
        }
    };
    let body: String = document.blocks.iter().map(block).collect();
    let link = |(level, text, anchor): &(usize, String, String)| {
        format!("<a class=\"level{level}\" href=\"#{}\">{}</a>\n", xml(anchor), xml(text))
    };
    let contents = if outline.is_empty() { String::new() } else { tag("nav", outline.iter().map(link).collect()) };
    let (title, page_style, picture_style) = (xml(&document.title), include_str!("page.css"), svg::style_sheet());
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n{page_style}{picture_style}</style>\n</head>\n\
         <body>\n{contents}\n<main>\n<h1>{title}</h1>\n{body}</main>\n</body>\n</html>\n"
    )
}

fn tag(name: &str, content: String) -> String {
    format!("<{name}>{content}</{name}>")
}

fn inline(inline: &Inline, outline: &[(usize, String, String)]) -> String {
    let text = xml(inline.text());
    match inline {
        Inline::Text(_) => text,
        Inline::Strong(_) => tag("strong", text),
        Inline::Code(_) | Inline::File { .. } => tag("code", text),
        Inline::Heading(level, heading) => match anchor_of(outline, *level, heading) {
            Some(anchor) => format!("<a href=\"#{}\">{text}</a>", xml(anchor)),
            None => tag("code", text),
        },
    }
}
