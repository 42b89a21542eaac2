//! A state file of LoopX 2.1.1, parted into its todos and the owner's prose.

use super::record::Record;
use crate::model::without_bom;
use crate::ports::project::state_file;

/// The words by which it knows a section of todos, and the role of that section.
const HEADINGS: [(&str, &str); 11] = [
    ("todo archive", ARCHIVE),
    ("work archive", ARCHIVE),
    ("completed archive", ARCHIVE),
    ("completed work", ARCHIVE),
    ("完成归档", ARCHIVE),
    ("待办归档", ARCHIVE),
    ("user todo", "user"),
    ("owner review reading queue", "user"),
    ("owner reading queue", "user"),
    ("agent todo", "agent"),
    ("codex todo", "agent"),
];
pub const ARCHIVE: &str = "archive";

#[derive(Default)]
pub struct Document {
    pub objective: Option<String>,
    pub records: Vec<Record>,
    /// The store that the todos were rendered from, and how many changes it had had.
    pub revision: Option<(String, i64)>,
    /// Everything else, with our empty list where the first section of todos was.
    pub prose: String,
    /// The first line with a todo's facts that belong to no todo. To go on would lose that todo, or its safeguards.
    pub stray: Option<usize>,
}

#[derive(Default)]
struct Parser<'a> {
    document: Document,
    /// The role of the section of todos that this line is in.
    role: Option<&'a str>,
    /// Its heading and blank lines, which stay only if prose follows.
    pending: Option<String>,
    /// Indented lines continue the last todo.
    in_todo: bool,
    fence: Option<&'a str>,
    list_at: Option<usize>,
    number: usize,
}

impl Document {
    pub fn parse(text: &str) -> Document {
        let mut parser = Parser::default();
        let line_end = if text.contains('\n') { '\n' } else { '\r' };
        for line in text.split_inclusive(line_end) {
            parser.number += 1;
            parser.read(line);
        }
        let Parser { mut document, list_at, .. } = parser;
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let list = state_file::todos_section().replace('\n', newline);
        match list_at {
            _ if text.contains(state_file::BEGIN) => {}
            Some(at) => document.prose.insert_str(at, &(list + newline)),
            None => document.prose.extend([newline, &list]),
        }
        Document { objective: objective(text), ..document }
    }
}

/// The front matter has it whole, where the registry has one short line.
fn objective(text: &str) -> Option<String> {
    let mut lines = without_bom(text).split(['\n', '\r']).map(str::trim_end).skip_while(|line| line.is_empty());
    lines.next().filter(|line| *line == "---")?;
    let quoted = lines.take_while(|line| *line != "---").find_map(|line| line.strip_prefix("objective:"))?;
    serde_json::from_str(quoted).ok().filter(|objective: &String| !objective.trim().is_empty())
}

impl<'a> Parser<'a> {
    fn read(&mut self, line: &'a str) {
        let bare = without_bom(line).trim();
        let is_facts = bare.contains("<!-- loopx:todo ") && bare.contains("todo_id=");
        if is_facts && !(self.in_todo && comment(bare).is_some()) {
            self.document.stray.get_or_insert(self.number);
        }
        let mark = ["```", "~~~"].into_iter().find(|mark| bare.starts_with(mark));
        if self.fence.is_some() || mark.is_some() {
            self.fence = if self.fence.is_none() { mark } else { self.fence.filter(|open| Some(*open) != mark) };
            return self.keep(line);
        }
        let indented = line.starts_with([' ', '\t']);
        if let Some(heading) = bare.strip_prefix("## ").or(bare.strip_prefix("# ")).filter(|_| !indented) {
            let heading = heading.to_lowercase();
            let known = HEADINGS.iter().find(|(words, _)| bare.starts_with("##") && heading.contains(words));
            (self.role, self.pending, self.in_todo) = (known.map(|(_, role)| *role), None, false);
            match self.role {
                Some(_) => self.pending = Some(line.to_owned()),
                None => return self.keep(line),
            }
            self.list_at.get_or_insert(self.document.prose.len());
        } else if let Some(words) = comment(bare) {
            self.read_comment(words, line);
        } else if let Some((role, (status, text))) = self.role.zip(checkbox(bare)) {
            let mut record = Record::default();
            record.set(if role == ARCHIVE { "archive_state" } else { "role" }, role);
            record.set("status", status);
            record.set("text", text);
            self.document.records.push(record);
            self.in_todo = true;
        } else if bare.is_empty() {
            self.pending.as_mut().unwrap_or(&mut self.document.prose).push_str(line);
        } else if let Some(record) = self.document.records.last_mut().filter(|_| self.in_todo && indented) {
            record.set("text", format!("{} {bare}", record.get("text").unwrap_or_default()));
        } else {
            self.keep(line);
        }
    }

    fn read_comment(&mut self, words: &'a str, line: &str) {
        let value = |key| words.split_whitespace().find_map(|word| word.strip_prefix(key));
        if words.starts_with("todo-region-") {
            self.role = value("role=").filter(|_| words.ends_with("begin"));
            self.in_todo = false;
        } else if words.starts_with("todo-section-projection-") {
            let revision = value("provider_revision=").and_then(|revision| revision.rsplit_once(':'));
            self.document.revision =
                revision.and_then(|(store, cursor)| Some((store.to_owned(), cursor.parse().ok()?)));
        } else if let Some(record) = self.document.records.last_mut().filter(|_| self.in_todo) {
            record.read_words(words);
        } else {
            self.keep(line);
        }
    }

    fn keep(&mut self, line: &str) {
        self.document.prose.extend([&self.pending.take().unwrap_or_default(), line]);
        self.in_todo = false;
    }
}

fn comment(line: &str) -> Option<&str> {
    Some(line.strip_prefix("<!--")?.strip_suffix("-->")?.trim().strip_prefix("loopx:")?.trim())
}

/// The status that a todo's box shows, and its text.
fn checkbox(line: &str) -> Option<(&'static str, &str)> {
    let (mark, text) = line.strip_prefix(['-', '*', '+'])?.trim_start().strip_prefix('[')?.split_once(']')?;
    let status = match mark {
        " " => "open",
        "x" | "X" => "done",
        "-" => "deferred",
        _ => return None,
    };
    text.starts_with(char::is_whitespace).then(|| (status, text.trim()))
}
