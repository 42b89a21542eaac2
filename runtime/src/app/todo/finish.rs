//! The commands that finish a todo or decide a gate.

use loopx_generated::{Continuation, GateOutcome, Priority, cli};

use super::show::Changed;
use super::{agent_shell, mask_agents_words};
use crate::app::ticks::tick_workspace;
use crate::model::{Error, InstanceId, Result, Todo, refuse};
use crate::ports::{Context, Project, check};
use crate::rules::todos::{self, split_priority};
use crate::rules::{Access, Actor, Board, Finish, finish};

pub fn complete(context: &Context, mut args: cli::TodoComplete) -> Result<Changed> {
    let texts = args.successor.next_agent_todo.iter_mut().chain(&mut args.completion.note);
    mask_agents_words(context, &args.one_todo.who, texts);
    let request = |board: &Board, _: &Todo| completion(board, &args.completion, &args.successor);
    let instance = args.completion.turn_instance_id.clone().map(InstanceId::from);
    finish(&Project::find(context)?, &args.one_todo, instance.as_ref(), request, None)
}

pub fn supersede(context: &Context, mut args: cli::TodoSupersede) -> Result<Changed> {
    mask_agents_words(context, &args.one_todo.who, args.successor.next_agent_todo.iter_mut().chain(&mut args.reason));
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
    finish(&Project::find(context)?, &args.one_todo, None, request, None)
}

pub fn approve(context: &Context, args: cli::Approve) -> Result<Changed> {
    decide(context, args.answering, GateOutcome::Approve)
}

pub fn reject(context: &Context, args: cli::Reject) -> Result<Changed> {
    decide(context, args.answering, GateOutcome::Reject)
}

fn decide(context: &Context, args: cli::Answering, outcome: GateOutcome) -> Result<Changed> {
    let cli::Relaying { of_goal, agent_id } = args.relaying;
    let one = cli::OneTodo { who: cli::Who { of_goal, agent_id }, todo_id: args.gate };
    let request =
        |_: &Board, _: &Todo| Ok(Finish { outcome: Some(outcome), answer: args.answer.clone(), ..Finish::default() });
    finish(&Project::find(context)?, &one, None, request, None)
}

pub fn answer(context: &Context, args: cli::Answer) -> Result<Changed> {
    decide(
        context,
        cli::Answering { gate: args.gate, relaying: args.relaying, answer: Some(args.words) },
        GateOutcome::Answer,
    )
}

pub(super) fn completion(board: &Board, flags: &cli::Completion, next: &cli::Successor) -> Result<Finish> {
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
pub fn successors(board: &Board, flags: &cli::Successor, inherited: Option<Priority>) -> Result<Vec<Todo>> {
    let claimed_by = board.agent_if_named(flags.next_claimed_by.as_deref())?;
    let draft = |text: &String| {
        let priority = split_priority(text, None)?.1.or(inherited);
        Ok(Todo {
            claimed_by: claimed_by.clone(),
            ..todos::draft(board, text, priority, flags.next_action_kind.as_deref())?
        })
    };
    flags.next_agent_todo.iter().map(draft).collect()
}

type Edit<'a> = &'a dyn Fn(&mut Board, &mut Todo, Actor) -> Result<()>;

/// Rehearses the change to learn what must pass, runs that outside any transaction, then makes the change.
pub(super) fn finish(
    project: &Project,
    one: &cli::OneTodo,
    instance: Option<&InstanceId>,
    request: impl Fn(&Board, &Todo) -> Result<Finish>,
    edit: Option<Edit>,
) -> Result<Changed> {
    project.forbid_writes_in_turn()?;
    let shell = agent_shell(&project.context);
    let prepare = |board: &mut Board| {
        let agent = board.agent_if_named(one.who.agent_id.as_deref())?;
        let mut todo = todos::get(board, &one.todo_id)?;
        let revision = todo.revision;
        edit.map(|edit| edit(board, &mut todo, Actor { agent: agent.as_ref(), instance })).transpose()?;
        let finish = Finish { shell, ..request(board, &todo)? };
        Ok::<_, Error>((agent, todo, revision, finish))
    };
    let (goal, judges, seen) = project.transact(one.who.of_goal.goal_id.as_deref(), Access::Preview, |board| {
        let (agent, todo, revision, finish) = prepare(board)?;
        let judges = finish::judges(board, &todo, Actor { agent: agent.as_ref(), instance }, &finish)?;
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
        let changed = finish::apply(board, &mut todo, Actor { agent: agent.as_ref(), instance }, finish, &judges)?;
        Ok(Changed::of(board, todo, changed))
    })?;
    changed.audited(project, &judges)
}
