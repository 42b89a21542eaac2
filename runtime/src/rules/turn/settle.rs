//! What a governed turn's result does to its goal.

use loopx_generated::{Asked, Continuation, DEFAULT_QUESTION, Entry, Stop, Subject, TodoEvent, Waiter};

use super::accepted::Accepted;
use crate::model::{Journal, LedgerRow, Rest, Result, ResumeWhen, TodoCompletion, refuse};
use crate::rules::board::Board;
use crate::rules::finish::{self, Finish};
use crate::rules::ledger::{self, SpendRequest};
use crate::rules::lifecycle::{self, Actor};
use crate::rules::{backoff, ending, gates, judges, todos};

/// Spends the one slot of a governed turn.
pub fn pay_for(board: &mut Board, journal: &mut Journal) -> Result<Entry> {
    let plan = &journal.plan;
    let (entry, _) = ledger::spend(
        board,
        SpendRequest { agent: &plan.agent, instance: Some(&plan.instance), todo_id: None, slots: 1 },
    )?;
    journal.spent = true;
    Ok(entry)
}

fn actor(journal: &Journal) -> Actor<'_> {
    Actor { agent: Some(&journal.plan.agent), instance: None }
}

fn is_current(accepted: &Accepted, journal: &Journal) -> bool {
    accepted.todo.as_ref().map(|todo| todo.reference()) == journal.plan.todo
}

pub fn record_stop(board: &mut Board, journal: &mut Journal) -> Result<()> {
    let accepted = Accepted::of(board, journal)?;
    let Accepted { result, todo, facts } = &accepted;
    let until = result.wait_until.filter(|until| *until > board.now);
    let stop = Stop {
        kind: facts.kind,
        has_question: result.question.is_some(),
        in_loop: journal.plan.in_loop,
        task: facts.task,
        names_time: until.is_some(),
        outdated: !is_current(&accepted, journal),
    };
    let question = match stop.asked()?.value {
        Asked::Nothing => None,
        Asked::Question => result.question.as_deref(),
        Asked::Summary => result.summary.as_deref().filter(|summary| !summary.is_empty()).or(Some(DEFAULT_QUESTION)),
    };
    if facts.polls() {
        lifecycle::poll(board, todo.clone(), actor(journal), result.observation.as_ref())?;
    }
    if let Some(question) = question {
        gates::ask(board, question, &journal.plan.agent, todo.as_ref(), None)?;
    }
    let (waiter, agent) = (stop.waiter().value, &journal.plan.agent);
    if waiter == Waiter::Nobody {
        return Ok(());
    }
    let until = until.map_or_else(|| backoff::next_wait(board, agent), Ok)?;
    match journal.todo_id().filter(|_| waiter == Waiter::Todo) {
        Some(id) => {
            let (mut todo, until) = (todos::get(board, id)?, vec![ResumeWhen::At(until)]);
            lifecycle::set_aside(board, &mut todo, TodoEvent::Defer, actor(journal), until, result.summary.clone())
        }
        None => {
            let rest = Rest { since: board.now, until, at_change: board.state.changes };
            board.change_agent(agent, |agent| agent.rest = Some(rest))
        }
    }
}

/// `closes_later` leaves the todo for the terminal closeout, which comes after the spend.
pub fn write_back(board: &mut Board, journal: &mut Journal, closes_later: bool) -> Result<()> {
    let Accepted { result, todo, facts } = Accepted::of(board, journal)?;
    let validation = journal.validation.clone();
    let row = LedgerRow {
        classification: result.classification.unwrap_or_default(),
        // A turn that repairs a todo's gate does not work on that todo.
        todo_id: journal.todo_id().filter(|_| facts.task.subject() == Subject::SelectedTodo).cloned(),
        turn_instance_id: Some(journal.plan.instance.clone()),
        turn_key: Some(journal.key.clone()),
        summary: result.summary,
        next_action: result.next_action,
        delivery_batch_scale: result.delivery_batch_scale,
        delivery_outcome: result.delivery_outcome,
        work_evidence: result.work_evidence.unwrap_or_default(),
        validation_evidence: result.validation_evidence.unwrap_or_default(),
        check: validation.as_ref().and_then(|validation| validation.check.clone()),
        commit: validation.and_then(|validation| validation.commit),
        vision: result.agent_vision_json,
        ..LedgerRow::default()
    };
    ledger::write_back(board, &journal.plan.agent, row, journal.plan.todo.as_slice(), facts.replans().value)?;
    board.change_agent(&journal.plan.agent, |agent| (agent.changed_for, agent.waits) = (None, 0))?;
    journal.written = true;
    if facts.polls() {
        lifecycle::poll(
            board,
            todo.map(|todo| todos::get(board, &todo.id)).transpose()?,
            actor(journal),
            result.observation.as_ref(),
        )?;
    }
    let accepted = Accepted::of(board, journal)?;
    if facts.completes() {
        return if closes_later { Ok(()) } else { complete(board, journal, accepted) };
    }
    let (drafts, until) = (accepted.drafts(board)?, accepted.resume_when(board)?);
    let blocks = accepted.blocks(board)?;
    todos::add_all(board, drafts)?;
    if let (Some(blocker), Some(mut todo)) = (result.blocker.filter(|_| blocks), accepted.todo) {
        lifecycle::set_aside(board, &mut todo, TodoEvent::Block, actor(journal), until, Some(blocker.reason))?;
    }
    Ok(())
}

fn complete(board: &mut Board, journal: &mut Journal, accepted: Accepted) -> Result<()> {
    let successors = accepted.drafts(board)?;
    let Accepted { result, todo: Some(mut todo), facts } = accepted else { return Ok(()) };
    let continuation = facts.continuation()?.value;
    // The turn passed what judged it then. A new validator would have outdated it.
    let proved = journal.validation.as_ref().is_some_and(|validation| validation.check.is_some());
    let passed = if proved { judges::for_completion(board, &todo) } else { Vec::new() };
    let finish = Finish { evidence: result.summary, declares: result.continuation, successors, ..Finish::default() };
    finish::apply(board, &mut todo, actor(journal), finish, &passed)?;
    journal.completion =
        Some(TodoCompletion { todo_id: todo.id, continuation, successor_todo_ids: todo.successor_ids });
    Ok(())
}

/// Finishes the todo that [`write_back`] left open, and declares the end.
pub fn finish_last(board: &mut Board, journal: &mut Journal) -> Result<()> {
    let accepted = Accepted::of(board, journal)?;
    match &accepted.todo {
        Some(todo) if todo.completion.is_some() => {}
        Some(_) if !is_current(&accepted, journal) => {
            refuse!("the todo changed before its closeout; abandon this turn")
        }
        Some(_) => complete(board, journal, accepted)?,
        None => {}
    }
    ending::declare(board, Some(Continuation::NoFollowup));
    Ok(())
}
