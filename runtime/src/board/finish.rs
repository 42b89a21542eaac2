//! The one way in which a todo is completed or superseded.

use loopx_generated::*;

use super::lifecycle::Particulars;
use super::{Actor, Board};
use crate::Result;
use crate::error::refuse;
use crate::state::{Completion, Todo};
use crate::text::digest;

#[derive(Clone, Default)]
pub struct Finish {
    pub supersede: bool,
    pub evidence: Option<String>,
    pub reason: Option<String>,
    pub note: Option<String>,
    pub outcome: Option<GateOutcome>,
    pub answer: Option<String>,
    /// What the request itself says follows.
    pub declares: Option<Continuation>,
    /// Drafts of new todos.
    pub successors: Vec<Todo>,
}

impl Finish {
    fn event(&self) -> TodoEvent {
        if self.supersede { TodoEvent::Supersede } else { TodoEvent::Complete }
    }

    fn request(&self, actor: Actor) -> String {
        let successors: Vec<_> = self.successors.iter().map(Todo::text).collect();
        let said = (
            self.event(),
            actor.agent,
            &self.evidence,
            &self.reason,
            &self.answer,
            self.outcome,
            self.declares,
            successors,
        );
        digest(&[&serde_json::to_string(&said).expect("it is plain data")])
    }

    fn particulars(&self, todo: &Todo, actor: Actor) -> Particulars {
        let repeats = todo.completion.as_ref().is_some_and(|end| end.request == self.request(actor));
        Particulars { gives_outcome: self.outcome.is_some(), repeats, gives_condition: false }
    }
}

impl Board<'_> {
    /// The validator that must pass before [`Board::finish`]. It refuses what that would, so no check runs in vain.
    pub fn validator_for<'t>(&self, todo: &'t Todo, actor: Actor, finish: &Finish) -> Result<Option<&'t [String]>> {
        self.next_status(todo, &self.change(todo, finish.event(), actor, finish.particulars(todo, actor))?)?;
        Ok(todo.validator.as_deref().filter(|_| todo.completion.is_none() && !finish.supersede))
    }

    /// `passed` is the validator that has just passed. Returns false for an exact repeat, which changes nothing.
    pub fn finish(&mut self, todo: &mut Todo, actor: Actor, finish: Finish, passed: Option<&[String]>) -> Result<bool> {
        if self.validator_for(todo, actor, &finish)?.is_some_and(|validator| Some(validator) != passed) {
            refuse!("the validator of {} has not passed; complete it again", todo.id);
        }
        if todo.completion.is_some() {
            return Ok(false);
        }
        self.apply_saying(todo, finish.event(), actor, finish.particulars(todo, actor))?;
        let mut end = Completion {
            at: self.now,
            by: actor.agent.map(str::to_owned),
            request: finish.request(actor),
            evidence: finish.evidence,
            outcome: finish.outcome,
            superseded: finish.supersede,
            superseded_by: None,
        };
        (todo.resume_when, todo.reason, todo.answers) = (None, finish.reason, Vec::new());
        todo.note = finish.note.or(todo.note.take());
        if !finish.successors.is_empty() {
            // It is stored as done first, so that a successor may have the same text.
            todo.completion = Some(end.clone());
            self.save(todo)?;
            let mut successors = finish.successors;
            let inherits = |heir: &&mut Todo| {
                let same_text = heir.title.eq_ignore_ascii_case(&todo.title);
                Heir { same_text, of_gate: todo.gate.is_some() }.inherits().value
            };
            for heir in successors.iter_mut().filter(inherits) {
                heir.required_scopes = todo.required_scopes.clone();
                heir.required_capabilities = todo.required_capabilities.clone();
                heir.required_write_scopes = todo.required_write_scopes.clone();
            }
            let added = self.add_all(successors)?;
            end.superseded_by = added.first().filter(|_| finish.supersede).cloned();
            todo.no_followup = false;
            todo.successor_ids.extend(added);
        }
        todo.completion = Some(end);
        todo.no_followup =
            finish.declares.map_or(todo.no_followup && !finish.supersede, |it| it == Continuation::NoFollowup);
        self.save(todo)?;
        self.release_followers(todo)?;
        self.enact_decision(todo, finish.answer)?;
        if todo.has_last_word() {
            self.declare(finish.declares.or(todo.no_followup.then_some(Continuation::NoFollowup)));
        }
        Ok(true)
    }
}
