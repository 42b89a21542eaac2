//! The `global-*` commands, which read every goal of every project in the index, and `forget`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use loopx_generated::{
    FORGET_PROJECT, Mode, Party, Question, QuotaState, RISKY_MODES, ROW_TEXT_MAX_BYTES, Role, Standing, UNSETTLED_TURN,
    cli,
};
use serde::Serialize;

use super::todo::show::TodoRow;
use crate::model::{About, AgentId, GoalId, Result, clip, given, quoted, refuse};
use crate::ports::project::index::{self, runtime_root};
use crate::ports::{Context, Place, locate};
use crate::rules::turn::recovery;
use crate::rules::{Asking, Decision, Detail, Seeker, frontier};

const TEXT_BYTES: usize = ROW_TEXT_MAX_BYTES as usize;

#[derive(Serialize)]
pub struct Survey<T> {
    /// One list, under the command's own name for it.
    #[serde(flatten)]
    pub rows: BTreeMap<&'static str, Vec<OfAGoal<T>>>,
    /// Rows beyond `--limit`.
    pub omitted: i64,
    pub unreadable_projects: Vec<Unreadable>,
}

#[derive(Serialize)]
pub struct OfAGoal<T> {
    pub goal_id: GoalId,
    pub project: PathBuf,
    #[serde(flatten)]
    pub row: T,
}

#[derive(Serialize)]
pub struct Unreadable {
    registry: PathBuf,
    pub error: String,
}

/// `rows_of` gives up to so many rows of one goal, and how many there are.
fn survey<T>(
    context: &Context,
    name: &'static str,
    args: &cli::EveryGoal,
    rows_of: impl Fn(&Decision, usize) -> Result<(Vec<T>, i64)>,
) -> Result<Survey<T>> {
    let agent = args.agent_id.as_deref().map(AgentId::checked).transpose()?;
    let asking = Asking { seeker: Seeker { agent: agent.as_deref(), capabilities: &[] }, ..Asking::default() };
    let mut registries = index::registries(&runtime_root(context)?)?;
    // A project that was moved or copied here is not in the index yet.
    registries.extend(Some(Place::find(context, None)?).filter(Place::is_connected).map(|here| here.registry_path));
    let root = context.globals.runtime_root.as_deref().and_then(Path::to_str);
    let (mut rows, mut omitted, mut unreadable_projects) = (Vec::new(), 0, Vec::new());
    for path in registries {
        let mut read_project = || -> Result<()> {
            if !path.try_exists().unwrap_or(true) {
                let (about_project, path_word) = (About::new(&[]).project(), quoted(&path.to_string_lossy()));
                let forgetting = given!(AboutVanished { about_project, root, path: path_word });
                refuse!(
                    "the project of {} has vanished; restore it or, if it was moved or deleted on purpose, run `{}`",
                    path.display(),
                    FORGET_PROJECT.fill(&forgetting)
                );
            }
            let project = Place::indexed(context, &path)?.open()?;
            for goal in
                project.registry()?.goals.iter().filter(|goal| agent.iter().all(|id| goal.agents().contains(id)))
            {
                let limit = args.limit as usize;
                let (mut found, total) =
                    project.read(Some(&goal.id), |board| rows_of(&Decision::take(board, asking)?, limit))?;
                found.truncate(limit);
                omitted += total - found.len() as i64;
                let placed = |row| OfAGoal { goal_id: goal.id.clone(), project: project.root_of(goal).to_owned(), row };
                rows.extend(found.into_iter().map(placed));
            }
            Ok(())
        };
        if let Err(error) = read_project() {
            unreadable_projects.push(Unreadable { registry: path, error: error.to_string() });
        }
    }
    Ok(Survey { rows: BTreeMap::from([(name, rows)]), omitted, unreadable_projects })
}

#[derive(Serialize)]
pub struct GoalSummary {
    pub objective: String,
    pub state: QuotaState,
    mode: Mode,
    pub reason: String,
    waiting_on: Party,
    pub questions: i64,
    pub spent_slots: i64,
    pub allowed_slots: i64,
}

pub fn summary(context: &Context, args: cli::GlobalSummary) -> Result<Survey<GoalSummary>> {
    survey(context, "lanes", &args.every_goal, |decision, _| {
        let lane = GoalSummary {
            objective: clip(&decision.board.goal.display_name, TEXT_BYTES).into_owned(),
            state: decision.facts.quota_state().value,
            mode: decision.mode(),
            reason: decision.reason(),
            waiting_on: decision.facts.awaited().value,
            questions: decision.questions(Detail { text_bytes: 0, questions: 0 })?.1,
            spent_slots: decision.facts.quota.spent_slots,
            allowed_slots: decision.facts.quota.allowed_slots,
        };
        Ok((vec![lane], 1))
    })
}

pub fn gates(context: &Context, args: cli::GlobalGates) -> Result<Survey<Question>> {
    survey(context, "gates", &args.every_goal, |decision, questions| {
        decision.questions(Detail { text_bytes: TEXT_BYTES, questions })
    })
}

pub fn todos(context: &Context, args: cli::GlobalTodos) -> Result<Survey<TodoRow>> {
    survey(context, "todos", &args.every_goal, |decision, limit| {
        let (board, seeker) = (decision.board, decision.asking.seeker);
        let (mut todos, mut total) = (Vec::new(), 0);
        for &standing in Standing::ALL.iter().filter(|standing| standing.live()) {
            total += board.state.queued(standing, |claimant| seeker.concerns(claimant));
            todos.extend(frontier::first_of(board, standing, seeker, limit)?);
        }
        todos.sort_by_key(|todo| (todo.place().0, todo.class.role() == Role::User, todo.place().1));
        Ok((todos.into_iter().map(|todo| TodoRow::brief(board, todo)).collect(), total))
    })
}

#[derive(Serialize)]
pub struct Risk {
    kind: RiskKind,
    pub text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum RiskKind {
    Health,
    Stalled,
    UnsettledTurn,
    BlockedTodo,
}

pub fn risks(context: &Context, args: cli::GlobalRisks) -> Result<Survey<Risk>> {
    survey(context, "risks", &args.every_goal, |decision, limit| {
        let (board, seeker) = (decision.board, decision.asking.seeker);
        let faults = decision.health.iter().map(|it| Risk { kind: RiskKind::Health, text: it.message.clone() });
        let mut risks: Vec<_> = faults.collect();
        if RISKY_MODES.contains(&decision.mode()) {
            risks.push(Risk { kind: RiskKind::Stalled, text: decision.reason() });
        }
        let journals = board.stored().unsettled_journals()?;
        for turn in journals
            .iter()
            .filter(|turn| recovery::is_broken_off(board, turn) && seeker.concerns(Some(&turn.plan.agent)))
        {
            let text = UNSETTLED_TURN.fill(&board.about().with_agent(&turn.plan.agent).turn(&turn.key));
            risks.push(Risk { kind: RiskKind::UnsettledTurn, text });
        }
        let total = risks.len() as i64 + board.state.queued(Standing::Blocked, |claimant| seeker.concerns(claimant));
        for todo in frontier::first_of(board, Standing::Blocked, seeker, limit)? {
            let why = todo.reason.as_deref().unwrap_or("no reason was given");
            let text = format!("{} is blocked: {} ({why})", todo.id, todo.text());
            risks.push(Risk { kind: RiskKind::BlockedTodo, text: clip(&text, TEXT_BYTES).into_owned() });
        }
        Ok((risks, total))
    })
}

#[derive(Serialize)]
pub struct Forgotten {
    forgotten: PathBuf,
}

pub fn forget(context: &Context, args: cli::Forget) -> Result<Forgotten> {
    let named = context.real_path(&args.project);
    let remove =
        |known: &mut std::collections::BTreeSet<_>| known.remove(&named) || known.remove(&locate::registry_in(&named));
    if !index::change(&runtime_root(context)?, remove)? {
        refuse!("{} is not in the index; `loopx global-summary` shows what is", named.display());
    }
    Ok(Forgotten { forgotten: named })
}
