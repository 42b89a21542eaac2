//! The one way in which a todo is completed or superseded.

use loopx_generated::{AgentShell, Change, Continuation, GateOutcome, Heir, QUESTIONS_SHOWN, Role, TodoEvent};

use super::{Actor, Board, ending, gates, judges, lifecycle, todos};
use crate::model::{Argv, Completion, Result, Todo, digest, refuse};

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
        let Finish { evidence, reason, answer, outcome, declares, .. } = self;
        let said = (self.event(), actor.agent, evidence, reason, answer, outcome, declares, successors);
        digest(&[&serde_json::to_string(&said).expect("it is plain data")])
    }

    fn change(&self, board: &Board, todo: &Todo, actor: Actor) -> Result<Change> {
        let repeats = todo.completion.as_ref().is_some_and(|end| end.request == self.request(actor));
        let (gives_outcome, gives_successor) = (self.outcome.is_some(), !self.successors.is_empty());
        Ok(Change { gives_outcome, gives_successor, repeats, ..lifecycle::change(board, todo, self.event(), actor)? })
    }
}

/// What must pass before [`apply`]. It refuses what that would, so no check runs in vain.
pub fn judges(board: &Board, todo: &Todo, actor: Actor, finish: &Finish) -> Result<Vec<Argv>> {
    lifecycle::next_status(board, todo, &finish.change(board, todo, actor)?)?;
    if let Some((terms, outcome)) = todo.gate.as_ref().zip(finish.outcome) {
        terms.closing(outcome).may_close().map_err(|refusal| refusal.fill(&board.about().todo(Some(&todo.id))))?;
        if outcome == GateOutcome::Answer && finish.answer.is_none() {
            refuse!("the outcome `answer` needs its words; give --answer");
        }
    }
    if todo.completion.is_some() || finish.supersede {
        return Ok(Vec::new());
    }
    if todo.class.role() == Role::Agent {
        judges::sound_settings(board)?;
    }
    Ok(judges::for_completion(board, todo))
}

/// `passed` are the commands that have just passed. Returns false for an exact repeat, which changes nothing.
pub fn apply(board: &mut Board, todo: &mut Todo, actor: Actor, finish: Finish, passed: &[Argv]) -> Result<bool> {
    if !judges(board, todo, actor, &finish)?.iter().all(|judge| passed.contains(judge)) {
        refuse!("the validator or check of {} has not passed; complete it again", todo.id);
    }
    if todo.completion.is_some() {
        return Ok(false);
    }
    lifecycle::enact(board, todo, actor, finish.change(board, todo, actor)?)?;
    let mut end = Completion {
        at: board.now,
        by: actor.agent.cloned(),
        shell: finish.shell.filter(|_| todo.gate.is_some()),
        request: finish.request(actor),
        workspace: finish.workspace,
        evidence: finish.evidence.map(|evidence| board.site.mask(&evidence).into_owned()),
        outcome: finish.outcome,
        superseded: finish.supersede,
        superseded_by: None,
    };
    (todo.resume_when, todo.reason, todo.answers) = (Vec::new(), finish.reason, Vec::new());
    todo.note = finish.note.or(todo.note.take());
    if !finish.successors.is_empty() {
        // It is stored as done first, so that a successor may have the same text.
        todo.completion = Some(end.clone());
        todos::save(board, todo)?;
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
        let added = todos::add_all(board, successors)?;
        end.superseded_by = added.first().filter(|_| finish.supersede).cloned();
        todo.no_followup = false;
        todo.successor_ids.extend(added);
    }
    todo.completion = Some(end);
    todo.no_followup =
        finish.declares.map_or(todo.no_followup && !finish.supersede, |it| it == Continuation::NoFollowup);
    todos::save(board, todo)?;
    if todo.relayed_by().is_some() {
        board.state.relayed.insert(0, todo.id.clone());
        board.state.relayed.truncate(QUESTIONS_SHOWN as usize);
    }
    lifecycle::release_followers(board, todo)?;
    gates::enact_decision(board, todo, finish.answer)?;
    if todo.has_last_word() {
        ending::declare(board, finish.declares.or(todo.no_followup.then_some(Continuation::NoFollowup)));
    }
    Ok(true)
}
