//! The owner's document about a goal. LoopX rewrites only the marked section that lists open todos.

use std::fmt::Write;
use std::path::Path;

use crate::model::{AtPath, Result, Todo, clip, one_line};
use crate::ports::files;

pub const BEGIN: &str = "<!-- loopx:open-todos begin -->";
const END: &str = "<!-- loopx:open-todos end -->";

pub fn create(path: &Path, objective: &str) -> Result<()> {
    let objective: String = inert(objective).lines().map(|line| format!("> {line}\n")).collect();
    let sections = "## Acceptance\n\n## Non-Goals\n\n".to_owned() + &todos_section();
    files::replace(path, &format!("# Goal\n\n## Objective\n\n{objective}\n{sections}"))
}

/// With no todo listed yet.
pub fn todos_section() -> String {
    format!("## Open Todos\n\n{BEGIN}\n{END}\n")
}

/// Lists the todos between the marks. A file without the marks is left alone: its owner took them out.
pub fn list_todos(path: &Path, todos: &[Todo], omitted: i64) -> Result<()> {
    let old = files::read_text(path).cannot("read", path)?;
    let Some((before, after)) = around_todos(&old) else { return Ok(()) };
    let mut list = String::from("\n");
    for todo in todos {
        let _ = writeln!(list, "- [ ] {} ({}, {})", inert(&one_line(&clip(&todo.text(), 160))), todo.class, todo.id);
    }
    // No count, so that a long list's file is not rewritten for every todo.
    if omitted > 0 {
        list.push_str("- More are open; `loopx todo list` has them all.\n");
    }
    if old.contains("\r\n") {
        list = list.replace('\n', "\r\n");
    }
    let (kept, old_ending) = old.split_at(before.len() + BEGIN.len());
    match [&list, END, after].concat() {
        ending if ending == old_ending => Ok(()),
        ending if after.trim().is_empty() => files::replace_ending(path, kept.len(), old_ending.len(), &ending),
        // The owner's words after the list move with it, and must survive a crash.
        ending => files::replace(path, &(kept.to_owned() + &ending)),
    }
}

/// The owner's own part of the document.
pub fn without_todos(text: &str) -> String {
    around_todos(text).map_or_else(|| text.to_owned(), |(before, after)| [before, BEGIN, END, after].concat())
}

fn around_todos(text: &str) -> Option<(&str, &str)> {
    let (before_end, after) = text.split_once(END)?;
    Some((before_end.rsplit_once(BEGIN)?.0, after))
}

/// Text that can open neither a mark nor a tag.
fn inert(text: &str) -> String {
    text.replace('<', "&lt;")
}
