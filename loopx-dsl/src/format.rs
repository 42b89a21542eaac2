//! One layout for `.loopx` files. Only whitespace and trailing commas change.
//!
//! A part stays on one line if it fits. A list in brackets opens up if it does not, or if its author began it on a new
//! line. Comments stay between the tokens that they stood between, and so does one blank line between items.

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::model::{FileId, Source, Span};
use crate::syntax::{self, Kind, Node};

const WIDTH: usize = 120;
const INDENT: usize = 2;
const BOM: &str = "\u{feff}";

/// The file's text laid out, with its BOM and line ends as they were. It needs to parse, and nothing more.
pub fn format(file: FileId, source: &Source) -> Result<String, Vec<Diagnostic>> {
    let declarations = parse(file, source)?;
    let uses_crlf = source.text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let mut printer = Printer { newline: if uses_crlf { "\r\n" } else { "\n" }, ..Printer::default() };
    declarations.iter().for_each(|declaration| printer.node(declaration, Gap::Item, 0, 0));
    printer.comments(after(source, &declarations), Gap::Item, 0);
    let bom = if source.text.starts_with(BOM) { BOM } else { "" };
    let body = printer.text.trim_end_matches(['\r', '\n']);
    let text = [bom, body, if body.is_empty() { "" } else { printer.newline }].concat();
    let formatted = Source { name: source.name.clone(), text };
    let says_the_same = |again: Vec<Node>| content(&formatted, &again) == content(source, &declarations);
    if formatted.text == source.text || parse(file, &formatted).is_ok_and(says_the_same) {
        return Ok(formatted.text);
    }
    let message = "laying this file out would change what it says, so it is left as it is";
    Err(vec![Diagnostic::new(Code::Syntax, Span { file, start: 0, end: 0 }, message)])
}

fn parse(file: FileId, source: &Source) -> Result<Vec<Node<'_>>, Vec<Diagnostic>> {
    let mut diagnostics = Diagnostics::default();
    let declarations = syntax::parse(file, source, &mut diagnostics).declarations;
    if diagnostics.errors() == 0 { Ok(declarations) } else { Err(diagnostics.sorted()) }
}

fn after<'a>(source: &'a Source, declarations: &[Node]) -> &'a str {
    &source.text[declarations.last().map_or(0, |last| last.span.end)..]
}

/// All that formatting must keep: each token other than a comma, with its kind, and the comments among them.
fn content(source: &Source, declarations: &[Node]) -> Vec<String> {
    fn comments(trivia: &str) -> impl Iterator<Item = String> {
        lines(trivia).filter(|line| !line.is_empty()).map(str::to_owned)
    }
    fn walk(node: &Node, content: &mut Vec<String>) {
        node.children.iter().for_each(|child| walk(child, content));
        if node.children.is_empty() {
            content.extend(comments(node.leading));
            content.extend(
                (node.kind != Kind::comma).then(|| format!("{:?} {}", node.kind, node.text.replace("\r\n", "\n"))),
            );
        }
    }
    let mut content = Vec::new();
    declarations.iter().for_each(|declaration| walk(declaration, &mut content));
    content.extend(comments(after(source, declarations)));
    content
}

/// The lines of the whitespace and comments between two tokens: each is a comment or empty.
fn lines(trivia: &str) -> impl Iterator<Item = &str> {
    let lines = trivia.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    lines.map(|line| line.trim_matches([' ', '\t', '\u{feff}']))
}

/// What stands between a token and the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gap {
    Nothing,
    Space,
    /// A space, or a new line if what follows does not fit.
    Wrap,
    /// A new line; a space where the whole part fits on one.
    Line,
    /// A new line, after a blank one if the author left one.
    Item,
    /// A new line, with any comments before it indented like the items above.
    Close,
}

fn opens(parent: &Node, child: &Node) -> bool {
    match child.kind {
        Kind::open_brace => true,
        Kind::open_paren => matches!(parent.kind, Kind::columns | Kind::row | Kind::arguments),
        Kind::open_bracket => parent.kind == Kind::value,
        _ => false,
    }
}

fn gap(parent: &Node, before: &Node, child: &Node) -> Gap {
    use Kind::*;
    match (before.kind, child.kind) {
        (_, over) if parent.kind == proof => Gap::Space,
        (open_brace, close_brace) | (open_paren | open_bracket | dot, _) => Gap::Nothing,
        (
            _,
            comma | colon | question | close_paren | close_bracket | dot | columns | row | arguments | over | subject,
        ) => Gap::Nothing,
        (_, kw_and | kw_or | kw_implies) => Gap::Line,
        (_, option) if child.has(kw_example) => Gap::Line,
        (_, failure) if parent.all(failure).nth(1).is_some() => Gap::Line,
        (colon, condition) if parent.kind != decision_rule => Gap::Wrap,
        (equals, condition) if parent.kind == decision => Gap::Wrap,
        (comma, _) | (_, outcome | guard | gives | recovery | failure | limit | option | sign | order) => Gap::Wrap,
        (_, then | retry) => Gap::Wrap,
        _ => Gap::Space,
    }
}

/// Whether the child `at` is a comma that ends a list.
fn is_trailing_comma(node: &Node, at: usize) -> bool {
    let closes = |next: &Node| matches!(next.kind, Kind::close_brace | Kind::close_paren | Kind::close_bracket);
    node.children[at].kind == Kind::comma && node.children.get(at + 1).is_none_or(closes)
}

/// Whether the list that starts at the child `open` takes a line for each item, however short it is.
fn stays_open(node: &Node, open: usize) -> bool {
    let is_table = matches!(node.kind, Kind::decision | Kind::lifecycle | Kind::machine);
    open + 2 < node.children.len() && (is_table || node.children[open + 1].leading.contains('\n'))
}

/// The room left after a node on one line, if it may stand on one and fits in `room`.
fn room_after(node: &Node, room: usize) -> Option<usize> {
    if node.children.is_empty() {
        return room.checked_sub(node.text.chars().count()).filter(|_| !node.text.contains('\n'));
    }
    let open = node.children.iter().position(|child| opens(node, child));
    room_after_children(node, node.children.len(), room).filter(|_| !open.is_some_and(|open| stays_open(node, open)))
}

/// The same for its first `count` children.
fn room_after_children(node: &Node, count: usize, mut room: usize) -> Option<usize> {
    for (at, child) in node.children[..count].iter().enumerate() {
        let gap = if at == 0 { Gap::Nothing } else { gap(node, &node.children[at - 1], child) };
        if at > 0 && (child.leading.contains("//") || (child.kind == Kind::failure && gap == Gap::Line)) {
            return None;
        } else if !is_trailing_comma(node, at) {
            room = room_after(child, room.checked_sub(usize::from(gap != Gap::Nothing))?)?;
        }
    }
    Some(room)
}

/// The columns that must follow the child `at` on its last line, if `tail` follow the node.
fn tail_of(node: &Node, at: usize, tail: usize) -> usize {
    let next = at + 1 + usize::from(at + 1 < node.children.len() && is_trailing_comma(node, at + 1));
    let Some(token) = node.children.get(next) else { return tail };
    let width = token.text.len() + if next + 1 == node.children.len() { tail } else { 0 };
    match gap(node, &node.children[at], token) {
        Gap::Nothing if token.children.is_empty() => width,
        Gap::Space if token.children.is_empty() => width + 1,
        _ => 0,
    }
}

#[derive(Default)]
struct Printer {
    text: String,
    newline: &'static str,
    column: usize,
    /// Comments that stood before a comma, and now follow it.
    carried: String,
    just_opened: bool,
}

impl Printer {
    /// Writes a node after `gap`. A new line before it starts at `indent`, and `tail` more columns follow it.
    fn node(&mut self, node: &Node, gap: Gap, indent: usize, tail: usize) {
        let fits = |column: usize| room_after(node, WIDTH.saturating_sub(column + tail)).is_some();
        let gap = if gap == Gap::Wrap && !fits(self.column + 1) { Gap::Line } else { gap };
        let on_new_line = self.comments(node.leading, gap, indent);
        // What is not at the start of a line goes on, if it must, one step in from its line and not two.
        let indent = if on_new_line { indent } else { indent.saturating_sub(INDENT) };
        self.body(node, indent, tail);
    }

    fn body(&mut self, node: &Node, indent: usize, tail: usize) {
        if node.children.is_empty() {
            self.write(&node.text.replace("\r\n", "\n").replace('\n', self.newline));
            return;
        }
        let room = WIDTH.saturating_sub(self.column);
        let fits = room_after(node, room.saturating_sub(tail)).is_some();
        let open = node.children.iter().position(|child| opens(node, child)).filter(|_| !fits);
        let head = open.map_or(node.children.len(), |open| open + 1);
        let head_fits = fits || (open.is_some() && room_after_children(node, head, room).is_some());
        // An operand that is too long goes on further in than the operators beside it.
        let has_operands = matches!(node.kind, Kind::condition | Kind::disjunction) && node.children.len() > 1;
        let operand_indent = if has_operands { indent + INDENT } else { indent };
        let mut has_broken = false;
        for (at, child) in node.children[..head].iter().enumerate() {
            let tail = if head_fits { 0 } else { tail_of(node, at, tail) };
            match at.checked_sub(1).map(|before| gap(node, &node.children[before], child)) {
                None => self.body(child, operand_indent, tail),
                _ if child.kind == Kind::comma => self.comma(child, !is_trailing_comma(node, at)),
                _ if child.kind == Kind::open_brace && has_broken => self.node(child, Gap::Line, indent, tail),
                Some(Gap::Line | Gap::Wrap) if head_fits => self.node(child, Gap::Space, indent + INDENT, tail),
                Some(gap @ (Gap::Line | Gap::Wrap)) => {
                    has_broken |= gap == Gap::Line;
                    self.node(child, gap, indent + INDENT, tail);
                }
                Some(gap) => self.node(child, gap, operand_indent + INDENT, tail),
            }
        }
        if open.is_some() {
            self.list(node, &node.children[head..], indent);
        }
    }

    /// The items of an opened list, and its closing bracket. Values and cells share lines; anything else has its own.
    fn list(&mut self, node: &Node, rest: &[Node], indent: usize) {
        let Some((close, items)) = rest.split_last() else { return };
        let has_commas = !matches!(node.kind, Kind::machine | Kind::state);
        self.just_opened = true;
        for item in items {
            if item.kind == Kind::comma {
                self.comma(item, false);
                continue;
            }
            let shares_line = matches!(item.kind, Kind::value | Kind::cell | Kind::param)
                && !self.just_opened
                && !item.leading.contains('\n');
            let fits = room_after(item, WIDTH.saturating_sub(self.column + " ,".len())).is_some();
            let gap = if shares_line && fits { Gap::Space } else { Gap::Item };
            self.node(item, gap, indent + INDENT, usize::from(has_commas));
            self.write(if has_commas { "," } else { "" });
        }
        let is_empty = items.is_empty() && !close.leading.contains("//");
        self.node(close, if is_empty { Gap::Nothing } else { Gap::Close }, indent, 0);
    }

    fn comma(&mut self, comma: &Node, is_written: bool) {
        if comma.leading.contains("//") {
            self.carried = comma.leading.trim_end_matches([' ', '\t', '\r', '\n']).to_owned() + "\n";
        }
        if is_written {
            self.write(",");
        }
    }

    /// Writes the comments in `trivia`, then the gap. Returns whether the next token starts a line.
    fn comments(&mut self, trivia: &str, gap: Gap, indent: usize) -> bool {
        let carried = std::mem::take(&mut self.carried);
        let trivia = if carried.is_empty() { trivia.to_owned() } else { carried + trivia.trim_start() };
        let keeps_blanks = matches!(gap, Gap::Item | Gap::Close);
        let (mut breaks, mut has_comment) = (0, false);
        for (at, line) in lines(&trivia).enumerate() {
            breaks += usize::from(at > 0);
            if line.is_empty() {
                continue;
            }
            match at {
                0 if !self.text.is_empty() => self.text.push(' '),
                _ => self.new_line(keeps_blanks && breaks > 1, indent + if gap == Gap::Close { INDENT } else { 0 }),
            }
            self.text += line;
            (breaks, has_comment) = (0, true);
        }
        let on_new_line = has_comment || matches!(gap, Gap::Line | Gap::Item | Gap::Close);
        if on_new_line {
            self.new_line(gap == Gap::Item && breaks > 1, indent);
        } else if gap != Gap::Nothing {
            self.write(" ");
        }
        on_new_line
    }

    fn new_line(&mut self, after_blank: bool, indent: usize) {
        if !self.text.is_empty() {
            self.text += &self.newline.repeat(if after_blank && !self.just_opened { 2 } else { 1 });
        }
        self.text.extend(std::iter::repeat_n(' ', indent));
        (self.column, self.just_opened) = (indent, false);
    }

    fn write(&mut self, text: &str) {
        self.text += text;
        self.column =
            text.rsplit_once('\n').map_or(self.column + text.chars().count(), |(_, last)| last.chars().count());
    }
}
