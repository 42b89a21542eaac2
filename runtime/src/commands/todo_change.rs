//! The commands that change a todo or decide a gate.

use loopx_generated::cli::*;
use loopx_generated::{
    ClaimRequest, Continuation, Ending, GateOutcome, Move, Priority, StatusRequest, TodoEvent, TodoStatus,
};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::todo_add::validator;
use super::todo_list::TodoRow;
use crate::board::{Actor, Board, Finish, audit_if_due, split_priority};
use crate::error::refuse;
use crate::output::Reply;
use crate::project::Project;
use crate::state::Todo;
use crate::{Result, check};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Changed {
    goal_id: String,
    todo_id: String,
    changed: bool,
    status: TodoStatus,
    successor_todo_ids: Vec<String>,
    todo: TodoRow,
    /// Why a goal that was declared over has not ended.
    audit_failed: Option<String>,
}

impl Changed {
    fn of(board: &Board, todo: Todo, changed: bool) -> Changed {
        let (todo_id, status, successor_todo_ids) = (todo.id.clone(), todo.status, todo.successor_ids.clone());
        Changed {
            goal_id: board.goal.id.clone(),
            todo_id,
            changed,
            status,
            successor_todo_ids,
            todo: TodoRow::brief(todo),
            audit_failed: None,
        }
    }

    fn audited(self, project: &Project) -> Result<Changed> {
        Ok(Changed { audit_failed: audit_declared_end(project, &self.goal_id)?, ..self })
    }
}

/// Runs the audit if the goal was declared over, and says why it failed if it did.
pub fn audit_declared_end(project: &Project, goal: &str) -> Result<Option<String>> {
    let verdict = audit_if_due(project, goal, |ending: &Ending| ending.audit_due().value)?;
    Ok(verdict.filter(|verdict| !verdict.passed()).map(|verdict| verdict.feedback()))
}

pub fn claim(globals: &Globals, args: TodoClaim) -> Result<Changed> {
    let who = &args.one_todo.who;
    Project::open(globals)?.write(who.of_goal.goal_id.as_deref(), |board| {
        let agent = board.agent_if_named(who.agent_id.as_deref())?;
        let claimant = board.agent(args.claimed_by.as_deref().or(agent.as_deref()))?;
        let request = ClaimRequest { by_owner: agent.is_none(), for_itself: agent.as_ref() == Some(&claimant) };
        request.may_claim().map_err(|refusal| board.phrases().refusal(refusal))?;
        let mut todo = board.todo(&args.one_todo.todo_id)?;
        let changed = give(board, &mut todo, claimant)?;
        if changed {
            board.save(&mut todo)?;
        }
        Ok(Changed::of(board, todo, changed))
    })
}

fn give(board: &mut Board, todo: &mut Todo, claimant: String) -> Result<bool> {
    board.apply(todo, TodoEvent::Claim, Actor { agent: Some(&claimant), instance: None })?;
    Ok(todo.claimed_by.replace(claimant.clone()) != Some(claimant))
}

pub fn update(globals: &Globals, args: TodoUpdate) -> Result<Changed> {
    let project = Project::open(globals)?;
    let edit = |board: &mut Board, todo: &mut Todo, actor: Actor| edit(board, todo, actor, &args);
    if args.status == Some(TodoStatus::Done) {
        let request = |board: &Board, _: &Todo| {
            Ok(Finish { reason: args.reason.clone(), ..completion(board, &args.completion, &Successor::default())? })
        };
        return finish(&project, &args.one_todo, args.completion.turn_instance_id.as_deref(), request, Some(&edit));
    }
    let changed = project.write(args.one_todo.who.of_goal.goal_id.as_deref(), |board| {
        let agent = board.agent_if_named(args.one_todo.who.agent_id.as_deref())?;
        let actor = Actor { agent: agent.as_deref(), instance: args.completion.turn_instance_id.as_deref() };
        let before = board.todo(&args.one_todo.todo_id)?;
        let mut todo = before.clone();
        edit(board, &mut todo, actor)?;
        let until = args.resume_when.as_ref().map(|typed| board.condition(typed.parse()?, &todo.id)).transpose()?;
        let request = StatusRequest {
            status: todo.status,
            asked: args.status.unwrap_or(todo.status),
            names_status: args.status.is_some(),
            gives_condition: until.is_some(),
            gives_answer: args.completion.decision_outcome.is_some() || args.completion.answer.is_some(),
        };
        let asked = request.requested().map_err(|refusal| board.phrases().refusal(refusal))?.value;
        if asked != Move::Keep {
            board.set_aside(&mut todo, asked.event(), actor, until, args.reason.clone())?;
        } else if todo != before {
            board.save(&mut todo)?;
        }
        if args.completion.no_follow_up && todo.completion.is_some() {
            board.declare(Some(Continuation::NoFollowup));
        }
        let changed = todo != before;
        Ok(Changed::of(board, todo, changed))
    })?;
    if args.completion.no_follow_up { changed.audited(&project) } else { Ok(changed) }
}

/// The changes of `todo update` that leave the status alone.
fn edit(board: &mut Board, todo: &mut Todo, actor: Actor, args: &TodoUpdate) -> Result<()> {
    let mut priority = args.priority;
    if let Some(text) = &args.text {
        let (title, written) = split_priority(text, priority)?;
        priority = written;
        if title != todo.title {
            board.apply(todo, TodoEvent::Rewrite, actor)?;
            todo.title = title;
        }
    }
    if let Some(argv) = validator(&args.own_validator)?.filter(|argv| Some(argv) != todo.validator.as_ref()) {
        board.apply(todo, TodoEvent::SetValidator, actor)?;
        todo.validator = Some(argv);
    }
    let heir = board.agent_if_named(args.claimed_by.as_deref())?;
    if todo.claimed_by.is_some() && (args.clear_claim || heir.is_some() && heir != todo.claimed_by) {
        board.apply(todo, TodoEvent::Release, actor)?;
        todo.claimed_by = None;
    }
    let before = todo.clone();
    todo.priority = priority.unwrap_or(todo.priority);
    todo.note = args.completion.note.clone().or(args.completion.evidence.clone()).or(todo.note.take());
    todo.reason = args.reason.clone().or(todo.reason.take());
    for typed in &args.successor_todo_id {
        let id = board.todo(typed)?.id;
        if id == todo.id {
            refuse!("a todo cannot be its own successor");
        }
        todo.successor_ids.retain(|known| *known != id);
        todo.successor_ids.push(id);
        todo.no_followup = false;
    }
    todo.no_followup |= args.completion.no_follow_up;
    if *todo != before {
        board.apply(todo, TodoEvent::Annotate, actor)?;
    }
    heir.map_or(Ok(()), |heir| give(board, todo, heir).map(drop))
}

pub fn complete(globals: &Globals, args: TodoComplete) -> Result<Changed> {
    let request = |board: &Board, _: &Todo| completion(board, &args.completion, &args.successor);
    finish(&Project::open(globals)?, &args.one_todo, args.completion.turn_instance_id.as_deref(), request, None)
}

pub fn supersede(globals: &Globals, args: TodoSupersede) -> Result<Changed> {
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
    let one = OneTodo { who: Who { of_goal: args.of_goal, agent_id: None }, todo_id: args.gate };
    let request =
        |_: &Board, _: &Todo| Ok(Finish { outcome: Some(outcome), answer: args.answer.clone(), ..Finish::default() });
    finish(&Project::open(globals)?, &one, None, request, None)
}

fn completion(board: &Board, flags: &Completion, next: &Successor) -> Result<Finish> {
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

/// Rehearses the change to learn its validator, runs that outside any transaction, then makes the change.
fn finish(
    project: &Project,
    one: &OneTodo,
    instance: Option<&str>,
    request: impl Fn(&Board, &Todo) -> Result<Finish>,
    edit: Option<Edit>,
) -> Result<Changed> {
    project.forbid_writes_in_turn()?;
    let prepare = |board: &mut Board| {
        let agent = board.agent_if_named(one.who.agent_id.as_deref())?;
        let mut todo = board.todo(&one.todo_id)?;
        let revision = todo.revision;
        edit.map(|edit| edit(board, &mut todo, Actor { agent: agent.as_deref(), instance })).transpose()?;
        let finish = request(board, &todo)?;
        Ok::<_, crate::Error>((agent, todo, revision, finish))
    };
    let (goal, validator, seen) =
        project.transact(one.who.of_goal.goal_id.as_deref(), crate::board::Access::Preview, |board| {
            let (agent, todo, revision, finish) = prepare(board)?;
            let validator = board.validator_for(&todo, Actor { agent: agent.as_deref(), instance }, &finish)?;
            Ok((board.goal.clone(), validator.map(<[String]>::to_vec), revision))
        })?;
    if let Some(argv) = &validator {
        let verdict =
            check::run(&project.surroundings(&goal, "validator"), argv, "", goal.settings().check_timeout_seconds())?;
        if !verdict.passed() {
            refuse!("the todo is not done: its validator {}", verdict.feedback());
        }
    }
    let changed = project.write(Some(&goal.id), |board| {
        let (agent, mut todo, revision, finish) = prepare(board)?;
        if validator.is_some() && revision != seen && todo.completion.is_none() {
            refuse!("{} changed while its validator ran; look at it, and complete it again", todo.id);
        }
        let changed =
            board.finish(&mut todo, Actor { agent: agent.as_deref(), instance }, finish, validator.as_deref())?;
        Ok(Changed::of(board, todo, changed))
    })?;
    changed.audited(project)
}

impl Reply for Changed {
    fn markdown(&self) -> String {
        let what = if self.changed { "Now" } else { "Unchanged, and" };
        let mut text = format!("{what} {}: {}", self.status, self.todo.line());
        text.extend(self.successor_todo_ids.iter().map(|id| format!("\nIts successor: {id}")));
        text.extend(self.audit_failed.iter().map(|why| format!("\nThe goal has not ended: {why}")));
        text
    }
}
