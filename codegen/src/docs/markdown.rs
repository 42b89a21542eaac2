//! A document as GitHub's Markdown.

use super::{Block, Document, Inline, Line, anchor_of, code, filled_columns, prose};
use crate::graph::picture::{Mark, Picture, RuleRow};
use crate::text::plain;

/// `draw` gives the Markdown that shows a picture's nodes. Its rules become a table.
pub fn render(document: &Document, draw: &mut dyn FnMut(&Picture) -> String) -> String {
    let writer = Writer { outline: document.outline() };
    let mut parts = vec![format!("# {}", escape(&document.title))];
    for block in &document.blocks {
        if let Block::Picture(picture) = block
            && !picture.nodes.is_empty()
        {
            parts.push(draw(picture));
        }
        parts.push(writer.block(block));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

struct Writer {
    outline: Vec<(usize, String, String)>,
}

impl Writer {
    fn block(&self, block: &Block) -> String {
        match block {
            Block::Heading(level, line) => format!("{} {}", "#".repeat(*level), self.line(line)),
            Block::Paragraph(line) => self.opening_line(line),
            Block::List(items) => {
                items.iter().map(|item| format!("- {}", self.opening_line(item))).collect::<Vec<_>>().join("\n")
            }
            Block::Table(headers, rows) => self.table(headers, rows),
            Block::Commands(lines) => fenced("sh", lines),
            Block::Picture(picture) if picture.rules.iter().any(|rule| rule.mark != Mark::Same) => {
                changed_rules(picture)
            }
            Block::Picture(picture) => {
                let rows = picture.numbered_rules().map(|(number, rule)| {
                    let refusal = || {
                        [vec![Inline::Strong("refuses:".into()), Inline::Text(" ".into())], prose(&rule.outcome)]
                            .concat()
                    };
                    let outcome = if rule.refuses { refusal() } else { code(&rule.outcome) };
                    vec![prose(&number.unwrap_or(0).to_string()), prose(&rule.name), code(&rule.condition), outcome]
                });
                self.table(&["", "Rule", "When", "Then"].map(String::from), &rows.collect::<Vec<_>>())
            }
        }
    }

    fn table(&self, headers: &[String], rows: &[Vec<Line>]) -> String {
        let columns = filled_columns(headers, rows);
        let row = |cell: &dyn Fn(usize) -> String| {
            let cells: Vec<_> = columns.iter().map(|&column| cell(column).replace('|', "\\|")).collect();
            format!("| {} |", cells.join(" | "))
        };
        let mut lines = vec![row(&|column| escape(&headers[column])), format!("|{}", "---|".repeat(columns.len()))];
        lines.extend(rows.iter().map(|cells| row(&|column| self.line(&cells[column]))));
        if columns.is_empty() { String::new() } else { lines.join("\n") }
    }

    /// At the start of a line, a dash or a number with a stop would begin a list.
    fn opening_line(&self, line: &Line) -> String {
        let mut text = self.line(line);
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        if text[digits..].starts_with(if digits == 0 { ['-', '+'] } else { ['.', ')'] }) {
            text.insert(digits, '\\');
        }
        text
    }

    fn line(&self, line: &Line) -> String {
        let inline = |inline: &Inline| match inline {
            Inline::Text(text) => escape(text),
            Inline::Code(text) => code_span(&plain(text)),
            Inline::Strong(text) => format!("**{}**", escape(text.trim())),
            Inline::Heading(level, text) => match anchor_of(&self.outline, *level, text) {
                Some(anchor) => format!("[{}](#{anchor})", escape(text)),
                None => code_span(text),
            },
            Inline::File { text, path } => {
                let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"./_-".contains(&byte);
                let encode = |byte| if is_safe(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
                format!("[{}]({})", escape(text), path.bytes().map(encode).collect::<String>())
            }
        };
        line.iter().map(inline).collect()
    }
}

/// GitHub colours the lines of a `diff` block.
fn changed_rules(picture: &Picture) -> String {
    fenced("diff", &picture.rules.iter().map(RuleRow::diff_line).collect::<Vec<_>>())
}

/// One backtick more than the longest run of them in the text.
pub fn ticks(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max))
}

pub fn fenced(language: &str, lines: &[String]) -> String {
    let text = lines.iter().map(|line| plain(line)).collect::<Vec<_>>().join("\n");
    let fence = ticks(&text, 3);
    if lines.is_empty() { String::new() } else { format!("{fence}{language}\n{text}\n{fence}") }
}

fn code_span(text: &str) -> String {
    let (fence, space) = (ticks(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

/// A `_` inside a word means nothing to Markdown, and stays as it is.
pub fn escape(text: &str) -> String {
    let chars: Vec<char> = plain(text).chars().collect();
    let is_word = |at: Option<usize>| at.and_then(|at| chars.get(at)).is_some_and(|c| c.is_alphanumeric());
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        if "\\`*[]<>&#~$".contains(c) || c == '_' && !(is_word(at.checked_sub(1)) && is_word(Some(at + 1))) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
