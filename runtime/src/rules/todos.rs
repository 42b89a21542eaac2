//! Finding, listing and adding todos.

use std::collections::HashSet;

use loopx_generated::{Addition, Priority, Role, SHOW_TODOS, TODO_MAX_CHARS, TaskClass, TodoStatus};

use super::{Access, Board, coverage, ending, standing};
use crate::model::{Link, Result, ResumeWhen, Todo, TodoId, refuse};

pub struct Added {
    pub todo: Todo,
    /// False if an unfinished todo already said the same.
    pub new: bool,
}

/// Parts a text from the `[P0]` before it. `stated` is a priority given in another way.
pub fn split_priority(text: &str, stated: Option<Priority>) -> Result<(String, Option<Priority>)> {
    let text = text.trim();
    let bracket = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let is_priority = |word: &str| word.strip_prefix(['P', 'p']).is_some_and(|rank| rank.parse::<u32>().is_ok());
    let (title, written) = match bracket.filter(|(word, _)| is_priority(word.trim())) {
        None => (text, None),
        Some((word, title)) => match word.trim().parse::<Priority>() {
            Ok(priority) => (title.trim(), Some(priority)),
            Err(why) => refuse!("the priority [{word}]: {why}"),
        },
    };
    if let (Some(written), Some(stated)) = (written, stated)
        && written != stated
    {
        refuse!("the text begins with [{written}] but the priority given is {stated}; keep one of them");
    }
    match title.chars().count() {
        0 => refuse!("a todo needs some text"),
        length if length as i64 > TODO_MAX_CHARS => {
            refuse!("the text has {length} characters, and a todo may have {TODO_MAX_CHARS}; put the rest in a file")
        }
        _ => Ok((title.to_owned(), written.or(stated))),
    }
}

/// The todo with this id, or with the only id that starts so, as it stands now.
pub fn get(board: &Board, typed: &str) -> Result<Todo> {
    let typed = typed.trim();
    let mut found = Vec::from_iter(board.store.todo(&typed.into())?);
    let lower = typed.to_ascii_lowercase();
    let start = lower.strip_prefix(TodoId::PREFIX).unwrap_or(&lower);
    if found.is_empty() && !start.is_empty() {
        found = board.store.todos_starting(&format!("{}{start}", TodoId::PREFIX))?;
    }
    if let [one, other] = &found[..] {
        refuse!("`{typed}` starts several ids, such as {} and {}; give more of it", one.id, other.id);
    }
    match found.pop() {
        Some(todo) => as_it_stands(board, todo),
        None => {
            refuse!("there is no todo `{typed}`; `{}` shows them", SHOW_TODOS.fill(&board.about().goal()))
        }
    }
}

fn as_it_stands(board: &Board, mut todo: Todo) -> Result<Todo> {
    if board.drift.contains_key(&todo.id) {
        standing::derive(board, &mut todo)?;
    }
    Ok(todo)
}

/// A page of todos by status, the owner's before the agents', and how many there are in all.
pub fn list(board: &Board, roles: &[Role], statuses: &[TodoStatus], skip: i64, limit: i64) -> Result<(Vec<Todo>, i64)> {
    let (mut page, mut total) = (Vec::new(), 0);
    for &status in statuses {
        for &role in roles.iter().rev() {
            let (count, room) = (board.state.shelved(status, role), limit - page.len() as i64);
            if count > 0 && room > 0 && skip < total + count {
                for todo in board.store.shelf(status, role, (skip - total).max(0), room)? {
                    page.push(Todo { status, ..as_it_stands(board, todo)? });
                }
            }
            total += count;
        }
    }
    Ok((page, total))
}

/// An agent's todo from a text that may begin with its priority.
pub fn draft(board: &Board, text: &str, priority: Option<Priority>, action_kind: Option<&str>) -> Result<Todo> {
    let (title, priority) = split_priority(text, priority)?;
    let draft = Todo::draft(title, TaskClass::AdvancementTask, board.now);
    Ok(Todo { priority: priority.unwrap_or(draft.priority), action_kind: action_kind.map(str::to_owned), ..draft })
}

pub fn twin_of(board: &Board, draft: &Todo) -> Result<Option<Todo>> {
    Ok(board.store.linked(Link::Text(draft))?.into_iter().next())
}

pub fn add(board: &mut Board, mut todo: Todo) -> Result<Added> {
    if let Some(twin) = twin_of(board, &todo)? {
        if !keeps_safeguards(&twin, &todo) {
            refuse!(
                "{} has the same text but not the same requirements, validator or condition; supersede it, or reword this one",
                twin.id
            );
        }
        return Ok(Added { todo: twin, new: false });
    }
    while board.store.todo(&todo.id)?.is_some() {
        todo.id = TodoId::random();
    }
    board.state.todos_written += 1;
    todo.seq = board.state.todos_written;
    todo.approved_scopes = coverage::lasting_approvals(board, &todo)?;
    save(board, &mut todo)?;
    for mut covered in coverage::covered_by(board, &todo)? {
        standing::requeue(board, &mut covered)?;
    }
    if todo.standing.live() {
        let facts = Addition { role: todo.class.role(), declared: ending::facts(board).declared };
        (board.state.declared, board.state.closeout) =
            (board.state.declared.filter(|_| facts.keeps_declaration().value), None);
    }
    Ok(Added { todo, new: true })
}

/// Adds drafts in order, and returns their ids.
pub fn add_all(board: &mut Board, drafts: Vec<Todo>) -> Result<Vec<TodoId>> {
    drafts.into_iter().map(|draft| Ok(add(board, draft)?.todo.id)).collect()
}

/// Stores a todo as a change to the plan.
pub fn save(board: &mut Board, todo: &mut Todo) -> Result<()> {
    todo.updated_at = board.now;
    board.state.changes += 1;
    board.state.outside_changes += i64::from(board.access != Access::Turn);
    standing::requeue(board, todo)
}

pub fn conditions(board: &Board, typed: &[String], id: Option<&TodoId>) -> Result<Vec<ResumeWhen>> {
    typed.iter().map(|typed| condition(board, typed.parse()?, id)).collect()
}

/// Checks that a resume condition for the todo `id` is one that can come true.
pub fn condition(board: &Board, condition: ResumeWhen, id: Option<&TodoId>) -> Result<ResumeWhen> {
    let awaited = match condition {
        ResumeWhen::TodoDone(typed) => get(board, &typed)?,
        time => return Ok(time),
    };
    if awaited.completion.is_some() && !awaited.satisfies_followers() {
        refuse!("{} was superseded or refused, so it will never be done; wait for another todo", awaited.id);
    }
    // Nothing can wait for a todo that is not stored yet, so a chain is built in linear time.
    let (mut left, mut seen) = (Vec::from_iter(id.map(|_| awaited.id.clone())), HashSet::new());
    while let Some((next, id)) = left.pop().zip(id) {
        if next == *id {
            refuse!("waiting for {} would make a cycle: it already waits for {id}, or is that todo", awaited.id);
        }
        if let Some(todo) = board.store.todo(&next)?.filter(|_| seen.insert(next)) {
            left.extend(todo.awaited().cloned());
        }
    }
    Ok(ResumeWhen::TodoDone(awaited.id))
}

/// Whether handing back `twin` in place of `wanted` drops nothing that guards the work.
fn keeps_safeguards(twin: &Todo, wanted: &Todo) -> bool {
    fn has_all<T: PartialEq>(have: &[T], want: &[T]) -> bool {
        want.iter().all(|item| have.contains(item))
    }
    has_all(&twin.required_scopes, &wanted.required_scopes)
        && has_all(&twin.required_capabilities, &wanted.required_capabilities)
        && has_all(&twin.required_write_scopes, &wanted.required_write_scopes)
        && has_all(twin.validator.as_slice(), wanted.validator.as_slice())
        && has_all(&twin.resume_when, &wanted.resume_when)
}
