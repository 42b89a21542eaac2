//! Finding, listing and adding todos.

use std::collections::HashSet;

use loopx_generated::*;

use super::Board;
use crate::Result;
use crate::error::refuse;
use crate::state::{Link, ResumeWhen, Todo};

const ID_PREFIX: &str = "todo_";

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

impl Board<'_> {
    /// The todo with this id, or with the only id that starts so, as it stands now.
    pub fn todo(&self, typed: &str) -> Result<Todo> {
        let typed = typed.trim();
        let mut found = Vec::from_iter(self.tx.todo(typed)?);
        let lower = typed.to_ascii_lowercase();
        let start = lower.strip_prefix(ID_PREFIX).unwrap_or(&lower);
        if found.is_empty() && !start.is_empty() {
            found = self.tx.todos_starting(&format!("{ID_PREFIX}{start}"))?;
        }
        if let [one, other] = &found[..] {
            refuse!("`{typed}` starts several ids, such as {} and {}; give more of it", one.id, other.id);
        }
        match found.pop() {
            Some(todo) => self.as_it_stands(todo),
            None => {
                refuse!("there is no todo `{typed}`; `{}` shows them", self.phrases().fill("{loopx} todo list {goal}"))
            }
        }
    }

    fn as_it_stands(&self, mut todo: Todo) -> Result<Todo> {
        if self.drift.ids.contains(&todo.id) {
            self.derive(&mut todo)?;
        }
        Ok(todo)
    }

    /// A page of todos by status, the owner's before the agents', and how many there are in all.
    pub fn list(&self, roles: &[Role], statuses: &[TodoStatus], skip: i64, limit: i64) -> Result<(Vec<Todo>, i64)> {
        let (mut page, mut total) = (Vec::new(), 0);
        for &status in statuses {
            for &role in roles.iter().rev() {
                let (count, room) = (self.state.shelved(status, role), limit - page.len() as i64);
                if count > 0 && room > 0 && skip < total + count {
                    for todo in self.tx.shelf(status, role, (skip - total).max(0), room)? {
                        page.push(Todo { status, ..self.as_it_stands(todo)? });
                    }
                }
                total += count;
            }
        }
        Ok((page, total))
    }

    /// An agent's todo from a text that may begin with its priority.
    pub fn draft(&self, text: &str, priority: Option<Priority>, action_kind: Option<&str>) -> Result<Todo> {
        let (title, priority) = split_priority(text, priority)?;
        let draft = Todo::draft(title, TaskClass::AdvancementTask, self.now);
        Ok(Todo { priority: priority.unwrap_or(draft.priority), action_kind: action_kind.map(str::to_owned), ..draft })
    }

    pub fn twin_of(&self, draft: &Todo) -> Result<Option<Todo>> {
        Ok(self.tx.linked(Link::Text(draft))?.into_iter().next())
    }

    pub fn add(&mut self, mut todo: Todo) -> Result<Added> {
        if let Some(twin) = self.twin_of(&todo)? {
            if !keeps_safeguards(&twin, &todo) {
                refuse!(
                    "{} has the same text but not the same requirements, validator or condition; supersede it, or reword this one",
                    twin.id
                );
            }
            return Ok(Added { todo: twin, new: false });
        }
        while todo.id.is_empty() || self.tx.todo(&todo.id)?.is_some() {
            todo.id = format!("{ID_PREFIX}{:012x}", fastrand::u64(..1 << 48));
        }
        self.state.todos_written += 1;
        todo.seq = self.state.todos_written;
        todo.approved_scopes = self.lasting_approvals(&todo)?;
        self.save(&mut todo)?;
        for mut covered in self.covered_by(&todo)? {
            self.requeue(&mut covered)?;
        }
        if todo.standing.live() {
            let facts = Addition { role: todo.class.role(), declared: self.ending().declared };
            (self.state.declared, self.state.closeout) =
                (self.state.declared.filter(|_| facts.keeps_declaration().value), None);
        }
        Ok(Added { todo, new: true })
    }

    /// Adds drafts in order, and returns their ids.
    pub fn add_all(&mut self, drafts: Vec<Todo>) -> Result<Vec<String>> {
        drafts.into_iter().map(|draft| Ok(self.add(draft)?.todo.id)).collect()
    }

    /// Stores a todo as a change to the plan.
    pub fn save(&mut self, todo: &mut Todo) -> Result<()> {
        todo.updated_at = self.now;
        self.state.changes += 1;
        self.state.outside_changes += i64::from(!self.in_turn);
        self.requeue(todo)
    }

    pub fn conditions(&self, typed: &[String], id: &str) -> Result<Vec<ResumeWhen>> {
        typed.iter().map(|typed| self.condition(typed.parse()?, id)).collect()
    }

    /// Checks that a resume condition for the todo `id` is one that can come true.
    pub fn condition(&self, condition: ResumeWhen, id: &str) -> Result<ResumeWhen> {
        let awaited = match condition {
            ResumeWhen::TodoDone(typed) => self.todo(&typed)?,
            time => return Ok(time),
        };
        if awaited.completion.is_some() && !awaited.satisfies_followers() {
            refuse!("{} was superseded or refused, so it will never be done; wait for another todo", awaited.id);
        }
        // Nothing can wait for a todo that has no id yet, so a chain is built in linear time.
        let (mut left, mut seen) = (Vec::from_iter((!id.is_empty()).then(|| awaited.id.clone())), HashSet::new());
        while let Some(next) = left.pop() {
            if next == id {
                refuse!("waiting for {} would make a cycle: it already waits for {id}, or is that todo", awaited.id);
            }
            if let Some(todo) = self.tx.todo(&next)?.filter(|_| seen.insert(next)) {
                left.extend(todo.awaited().map(str::to_owned));
            }
        }
        Ok(ResumeWhen::TodoDone(awaited.id))
    }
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
