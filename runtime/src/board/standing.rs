//! Keeps each todo indexed under the standing that the spec gives it.
//!
//! A standing is stored when its todo is saved, but time, a new write scope or a new spec can change it without a
//! save. A writer stores those changes before it does anything else; a reader lays them over the index.

use std::collections::HashSet;

use jiff::Timestamp;
use loopx_generated::*;

use super::Board;
use crate::Result;
use crate::state::{ResumeWhen, Todo};
use crate::store::Row;
use crate::text::digest;

/// The todos whose stored standing a reader cannot trust, as they stand now.
#[derive(Default)]
pub(super) struct Drift {
    pub todos: Vec<Todo>,
    pub ids: HashSet<String>,
}

impl Board<'_> {
    pub fn todo_facts(&self, todo: &Todo) -> Result<TodoFacts> {
        let (mut for_time, mut for_todo) = (false, false);
        for condition in &todo.resume_when {
            match condition {
                ResumeWhen::At(time) => for_time |= *time > self.now,
                ResumeWhen::TodoDone(id) => for_todo |= !self.tx.todo(id)?.is_some_and(|it| it.satisfies_followers()),
            }
        }
        let resumes_on = match todo.resume_when[..] {
            [] => ResumesOn::Nothing,
            _ if for_todo => ResumesOn::Todo,
            _ => ResumesOn::Time,
        };
        let condition_met = !todo.resume_when.is_empty() && !for_time && !for_todo;
        let approved = |scope: &_| todo.approved_scopes.contains(scope);
        let monitor = todo.monitor.as_ref();
        Ok(TodoFacts {
            class: todo.class,
            status: todo.status,
            resumes_on,
            condition_met,
            stops_agents: todo.gate.as_ref().is_some_and(|gate| gate.reach.stops_agents()),
            covered: todo.completion.is_none() && self.is_covered(todo)?,
            unapproved: !todo.required_scopes.iter().all(approved),
            ungranted: !todo.capability_scopes().all(|scope| approved(&scope))
                || self.path_out_of_scope(todo).is_some(),
            due: monitor.is_some_and(|monitor| monitor.next_due_at <= self.now),
            expired: monitor.and_then(|monitor| monitor.expires_at).is_some_and(|expiry| expiry <= self.now),
            watch_only: monitor.is_some_and(|monitor| monitor.watch_only),
        })
    }

    pub fn path_out_of_scope<'t>(&self, todo: &'t Todo) -> Option<&'t String> {
        todo.required_write_scopes.iter().find(|path| !self.goal.write_scope().allows(path))
    }

    /// Derives the standing and the next wake. A todo whose condition has come is open again.
    pub fn derive(&self, todo: &mut Todo) -> Result<()> {
        let facts = self.todo_facts(todo)?;
        todo.standing = facts.standing().value;
        if facts.active() && !std::mem::take(&mut todo.resume_when).is_empty() {
            todo.status = TodoStatus::Open;
        }
        let resume = todo.resume_when.iter().filter_map(|condition| match condition {
            ResumeWhen::At(time) => Some(*time),
            ResumeWhen::TodoDone(_) => None,
        });
        let watch = todo.monitor.iter().flat_map(|monitor| [Some(monitor.next_due_at), monitor.expires_at]).flatten();
        todo.wake_at = resume.chain(watch).filter(|time| *time > self.now && todo.standing.live()).min();
        Ok(())
    }

    /// Stores a todo with what is derived from it. It does not count as a change to the plan.
    pub(super) fn requeue(&mut self, todo: &mut Todo) -> Result<()> {
        let before = self.tx.todo(&todo.id)?;
        self.derive(todo)?;
        if before.as_ref() == Some(todo) {
            return Ok(());
        }
        if let Some(before) = &before {
            self.state.count(before, -1);
        }
        self.state.count(todo, 1);
        if PAST_DUE.contains(&todo.standing) {
            self.state.queued_at = self.state.queued_at.max(Some(self.now));
        }
        let listed = |todo: &Todo| (todo.status, todo.text());
        self.listing_changed |= before.as_ref().map(listed) != Some(listed(todo));
        self.tx.put_todo(before.as_ref(), todo)
    }

    pub(super) fn catch_up(&mut self, to_write: bool) -> Result<()> {
        let scope = self.goal.coordination.write_scope.iter().map(String::as_str);
        let under = digest(&scope.chain([FINGERPRINT]).collect::<Vec<_>>());
        let stale = if self.state.queued_under == under { self.moved_by_time()? } else { self.moved_at_all(to_write)? };
        for mut todo in stale {
            if to_write {
                self.requeue(&mut todo)?;
            } else if self.drift.ids.insert(todo.id.clone()) {
                let status = todo.status;
                self.state.count(&todo, -1);
                self.derive(&mut todo)?;
                // Lists page by the stored status, so its counts stay as they are.
                self.state.count(&Todo { status, ..todo.clone() }, 1);
                self.drift.todos.push(todo);
            }
        }
        self.state.queued_under = under;
        Ok(())
    }

    fn moved_by_time(&self) -> Result<Vec<Todo>> {
        let mut stale = self.tx.todos_waking_by(self.now)?;
        if self.state.queued_at.is_some_and(|then| then > self.now) {
            for &standing in PAST_DUE {
                stale.extend(self.tx.todos_standing(standing)?);
            }
        }
        Ok(stale)
    }

    /// Looks at every todo. A new spec may also rank it, or count its capabilities, otherwise than its row does.
    fn moved_at_all(&self, to_write: bool) -> Result<Vec<Todo>> {
        let mut stale = Vec::new();
        self.tx.each_todo(|Row { doc: stored, well_filed }| {
            if to_write && !well_filed {
                self.tx.refile_todo(&stored)?;
            }
            if stored.standing != Standing::Done {
                let mut derived = stored.clone();
                self.derive(&mut derived)?;
                stale.extend((derived != stored || !well_filed).then_some(stored));
            }
            Ok(())
        })?;
        Ok(stale)
    }

    /// When a todo is next woken by time.
    pub fn first_wake(&self) -> Result<Option<Timestamp>> {
        let indexed = self.tx.first_wake_after(self.now)?;
        Ok(self.drift.todos.iter().filter_map(|todo| todo.wake_at).chain(indexed).min())
    }
}
