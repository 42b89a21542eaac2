//! `issue-fix feasibility` and `issue-fix binding`: the one route of an admitted issue, and the todo bound to it.

use loopx_generated::cli::{Globals, IssueFixBinding, IssueFixFeasibility};
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::Result;
use crate::board::Board;
use crate::issue_fix::context::{self, Grounding};
use crate::issue_fix::{AdmissionReceipt, Issue, Projection, input};
use crate::output::Reply;
use crate::phrases::Phrases;
use crate::project::Project;
use crate::text::digest;

#[derive(Serialize)]
pub struct Feasibility {
    repo: String,
    issue_ref: String,
    goal_id: Option<String>,
    written: bool,
    decision: RouteTaken,
    transition: Transition,
    capability_execution_binding: Option<Projection>,
    repository_context_effect: Grounding,
}

#[derive(Serialize)]
struct RouteTaken {
    route: FixRoute,
    reason: &'static str,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct Transition {
    #[serialize_always]
    projected_todo: Option<ProjectedTodo>,
    /// An unfinished todo that already has the projected action and target.
    existing_todo_id: Option<String>,
    todo_command: Option<String>,
    no_followup: bool,
    external_write_gate: WriteGate,
}

#[derive(Serialize)]
struct ProjectedTodo {
    text: String,
    priority: Option<Priority>,
    action_kind: &'static str,
    target_key: String,
    capability_binding_ref: String,
}

#[derive(Serialize)]
struct WriteGate {
    blocked_before: &'static [&'static str],
}

struct Observed {
    issue: Issue,
    validation: Option<String>,
    reproduction: Option<String>,
    context: Option<RepositoryContext>,
}

pub fn feasibility(globals: &Globals, args: IssueFixFeasibility) -> Result<Feasibility> {
    let observed = Observed {
        issue: Issue::from_url(&args.of_issue.url)?,
        validation: input::label("--validation-label", args.of_issue.validation_label.as_deref())?,
        reproduction: input::label("--reproduction-label", args.reproduction_label.as_deref())?,
        context: context::read(args.of_issue.repository_context_json.as_deref())?,
    };
    match args.of_issue.goal_id.as_deref() {
        None => decide(&args, observed, None),
        goal => Project::open(globals)?.write(goal, |board| decide(&args, observed, Some(board))),
    }
}

fn decide(args: &IssueFixFeasibility, observed: Observed, board: Option<&Board>) -> Result<Feasibility> {
    let Observed { issue, validation, reproduction, context } = observed;
    let target_key = issue.target_key();
    let receipt = board.map_or(Ok(AdmissionReceipt::none()), |board| AdmissionReceipt::latest(board, &target_key))?;
    let validation = validation.or(receipt.validation_label);
    let phrases = issue
        .phrases(board.map_or_else(|| Phrases::new(&[]), Board::phrases))
        .with("validation", validation.as_deref().unwrap_or_default())
        .with("standing", receipt.candidacy.as_str());
    let facts = FixFindings {
        for_goal: board.is_some(),
        receipt: receipt.candidacy,
        reproduction: args.reproduction_status,
        scope: args.scope_class,
        has_validation: validation.is_some(),
        comment_value: args.comment_value,
    };
    let plan = facts.fix_plan().map_err(|refusal| phrases.refusal(refusal))?.value;

    // It holds no time, so that a repeated call gives the same ref.
    let observation = serde_json::json!([
        target_key,
        facts.reproduction,
        facts.scope,
        facts.comment_value,
        validation,
        reproduction,
        context
    ]);
    let binding_ref = format!("{ISSUE_FIX_PREFIX}feasibility-{}", digest(&[&observation.to_string()]));
    let projection = Projection { binding_ref, action_kind: plan.action_kind().to_owned(), target_key };
    board.map(|board| projection.keep(board)).transpose()?;
    let projection = Some(projection).filter(|_| !plan.action_kind().is_empty());
    Ok(Feasibility {
        issue_ref: issue.issue_ref(),
        repo: issue.id.repo,
        goal_id: board.map(|board| board.goal.id.clone()),
        written: board.is_some(),
        decision: RouteTaken { route: plan.route(), reason: plan.reason() },
        transition: Transition::to(plan, projection.as_ref(), phrases, board)?,
        capability_execution_binding: projection,
        repository_context_effect: Grounding::of(context.as_ref()),
    })
}

impl Transition {
    fn to(
        plan: FixPlan,
        projection: Option<&Projection>,
        phrases: Phrases,
        board: Option<&Board>,
    ) -> Result<Transition> {
        let mut transition = Transition {
            projected_todo: None,
            existing_todo_id: None,
            todo_command: None,
            no_followup: projection.is_none(),
            external_write_gate: WriteGate { blocked_before: plan.blocked_before() },
        };
        let Some(projection) = projection else { return Ok(transition) };
        let text = phrases.fill(plan.text());
        if let Some(board) = board {
            let (todos, _) = board.list(&[Role::Agent], STATUSES_OF_A_PENDING_FIX, 0, i64::MAX)?;
            transition.existing_todo_id = todos.into_iter().find(|todo| projection.fits(todo)).map(|todo| todo.id);
            let adding = phrases
                .flag("text", "--text", [&*text])
                .flag("action", "--action-kind", [plan.action_kind()])
                .flag("target", "--target-key", [&*projection.target_key])
                .flag("binding", "--capability-binding-ref", [&*projection.binding_ref]);
            let command = || adding.json_command("todo add {goal} {action} {target} {binding} {text}");
            transition.todo_command = transition.existing_todo_id.is_none().then(command);
        }
        transition.projected_todo = Some(ProjectedTodo {
            priority: crate::board::split_priority(&text, None)?.1,
            text,
            action_kind: plan.action_kind(),
            target_key: projection.target_key.clone(),
            capability_binding_ref: projection.binding_ref.clone(),
        });
        Ok(transition)
    }
}

impl Reply for Feasibility {}

#[derive(Serialize)]
pub struct Bound {
    todo_id: String,
    matched_by: BindingMatch,
}

pub fn binding(globals: &Globals, args: IssueFixBinding) -> Result<Bound> {
    Project::open(globals)?.read(args.of_goal.goal_id.as_deref(), |board| {
        let todo = board.todo(&args.todo_id)?;
        Ok(Bound { matched_by: Projection::authorizing(board, &todo)?, todo_id: todo.id })
    })
}

impl Reply for Bound {}
