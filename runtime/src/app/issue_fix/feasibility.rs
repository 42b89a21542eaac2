//! `issue-fix feasibility` and `issue-fix binding`: the one route of an admitted issue, and the todo bound to it.

use loopx_generated::{
    ADD_SUCCESSOR, AboutFix, BindingMatch, FixFindings, FixPlan, FixRoute, ISSUE_FIX_PREFIX, Priority,
    RepositoryContext, Role, STATUSES_OF_A_PENDING_FIX, cli,
};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::grounding::{self, Grounding};
use super::input;
use super::receipts::{AdmissionReceipt, Projection};
use super::reference::Issue;
use crate::model::{About, GoalId, Result, TodoId, digest, given, to_value};
use crate::ports::{Context, Project};
use crate::rules::Board;
use crate::rules::todos::{self, split_priority};

#[derive(Serialize)]
pub struct Feasibility {
    repo: String,
    issue_ref: String,
    goal_id: Option<GoalId>,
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
#[derive(Default, Serialize)]
struct Transition {
    #[serialize_always]
    projected_todo: Option<ProjectedTodo>,
    /// An unfinished todo that already has the projected action and target.
    existing_todo_id: Option<TodoId>,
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

#[derive(Default, Serialize)]
struct WriteGate {
    blocked_before: &'static [&'static str],
}

struct Observed {
    issue: Issue,
    validation: Option<String>,
    reproduction: Option<String>,
    context: Option<RepositoryContext>,
}

pub fn feasibility(context: &Context, args: cli::IssueFixFeasibility) -> Result<Feasibility> {
    let observed = Observed {
        issue: Issue::from_url(&args.of_issue.url)?,
        validation: input::label(context, "--validation-label", args.of_issue.validation_label.as_deref())?,
        reproduction: input::label(context, "--reproduction-label", args.reproduction_label.as_deref())?,
        context: grounding::read(context, args.of_issue.repository_context_json.as_deref())?,
    };
    match args.of_issue.goal_id.as_deref() {
        None => decide(&args, observed, None),
        goal => Project::find(context)?.write(goal, |board| decide(&args, observed, Some(board))),
    }
}

fn decide(args: &cli::IssueFixFeasibility, observed: Observed, board: Option<&Board>) -> Result<Feasibility> {
    let Observed { issue, validation, reproduction, context } = observed;
    let target_key = issue.target_key();
    let receipt = board.map_or(Ok(AdmissionReceipt::none()), |board| AdmissionReceipt::latest(board, &target_key))?;
    let validation = validation.or(receipt.validation_label);
    let about = given!(AboutFix {
        about_issue: issue.about(&board.map_or_else(|| About::new(&[]), Board::about)),
        branch: issue.branch(),
        validation: validation.as_deref().unwrap_or_default(),
        standing: receipt.candidacy,
    });
    let facts = FixFindings {
        for_goal: board.is_some(),
        receipt: receipt.candidacy,
        reproduction: args.reproduction_status,
        scope: args.scope_class,
        has_validation: validation.is_some(),
        comment_value: args.comment_value,
    };
    let plan = facts.fix_plan().map_err(|refusal| refusal.fill(&about))?.value;

    // It holds no time, so that a repeated call gives the same ref.
    let FixFindings { scope, comment_value, .. } = facts;
    let observation =
        to_value(&(&target_key, facts.reproduction, scope, comment_value, &validation, reproduction, &context));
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
        transition: Transition::to(plan, projection.as_ref(), &about, board)?,
        capability_execution_binding: projection,
        repository_context_effect: Grounding::of(context.as_ref()),
    })
}

impl Transition {
    fn to(
        plan: FixPlan,
        projection: Option<&Projection>,
        about: &AboutFix,
        board: Option<&Board>,
    ) -> Result<Transition> {
        let external_write_gate = WriteGate { blocked_before: plan.blocked_before() };
        let mut transition =
            Transition { no_followup: projection.is_none(), external_write_gate, ..Transition::default() };
        let Some(projection) = projection else { return Ok(transition) };
        let text = plan.text().fill(about);
        if let Some(board) = board {
            let (todos, _) = todos::list(board, &[Role::Agent], STATUSES_OF_A_PENDING_FIX, 0, i64::MAX)?;
            transition.existing_todo_id = todos.into_iter().find(|todo| projection.fits(todo)).map(|todo| todo.id);
            let adding = given!(AboutSuccessor {
                about_goal: board.about().in_json().goal(),
                text: [&text],
                action: [plan.action_kind()],
                target: [&projection.target_key],
                binding: [&projection.binding_ref],
                needs: None::<&str>,
            });
            transition.todo_command = transition.existing_todo_id.is_none().then(|| ADD_SUCCESSOR.fill(&adding));
        }
        transition.projected_todo = Some(ProjectedTodo {
            priority: split_priority(&text, None)?.1,
            text,
            action_kind: plan.action_kind(),
            target_key: projection.target_key.clone(),
            capability_binding_ref: projection.binding_ref.clone(),
        });
        Ok(transition)
    }
}

#[derive(Serialize)]
pub struct Bound {
    todo_id: TodoId,
    matched_by: BindingMatch,
}

pub fn binding(context: &Context, args: cli::IssueFixBinding) -> Result<Bound> {
    Project::find(context)?.read(args.of_goal.goal_id.as_deref(), |board| {
        let todo = todos::get(board, &args.todo_id)?;
        Ok(Bound { matched_by: Projection::authorizing(board, &todo)?, todo_id: todo.id })
    })
}
