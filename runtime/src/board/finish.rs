//! The one way in which a todo is completed or superseded.

use loopx_generated::*;

use super::lifecycle::Particulars;
use super::{Actor, Board};
use crate::Result;
use crate::error::refuse;
use crate::privacy::mask;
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
    /// The agent from whose shell the request comes.
    pub shell: Option<AgentShell>,
    /// The fingerprint of the workspace that its judges passed.
    pub workspace: Option<String>,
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
        let (gives_outcome, gives_successor) = (self.outcome.is_some(), !self.successors.is_empty());
        Particulars { gives_outcome, gives_successor, repeats, gives_condition: false }
    }
}

impl Board<'_> {
    /// What must pass before [`Board::finish`]. It refuses what that would, so no check runs in vain.
    pub fn judges_for(&self, todo: &Todo, actor: Actor, finish: &Finish) -> Result<Vec<Vec<String>>> {
        self.next_status(todo, &self.change(todo, finish.event(), actor, finish.particulars(todo, actor))?)?;
        if let Some((terms, outcome)) = todo.gate.as_ref().zip(finish.outcome) {
            let closing = terms.closing(outcome, finish.answer.is_some());
            closing.may_close().map_err(|refusal| self.phrases().todo(Some(&todo.id)).refusal(refusal))?;
        }
        if todo.completion.is_some() || finish.supersede {
            return Ok(Vec::new());
        }
        if todo.class.role() == Role::Agent {
            self.sound_settings()?;
        }
        Ok(self.completion_judges(todo))
    }

    /// `passed` are the commands that have just passed. Returns false for an exact repeat, which changes nothing.
    pub fn finish(&mut self, todo: &mut Todo, actor: Actor, finish: Finish, passed: &[Vec<String>]) -> Result<bool> {
        if !self.judges_for(todo, actor, &finish)?.iter().all(|judge| passed.contains(judge)) {
            refuse!("the validator or check of {} has not passed; complete it again", todo.id);
        }
        if todo.completion.is_some() {
            return Ok(false);
        }
        self.apply_saying(todo, finish.event(), actor, finish.particulars(todo, actor))?;
        let mut end = Completion {
            at: self.now,
            by: actor.agent.map(str::to_owned),
            shell: finish.shell.filter(|_| todo.gate.is_some()),
            request: finish.request(actor),
            workspace: finish.workspace,
            evidence: finish.evidence.map(|evidence| mask(&evidence).into_owned()),
            outcome: finish.outcome,
            superseded: finish.supersede,
            superseded_by: None,
        };
        (todo.resume_when, todo.reason, todo.answers) = (Vec::new(), finish.reason, Vec::new());
        todo.note = finish.note.or(todo.note.take());
        if !finish.successors.is_empty() {
            // It is stored as done first, so that a successor may have the same text.
            todo.completion = Some(end.clone());
            self.save(todo)?;
            let mut successors = finish.successors;
            let inherits = |heir: &&mut Todo| {
                let same_text = heir.title.eq_ignore_ascii_case(&todo.title);
                let (supersedes, by_owner) = (finish.supersede, actor.agent.is_none());
                Heir { same_text, of_gate: todo.gate.is_some(), supersedes, by_owner }.inherits().value
            };
            for heir in successors.iter_mut().filter(inherits) {
                (heir.validator, heir.validator_by_agent) = (todo.validator.clone(), todo.validator_by_agent);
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
        if todo.relayed_by().is_some() {
            self.state.relayed.insert(0, todo.id.clone());
            self.state.relayed.truncate(QUESTIONS_SHOWN as usize);
        }
        self.release_followers(todo)?;
        self.enact_decision(todo, finish.answer)?;
        if todo.has_last_word() {
            self.declare(finish.declares.or(todo.no_followup.then_some(Continuation::NoFollowup)));
        }
        Ok(true)
    }
}
