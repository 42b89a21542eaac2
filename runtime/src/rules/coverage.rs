//! Which todos and agents a gate covers.

use loopx_generated::{Reach, STOP_AN_AGENT, ScopeKind};

use super::{Access, Board};
use crate::model::{AgentId, DecisionScope, Link, Result, Todo};

pub(super) fn scope_of(gate: &Todo) -> Option<&DecisionScope> {
    gate.gate.as_ref()?.scope.as_ref()
}

/// Whether an undecided gate covers a todo.
pub(super) fn is_covered(board: &Board, todo: &Todo) -> Result<bool> {
    for required in todo.scopes() {
        if !gates_on(board, &required, |kind, key| Link::Asks(kind, key))?.is_empty() {
            return Ok(true);
        }
    }
    Ok(!board.store.linked(Link::About(&todo.id))?.is_empty())
}

/// The scopes of a new todo whose latest lasting decision was an approval.
pub(super) fn lasting_approvals(board: &Board, todo: &Todo) -> Result<Vec<DecisionScope>> {
    let mut approved = Vec::new();
    for required in todo.scopes() {
        let decided = gates_on(board, &required, |kind, key| Link::Decided(kind, key))?;
        let latest = decided.iter().max_by_key(|gate| (gate.completion.as_ref().map(|end| end.at), gate.seq));
        if latest.is_some_and(Todo::satisfies_followers) {
            approved.push(required);
        }
    }
    Ok(approved)
}

fn gates_on(board: &Board, required: &DecisionScope, link: fn(ScopeKind, &str) -> Link) -> Result<Vec<Todo>> {
    let mut gates = board.store.linked(link(required.kind, &required.key))?;
    gates.extend(board.store.linked(link(required.kind, DecisionScope::ANY_KEY))?);
    gates.retain(|gate| scope_of(gate).is_some_and(|scope| scope.covers(required)));
    Ok(gates)
}

/// The unfinished todos that a gate covers by its scope or names.
pub(super) fn covered_by(board: &Board, gate: &Todo) -> Result<Vec<Todo>> {
    let Some(terms) = &gate.gate else { return Ok(Vec::new()) };
    let mut todos = Vec::new();
    if let Some(scope) = terms.scope.as_ref().filter(|_| terms.reach != Reach::Todo) {
        todos = board.store.linked(Link::Requires(scope.kind, &scope.key))?;
        todos.retain(|todo| todo.scopes().any(|required| scope.covers(&required)));
    }
    if let Some(id) = terms.todo_id.as_ref().filter(|id| !todos.iter().any(|todo| todo.id == **id)) {
        todos.extend(board.store.todo(id)?.filter(|todo| todo.completion.is_none()));
    }
    Ok(todos)
}

/// Whether a gate stops this agent as a whole. A governed turn was admitted before any such gate opened.
pub(super) fn is_stopped(board: &Board, agent: Option<&AgentId>) -> bool {
    let Some(agent) = agent.filter(|_| board.access != Access::Turn) else { return false };
    STOP_AN_AGENT.iter().any(|&standing| board.state.queued(standing, |whom| whom.is_none_or(|whom| whom == agent)) > 0)
}
