//! Which todos a gate covers, and what its outcome does to them.

use loopx_generated::*;

use super::{Actor, Board};
use crate::Result;
use crate::state::{DecisionScope, GateTerms, Link, Todo, say_last};

fn scope_of(gate: &Todo) -> Option<&DecisionScope> {
    gate.gate.as_ref()?.scope.as_ref()
}

impl Board<'_> {
    /// Whether an undecided gate covers a todo.
    pub(super) fn is_covered(&self, todo: &Todo) -> Result<bool> {
        for required in todo.scopes() {
            if !self.gates_on(&required, |kind, key| Link::Asks(kind, key))?.is_empty() {
                return Ok(true);
            }
        }
        Ok(!self.tx.linked(Link::About(&todo.id))?.is_empty())
    }

    /// The scopes of a new todo whose latest lasting decision was an approval.
    pub(super) fn lasting_approvals(&self, todo: &Todo) -> Result<Vec<DecisionScope>> {
        let mut approved = Vec::new();
        for required in todo.scopes() {
            let decided = self.gates_on(&required, |kind, key| Link::Decided(kind, key))?;
            let latest = decided.iter().max_by_key(|gate| (gate.completion.as_ref().map(|end| end.at), gate.seq));
            if latest.is_some_and(Todo::satisfies_followers) {
                approved.push(required);
            }
        }
        Ok(approved)
    }

    fn gates_on(&self, required: &DecisionScope, link: fn(ScopeKind, &str) -> Link) -> Result<Vec<Todo>> {
        let mut gates = self.tx.linked(link(required.kind, &required.key))?;
        gates.extend(self.tx.linked(link(required.kind, DecisionScope::ANY_KEY))?);
        gates.retain(|gate| scope_of(gate).is_some_and(|scope| scope.covers(required)));
        Ok(gates)
    }

    /// The unfinished todos that a gate covers by its scope or names.
    pub(super) fn covered_by(&self, gate: &Todo) -> Result<Vec<Todo>> {
        let Some(terms) = &gate.gate else { return Ok(Vec::new()) };
        let mut todos = Vec::new();
        if let Some(scope) = terms.scope.as_ref().filter(|_| terms.reach != Reach::Todo) {
            todos = self.tx.linked(Link::Requires(scope.kind, &scope.key))?;
            todos.retain(|todo| todo.scopes().any(|required| scope.covers(&required)));
        }
        if let Some(id) = terms.todo_id.as_ref().filter(|id| !todos.iter().any(|todo| todo.id == **id)) {
            todos.extend(self.tx.todo(id)?.filter(|todo| todo.completion.is_none()));
        }
        Ok(todos)
    }

    /// Acts on a gate that was just closed, and passes the owner's words on.
    pub(super) fn enact_decision(&mut self, gate: &Todo, answer: Option<String>) -> Result<()> {
        let outcome = gate.completion.as_ref().and_then(|end| end.outcome);
        let verdict = outcome.map_or("redirect", GateOutcome::as_str);
        let told = match (&gate.gate, answer) {
            (None, None) => return Ok(()),
            (None, Some(words)) => format!("About \"{}\" the owner said: {words}", gate.title),
            (Some(_), None) => format!("To \"{}\" the owner answered: {verdict}", gate.title),
            (Some(_), Some(words)) if outcome == Some(GateOutcome::Answer) => {
                format!("To \"{}\" the owner answered: {words}", gate.title)
            }
            (Some(_), Some(words)) => format!("To \"{}\" the owner answered: {verdict}. {words}", gate.title),
        };
        let told = told + &gate.relayed_by().map(|agent| format!(" (relayed by {agent})")).unwrap_or_default();
        let (covered, approved) = (self.covered_by(gate)?, gate.satisfies_followers());
        let answer = Answered { approved, covers_todos: !covered.is_empty() };
        if answer.tells_all().value {
            for agent in self.goal.agents().iter().filter(|agent| ["", agent].contains(&gate.claimant())) {
                self.change_agent(agent, |state| say_last(&mut state.answers, told.clone()))?;
            }
        }
        for mut todo in covered {
            let decided = |required: &DecisionScope| scope_of(gate).is_some_and(|scope| scope.covers(required));
            say_last(&mut todo.answers, told.clone());
            todo.approved_scopes.retain(|scope| !decided(scope));
            let granted: Vec<_> = todo.scopes().filter(|scope| approved && decided(scope)).collect();
            todo.approved_scopes.extend(granted);
            let facts = Ruling {
                approved,
                status: todo.status,
                refused: todo.refused,
                lacks_scope: todo.missing_scope().is_some(),
                named: gate.gate.as_ref().is_some_and(|terms| terms.todo_id.as_ref() == Some(&todo.id)),
            };
            let ruling = facts.ruling().value;
            if ruling != Move::Keep {
                let reason = (!approved).then(|| format!("the owner's answer to {} was: {verdict}", gate.id));
                self.set_aside(&mut todo, ruling.event(), Actor::default(), Vec::new(), reason)?;
                todo.refused = !approved;
            }
            self.save(&mut todo)?;
        }
        Ok(())
    }

    /// Opens a host's question as a gate on its todo alone, or on its agent if it had no todo.
    pub fn ask(&mut self, question: &str, agent: &str, about: Option<&Todo>) -> Result<()> {
        let agents = self.goal.agents().len() as i64;
        let facts = GateRequest {
            asked_about_todo: about.is_some(),
            global: false,
            names_agent: true,
            has_scope: false,
            agents,
        };
        let terms = GateTerms {
            reach: facts.reach().map_err(|refusal| self.phrases().refusal(refusal))?.value,
            blocks_agent: about.is_none().then(|| agent.to_owned()),
            scope: about.and_then(Todo::missing_scope),
            todo_id: about.map(|todo| todo.id.clone()),
        };
        // The host chose the words, so they need not say what an approval would release.
        let grants = terms.scope.as_ref().map(|scope| format!("(Approving grants {scope}) ")).unwrap_or_default();
        self.add(Todo { gate: Some(terms), ..Todo::draft(grants + question, TaskClass::UserGate, self.now) }).map(drop)
    }
}
