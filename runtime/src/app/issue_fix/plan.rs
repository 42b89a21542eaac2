//! `issue-fix workflow-plan`: admission, and a preview of the work up to review.

use loopx_generated::{
    ADD_SUCCESSOR, ASK_FOR_GRANT, AboutIssue, AdmissionState, COMMENT_READ_SCOPE, Candidacy, CandidateRoute, PriorWork,
    RESOLUTION_SCHEMA, ReviewBlocker, ReviewFacts, Verification, cli,
};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::evidence::{Evidence, Unresolved};
use super::grounding::{self, Grounding};
use super::receipts::AdmissionReceipt;
use super::reference::Issue;
use super::{github, input};
use crate::model::{GoalId, Result, digest, failure, given};
use crate::ports::workspace::git;
use crate::ports::{Context, Place, Project};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct WorkflowPlan {
    repo: String,
    issue_ref: String,
    #[serialize_always]
    goal_id: Option<GoalId>,
    written: bool,
    candidate_preflight: Preflight,
    next_action: &'static str,
    resolution_template: Option<ResolutionTemplate>,
    feasibility_command_template: Option<String>,
    repository_context: Grounding,
    branch_plan: BranchPlan,
    validation_plan: Vec<PlannedCheck>,
    review_packet_preview: ReviewPreview,
}

#[derive(Serialize)]
struct Preflight {
    admission: Admission,
    decision: RouteTaken,
}

#[derive(Serialize)]
struct Admission {
    state: AdmissionState,
    successors: Vec<Successor>,
}

#[derive(Serialize)]
struct RouteTaken {
    route: Option<CandidateRoute>,
    reason: Candidacy,
    existing_pr_refs: Vec<String>,
    /// Mentions that the login may not see.
    hidden_cross_references: usize,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct Successor {
    action_kind: Verification,
    target_key: String,
    text: String,
    user_gate: Option<UserGate>,
    todo_command: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct UserGate {
    text: String,
    decision_scope: String,
    todo_command: Option<String>,
}

#[derive(Serialize)]
struct ResolutionTemplate {
    schema_version: &'static str,
    repo: String,
    issue_ref: String,
    raw_content_captured: bool,
    rows: Vec<RowToResolve>,
}

#[derive(Serialize)]
struct RowToResolve {
    #[serde(flatten)]
    row: Unresolved,
    outcome: &'static str,
}

#[derive(Serialize)]
struct BranchPlan {
    base_branch: Option<String>,
    issue_branch: String,
}

#[derive(Serialize)]
struct PlannedCheck {
    command_label: String,
}

#[derive(Serialize)]
struct ReviewPreview {
    readiness_blockers: Vec<ReviewBlocker>,
}

pub fn workflow_plan(context: &Context, args: cli::IssueFixWorkflowPlan) -> Result<WorkflowPlan> {
    let (issue, goal_id) = (Issue::from_url(&args.of_issue.url)?, args.of_issue.goal_id.as_deref());
    let mut label = input::label(context, "--validation-label", args.of_issue.validation_label.as_deref())?;
    let sources = grounding::read(context, args.of_issue.repository_context_json.as_deref())?;
    let base_branch = args.repo_path.as_deref().map(|folder| git::branch(context, folder)).transpose()?.flatten();
    // A wrong goal is refused before GitHub is asked.
    let project = goal_id.map(|_| Project::find(context)).transpose()?;
    let about = match &project {
        Some(project) => project.read(goal_id, |board| Ok(board.about()))?,
        None => Place::find(context, None)?.about(),
    };
    let about = issue.about(&about.in_json());
    let (evidence, facts) = gather(context, &issue, &args)?;
    let candidacy = facts.candidacy().value;
    if let Some(project) = &project {
        label = project.write(goal_id, |board| {
            let validation_label = label.or(AdmissionReceipt::latest(board, &issue.target_key())?.validation_label);
            let receipt = AdmissionReceipt { candidacy, validation_label };
            receipt.keep(board, &issue.target_key())?;
            Ok(receipt.validation_label)
        })?;
    }

    let (mut successors, mut rows) = (Vec::new(), Vec::new());
    for &work in candidacy.pending() {
        if work.resolves().is_empty() {
            successors.push(Successor::new(&issue, work, None, &about, project.is_some()));
        }
        for row in work.resolves().iter().flat_map(|&kind| evidence.unresolved(kind)) {
            successors.push(Successor::new(&issue, work, Some(&row), &about, project.is_some()));
            rows.push(RowToResolve { row, outcome: "<outcome>" });
        }
    }
    let (has_checkout, has_validation) = (args.repo_path.is_some(), label.is_some());
    let blocks = |&blocker: &ReviewBlocker| {
        ReviewFacts { blocker, receipt: candidacy, has_checkout, has_validation }.blocks_review().value
    };
    let labelled = given!(AboutFeasibility { about_issue: about, label: label.as_ref().filter(|_| project.is_none()) });
    Ok(WorkflowPlan {
        goal_id: goal_id.map(GoalId::from),
        written: project.is_some(),
        candidate_preflight: Preflight {
            admission: Admission { state: candidacy.state(), successors },
            decision: RouteTaken {
                route: Some(candidacy.route()).filter(|&route| route != CandidateRoute::Undecided),
                reason: candidacy,
                existing_pr_refs: match candidacy {
                    Candidacy::PullRequest => vec![issue.id.seen_from(&issue)],
                    _ => evidence.implementations().map(|(name, _)| name).collect(),
                },
                hidden_cross_references: evidence.hidden_mentions,
            },
        },
        next_action: candidacy.next_action(),
        resolution_template: (!rows.is_empty()).then(|| ResolutionTemplate {
            schema_version: RESOLUTION_SCHEMA,
            repo: issue.id.repo.clone(),
            issue_ref: issue.issue_ref(),
            raw_content_captured: false,
            rows,
        }),
        feasibility_command_template: candidacy.next_command().fill_if_any(&labelled),
        repository_context: Grounding::of(sources.as_ref()),
        branch_plan: BranchPlan { base_branch, issue_branch: issue.branch() },
        validation_plan: label.into_iter().map(|command_label| PlannedCheck { command_label }).collect(),
        review_packet_preview: ReviewPreview {
            readiness_blockers: ReviewBlocker::ALL.iter().copied().filter(blocks).collect(),
        },
        repo: issue.id.repo.clone(),
        issue_ref: issue.issue_ref(),
    })
}

fn gather<'i>(
    context: &Context,
    issue: &'i Issue,
    args: &cli::IssueFixWorkflowPlan,
) -> Result<(Evidence<'i>, PriorWork)> {
    let resolutions = args.candidate_resolution_json.as_deref();
    let resolutions =
        resolutions.map(|given| input::read(context, "--candidate-resolution-json", given)).transpose()?;
    let mut evidence = match (args.fetch_candidate_evidence, &args.candidate_preflight_json) {
        (true, None) if issue.is_pull => None,
        (true, None) => Some(github::collect(context, issue)?),
        (false, Some(given)) => {
            Some(Evidence::from_input(issue, input::read(context, "--candidate-preflight-json", given)?)?)
        }
        (false, None) if resolutions.is_none() => None,
        _ => return Err(failure!(Usage, "give one of --fetch-candidate-evidence and --candidate-preflight-json")),
    };
    evidence.as_mut().zip(resolutions).map(|(evidence, resolutions)| evidence.resolve(resolutions)).transpose()?;
    let has_evidence = evidence.is_some();
    let evidence = evidence.unwrap_or_else(|| Evidence::new(issue));
    let facts = evidence.facts(has_evidence);
    Ok((evidence, facts))
}

impl Successor {
    fn new(
        issue: &Issue,
        work: Verification,
        row: Option<&Unresolved>,
        about: &AboutIssue,
        has_goal: bool,
    ) -> Successor {
        let (name, revision) = row.map_or(("", ""), |row| (&row.r#ref, &row.revision));
        let prior = given!(AboutPriorWork { about_issue: about.clone(), r#ref: name, revision });
        let target_key =
            format!("{}:{}:{}", issue.id.repo, issue.issue_ref(), digest(&[work.as_str(), name, revision]));
        let user_gate = work.question().fill_if_any(&prior).map(|text| {
            let decision_scope = COMMENT_READ_SCOPE.fill(about);
            let about_grant = given!(AboutGrant { grant: [&decision_scope], question: [&text] });
            let asking = given!(AboutQuestion { about_goal: about.about_goal.clone(), about_grant });
            UserGate { text, decision_scope, todo_command: has_goal.then(|| ASK_FOR_GRANT.fill(&asking)) }
        });
        let text = work.text().fill(&prior);
        let adding = given!(AboutSuccessor {
            about_goal: about.about_goal.clone(),
            text: [&text],
            action: [work],
            target: [&target_key],
            binding: None::<&str>,
            needs: user_gate.as_ref().map(|gate| &gate.decision_scope),
        });
        let todo_command = has_goal.then(|| ADD_SUCCESSOR.fill(&adding));
        Successor { action_kind: work, target_key, text, user_gate, todo_command }
    }
}
