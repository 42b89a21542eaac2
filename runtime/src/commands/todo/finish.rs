//! The commands that finish a todo or decide a gate.

use loopx_generated::cli::*;
use loopx_generated::{Continuation, Ending, GateOutcome, Priority};

use super::reply::Changed;
use crate::board::{Access, Actor, Board, Finish, audit_if_due, split_priority};
use crate::commands::writeback::tick_workspace;
use crate::error::refuse;
use crate::project::Project;
use crate::state::Todo;
use crate::{Result, check};

pub fn complete(globals: &Globals, mut args: TodoComplete) -> Result<Changed> {
    let texts = args.successor.next_agent_todo.iter_mut().chain(&mut args.completion.note);
    super::mask_agents_words(&args.one_todo.who, texts);
    let request = |board: &Board, _: &Todo| completion(board, &args.completion, &args.successor);
    finish(&Project::open(globals)?, &args.one_todo, args.completion.turn_instance_id.as_deref(), request, None)
}

pub fn supersede(globals: &Globals, mut args: TodoSupersede) -> Result<Changed> {
    super::mask_agents_words(&args.one_todo.who, args.successor.next_agent_todo.iter_mut().chain(&mut args.reason));
    let request = |board: &Board, old: &Todo| {
        let successors = successors(board, &args.successor, Some(old.priority))?;
        Ok(Finish {
            supersede: true,
            reason: args.reason.clone(),
            answer: args.reason.clone().filter(|_| old.gate.is_some()),
            successors,
            ..Finish::default()
        })
    };
    finish(&Project::open(globals)?, &args.one_todo, None, request, None)
}

/// `approve` and `reject`.
pub fn answer(globals: &Globals, args: Answering, outcome: GateOutcome) -> Result<Changed> {
    let Relaying { of_goal, agent_id } = args.relaying;
    let one = OneTodo { who: Who { of_goal, agent_id }, todo_id: args.gate };
    let request =
        |_: &Board, _: &Todo| Ok(Finish { outcome: Some(outcome), answer: args.answer.clone(), ..Finish::default() });
    finish(&Project::open(globals)?, &one, None, request, None)
}

pub fn answer_in_words(globals: &Globals, args: Answer) -> Result<Changed> {
    answer(
        globals,
        Answering { gate: args.gate, relaying: args.relaying, answer: Some(args.words) },
        GateOutcome::Answer,
    )
}

pub(super) fn completion(board: &Board, flags: &Completion, next: &Successor) -> Result<Finish> {
    if flags.no_follow_up && !next.next_agent_todo.is_empty() {
        refuse!("--no-follow-up contradicts --next-agent-todo; keep one of them");
    }
    Ok(Finish {
        evidence: flags.evidence.clone(),
        note: flags.note.clone(),
        outcome: flags.decision_outcome,
        answer: flags.answer.clone(),
        declares: flags.no_follow_up.then_some(Continuation::NoFollowup),
        successors: successors(board, next, None)?,
        ..Finish::default()
    })
}

/// `inherited` is the priority of a successor whose text has none.
pub fn successors(board: &Board, flags: &Successor, inherited: Option<Priority>) -> Result<Vec<Todo>> {
    let claimed_by = board.agent_if_named(flags.next_claimed_by.as_deref())?;
    let draft = |text: &String| {
        let priority = split_priority(text, None)?.1.or(inherited);
        Ok(Todo { claimed_by: claimed_by.clone(), ..board.draft(text, priority, flags.next_action_kind.as_deref())? })
    };
    flags.next_agent_todo.iter().map(draft).collect()
}

type Edit<'a> = &'a dyn Fn(&mut Board, &mut Todo, Actor) -> Result<()>;

/// Rehearses the change to learn what must pass, runs that outside any transaction, then makes the change.
pub(super) fn finish(
    project: &Project,
    one: &OneTodo,
    instance: Option<&str>,
    request: impl Fn(&Board, &Todo) -> Result<Finish>,
    edit: Option<Edit>,
) -> Result<Changed> {
    project.forbid_writes_in_turn()?;
    let shell = super::agent_shell();
    let prepare = |board: &mut Board| {
        let agent = board.agent_if_named(one.who.agent_id.as_deref())?;
        let mut todo = board.todo(&one.todo_id)?;
        let revision = todo.revision;
        edit.map(|edit| edit(board, &mut todo, Actor { agent: agent.as_deref(), instance })).transpose()?;
        let finish = Finish { shell, ..request(board, &todo)? };
        Ok::<_, crate::Error>((agent, todo, revision, finish))
    };
    let (goal, judges, seen) = project.transact(one.who.of_goal.goal_id.as_deref(), Access::Preview, |board| {
        let (agent, todo, revision, finish) = prepare(board)?;
        let judges = board.judges_for(&todo, Actor { agent: agent.as_deref(), instance }, &finish)?;
        Ok((board.goal.clone(), judges, revision))
    })?;
    let timeout = goal.settings().check_timeout_seconds();
    if let Some(verdict) = check::first_failure(&project.surroundings(&goal, "validator"), &judges, timeout)? {
        refuse!("the todo is not done: {}", verdict.feedback());
    }
    let workspace = if judges.is_empty() { None } else { tick_workspace(project, &one.who, true)? };
    let changed = project.write(Some(&goal.id), |board| {
        let (agent, mut todo, revision, finish) = prepare(board)?;
        if !judges.is_empty() && revision != seen && todo.completion.is_none() {
            refuse!("{} changed while its validator ran; look at it, and complete it again", todo.id);
        }
        let finish = Finish { workspace, ..finish };
        let changed = board.finish(&mut todo, Actor { agent: agent.as_deref(), instance }, finish, &judges)?;
        Ok(Changed::of(board, todo, changed))
    })?;
    changed.audited(project, &judges)
}

/// Runs the audit if the goal was declared over, and says why it failed if it did.
pub fn audit_declared_end(project: &Project, goal: &str, passed: &[Vec<String>]) -> Result<Option<String>> {
    let failure = audit_if_due(project, goal, |ending: &Ending| ending.audit_due().value, passed)?;
    Ok(failure.map(|verdict| verdict.feedback()))
}
