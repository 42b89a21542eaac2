//! Pages about a spec. Each is built once, as data, and then written as Markdown or HTML.

mod cli;
pub mod entries;
pub mod html;
pub mod markdown;
pub mod protocol;

use loopx_dsl::model::Spec;

use crate::graph::picture::Picture;
use crate::graph::svg;
use crate::output::{File, Origin};

pub struct Document {
    pub title: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    /// Of level 2 or 3.
    Heading(usize, Line),
    Paragraph(Line),
    List(Vec<Line>),
    /// A column that is empty throughout is left out.
    Table(Vec<String>, Vec<Vec<Line>>),
    /// Shell commands.
    Commands(Vec<String>),
    /// With its rules, if it has any.
    Picture(Picture),
}

pub type Line = Vec<Inline>;

#[derive(Clone)]
pub enum Inline {
    Text(String),
    Code(String),
    Strong(String),
    /// To the heading of this level and text.
    Heading(usize, String),
    /// To a file, by its path from the page.
    File {
        text: String,
        path: String,
    },
}

impl Inline {
    fn text(&self) -> &str {
        let (Self::Text(text)
        | Self::Code(text)
        | Self::Strong(text)
        | Self::Heading(_, text)
        | Self::File { text, .. }) = self;
        text
    }
}

/// Text in which only `backticks` mean something.
pub fn prose(text: &str) -> Line {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return vec![Inline::Text(text)];
    }
    let parts = text.split('`').enumerate().filter(|(_, part)| !part.is_empty());
    parts
        .map(|(index, part)| if index % 2 == 0 { Inline::Text(part.into()) } else { Inline::Code(part.into()) })
        .collect()
}

pub fn code(text: impl Into<String>) -> Line {
    Some(text.into()).filter(|text| !text.is_empty()).map(Inline::Code).into_iter().collect()
}

pub fn paragraphs(doc: &str) -> impl Iterator<Item = Block> {
    doc.split("\n\n").map(prose).filter(|line| !line.is_empty()).map(Block::Paragraph)
}

pub fn joined(parts: impl IntoIterator<Item = Line>, between: &str) -> Line {
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join(&Inline::Text(between.into()))
}

pub fn table<const N: usize>(headers: [&str; N], rows: impl IntoIterator<Item = [Line; N]>) -> Block {
    Block::Table(headers.map(String::from).into(), rows.into_iter().map(Vec::from).collect())
}

fn filled_columns(headers: &[String], rows: &[Vec<Line>]) -> Vec<usize> {
    (0..headers.len()).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect()
}

impl Document {
    pub fn of_picture(picture: Picture) -> Self {
        Self {
            title: picture.name.clone(),
            blocks: vec![Block::Paragraph(prose(&picture.caption)), Block::Picture(picture)],
        }
    }

    /// The level, text and anchor of each heading. The anchors are those that GitHub gives.
    fn outline(&self) -> Vec<(usize, String, String)> {
        let mut uses = std::collections::BTreeMap::new();
        let mut anchor = |text: &str| {
            let kept = text.to_lowercase().replace(|c: char| !(c.is_alphanumeric() || " -_".contains(c)), "");
            let stem = kept.replace(' ', "-");
            match uses.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(0) {
                0 => stem,
                count => format!("{stem}-{count}"),
            }
        };
        anchor(&self.title);
        let headings = self.blocks.iter().filter_map(|block| {
            let Block::Heading(level, line) = block else { return None };
            let text: String = line.iter().map(Inline::text).collect();
            Some((*level, text.clone(), anchor(&text)))
        });
        headings.collect()
    }
}

fn anchor_of<'a>(outline: &'a [(usize, String, String)], level: usize, text: &str) -> Option<&'a str> {
    outline.iter().find(|heading| heading.0 == level && heading.1 == text).map(|(.., anchor)| anchor.as_str())
}

/// `docs/protocol.md` with its diagrams, and `docs/cli.md` if the spec has a program.
pub fn generate(spec: &Spec, origin: &Origin) -> Vec<File> {
    let notice = origin.notice();
    let mut files: Vec<File> = Vec::new();
    let mut pages = vec![("docs/protocol.md", protocol::document(spec, Some(&origin.folder), true))];
    pages.extend(spec.program.iter().map(|program| ("docs/cli.md", cli::document(spec, program))));
    for (path, document) in pages {
        let text = markdown::render(&document, &mut |picture| {
            let mut path = format!("diagrams/{}", heck::AsSnakeCase(&picture.name));
            while files.iter().any(|file| file.path == format!("docs/{path}.svg")) {
                path.push('_');
            }
            let drawn = Picture { rules: Vec::new(), ..picture.clone() };
            files.push(File::new(format!("docs/{path}.svg"), svg::file(&[drawn], Some(&notice))));
            format!("![{}]({path}.svg)", markdown::escape(&format!("{}: {}", picture.name, picture.caption)))
        });
        files.push(File::new(path, format!("<!-- {} -->\n\n{text}", notice.replace('>', "&gt;"))));
    }
    files
}
