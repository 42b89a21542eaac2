//! Opening a gate, and what its outcome does to the todos that it covers.

use loopx_generated::{Answered, GateOutcome, Move, Reach, Ruling, TaskClass};

use super::coverage::{self, scope_of};
use super::{Actor, Board, lifecycle, todos};
use crate::model::{AgentId, DecisionScope, GateTerms, Result, Todo, TodoId, TurnKey, say_last};

/// Acts on a gate that was just closed, and passes the owner's words on.
pub(super) fn enact_decision(board: &mut Board, gate: &Todo, answer: Option<String>) -> Result<()> {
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
    let (covered, approved) = (coverage::covered_by(board, gate)?, gate.satisfies_followers());
    let answer = Answered { approved, covers_todos: !covered.is_empty() };
    if answer.tells_all().value {
        for agent in board.goal.agents().iter().filter(|agent| gate.claimant().is_none_or(|whom| whom == *agent)) {
            board.change_agent(agent, |state| say_last(&mut state.answers, told.clone()))?;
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
            of_turn: gate.gate.as_ref().is_some_and(|terms| terms.turn.is_some()),
        };
        let ruling = facts.ruling().value;
        if ruling != Move::Keep {
            let reason = (!approved).then(|| format!("the owner's answer to {} was: {verdict}", gate.id));
            lifecycle::set_aside(board, &mut todo, ruling.event(), Actor::default(), Vec::new(), reason)?;
            todo.refused = !approved;
        }
        todos::save(board, &mut todo)?;
    }
    Ok(())
}

/// Opens a question as a gate on its todo alone, or on its agent if it had no todo. It is a host's, or that of a `turn`
/// which waits for it.
pub fn ask(
    board: &mut Board,
    question: &str,
    agent: &AgentId,
    about: Option<&Todo>,
    turn: Option<TurnKey>,
) -> Result<TodoId> {
    let (scope, todo_id) = (about.and_then(Todo::missing_scope), about.map(|todo| todo.id.clone()));
    let blocks_agent = about.is_none().then(|| agent.clone());
    let terms = GateTerms { reach: Reach::Goal, blocks_agent, scope, todo_id, turn };
    let terms = terms.reaching(false, about.is_some(), board.goal.agents().len())?.value;
    // The host chose the words, so they need not say what an approval would release.
    let grants = terms.scope.as_ref().map(|scope| format!("(Approving grants {scope}) ")).unwrap_or_default();
    let gate = Todo { gate: Some(terms), ..Todo::draft(grants + question, TaskClass::UserGate, board.now) };
    Ok(todos::add(board, gate)?.todo.id)
}
