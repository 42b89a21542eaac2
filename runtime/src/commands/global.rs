//! The `global-*` commands, which read every goal of every project in the index, and `forget`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use loopx_generated::cli::*;
use loopx_generated::{Mode, Party, Question, QuotaState, RISKY_MODES, ROW_TEXT_MAX_BYTES, Role, Standing};
use serde::Serialize;

use super::todo::TodoRow;
use crate::Result;
use crate::board::Seeker;
use crate::decision::{Asking, Decision, Detail, describe_question};
use crate::error::{AtPath, refuse};
use crate::output::Reply;
use crate::phrases::Phrases;
use crate::project::{Place, index, locate, registry, runtime_root};
use crate::text::{clip, one_line, quoted};

const TEXT_BYTES: usize = ROW_TEXT_MAX_BYTES as usize;

#[derive(Serialize)]
pub struct Survey<T> {
    /// One list, under the command's own name for it.
    #[serde(flatten)]
    rows: BTreeMap<&'static str, Vec<OfAGoal<T>>>,
    /// Rows beyond `--limit`.
    omitted: i64,
    unreadable_projects: Vec<Unreadable>,
}

#[derive(Serialize)]
struct OfAGoal<T> {
    goal_id: String,
    project: PathBuf,
    #[serde(flatten)]
    row: T,
}

#[derive(Serialize)]
struct Unreadable {
    registry: PathBuf,
    error: String,
}

pub trait Row: Serialize {
    const NAME: &str;

    fn line(&self) -> String;
}

/// `rows_of` gives up to so many rows of one goal, and how many there are.
fn survey<T: Row>(
    globals: &Globals,
    args: &EveryGoal,
    rows_of: impl Fn(&Decision, usize) -> Result<(Vec<T>, i64)>,
) -> Result<Survey<T>> {
    let agent = args.agent_id.as_deref().map(registry::agent_id).transpose()?;
    let asking = Asking { seeker: Seeker { agent: agent.as_deref(), capabilities: &[] }, ..Asking::default() };
    let mut registries = index::registries(&runtime_root(globals)?)?;
    // A project that was moved or copied here is not in the index yet.
    registries.extend(Some(Place::find(globals, None)?).filter(Place::is_connected).map(|here| here.registry_path));
    let root = globals.runtime_root.as_deref().and_then(Path::to_str);
    let (mut rows, mut omitted, mut unreadable_projects) = (Vec::new(), 0, Vec::new());
    for path in registries {
        let mut read_project = || -> Result<()> {
            if !path.try_exists().unwrap_or(true) {
                let forgetting = Phrases::new(&[])
                    .flag("root", "--runtime-root", root)
                    .with("path", quoted(&path.to_string_lossy()));
                refuse!(
                    "the project of {} has vanished; restore it or, if it was moved or deleted on purpose, run `{}`",
                    path.display(),
                    forgetting.fill("{loopx} forget {root} {path}")
                );
            }
            let project = Place::indexed(globals, &path)?.open()?;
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
    Ok(Survey { rows: BTreeMap::from([(T::NAME, rows)]), omitted, unreadable_projects })
}

impl<T: Row> Reply for Survey<T> {
    fn markdown(&self) -> String {
        let (mut text, rows) = (String::new(), &self.rows[T::NAME]);
        for goal in rows.chunk_by(|one, next| (&one.goal_id, &one.project) == (&next.goal_id, &next.project)) {
            let lines: String = goal.iter().map(|it| format!("- {}\n", it.row.line())).collect();
            let _ = writeln!(text, "## {} in {}\n\n{lines}", goal[0].goal_id, goal[0].project.display());
        }
        if rows.is_empty() && self.unreadable_projects.is_empty() {
            let _ = writeln!(text, "No {} in any project.", T::NAME);
        }
        if self.omitted > 0 {
            let _ = writeln!(text, "{} more; raise --limit to see them.", self.omitted);
        }
        self.unreadable_projects.iter().fold(text, |text, project| format!("{text}Not read: {}\n", project.error))
    }
}

#[derive(Serialize)]
pub struct Lane {
    objective: String,
    state: QuotaState,
    mode: Mode,
    reason: String,
    waiting_on: Party,
    questions: i64,
    spent_slots: i64,
    allowed_slots: i64,
}

pub fn summary(globals: &Globals, args: GlobalSummary) -> Result<Survey<Lane>> {
    survey(globals, &args.every_goal, |decision, _| {
        let lane = Lane {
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

impl Row for Lane {
    const NAME: &str = "lanes";

    fn line(&self) -> String {
        let Lane { state, reason, questions, spent_slots, allowed_slots, .. } = self;
        let objective = one_line(&self.objective);
        format!(
            "{objective}\n- {state}: {reason}\n- {spent_slots} of {allowed_slots} slots spent; questions: {questions}"
        )
    }
}

pub fn gates(globals: &Globals, args: GlobalGates) -> Result<Survey<Question>> {
    survey(globals, &args.every_goal, |decision, questions| {
        decision.questions(Detail { text_bytes: TEXT_BYTES, questions })
    })
}

impl Row for Question {
    const NAME: &str = "gates";

    fn line(&self) -> String {
        describe_question(self)
    }
}

pub fn todos(globals: &Globals, args: GlobalTodos) -> Result<Survey<TodoRow>> {
    survey(globals, &args.every_goal, |decision, limit| {
        let (board, seeker) = (decision.board, decision.asking.seeker);
        let (mut todos, mut total) = (Vec::new(), 0);
        for &standing in Standing::ALL.iter().filter(|standing| standing.live()) {
            total += board.state.queued(standing, |claimant| seeker.concerns(claimant));
            todos.extend(board.first_of(standing, seeker, limit)?);
        }
        todos.sort_by_key(|todo| (todo.priority.rank(), todo.class.role() == Role::User, todo.seq));
        Ok((todos.into_iter().map(TodoRow::brief).collect(), total))
    })
}

impl Row for TodoRow {
    const NAME: &str = "todos";

    fn line(&self) -> String {
        TodoRow::line(self)
    }
}

#[derive(Serialize)]
pub struct Risk {
    kind: RiskKind,
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum RiskKind {
    Health,
    Stalled,
    UnsettledTurn,
    BlockedTodo,
}

pub fn risks(globals: &Globals, args: GlobalRisks) -> Result<Survey<Risk>> {
    survey(globals, &args.every_goal, |decision, limit| {
        let (board, seeker) = (decision.board, decision.asking.seeker);
        let faults = decision.health.iter().map(|it| Risk { kind: RiskKind::Health, text: it.message.clone() });
        let mut risks: Vec<_> = faults.collect();
        if RISKY_MODES.contains(&decision.mode()) {
            risks.push(Risk { kind: RiskKind::Stalled, text: decision.reason() });
        }
        let journals = board.tx.unsettled_journals()?;
        for turn in journals.iter().filter(|turn| !board.is_running(&turn.key) && seeker.concerns(&turn.plan.agent)) {
            let phrases = board.phrases().agent(&turn.plan.agent).flag("key", "--turn-key", [turn.key.as_str()]);
            let text = phrases.fill("a turn was left unsettled; see `{loopx} turn inspect-journal {who} {key}`");
            risks.push(Risk { kind: RiskKind::UnsettledTurn, text });
        }
        let total = risks.len() as i64 + board.state.queued(Standing::Blocked, |claimant| seeker.concerns(claimant));
        for todo in board.first_of(Standing::Blocked, seeker, limit)? {
            let why = todo.reason.as_deref().unwrap_or("no reason was given");
            let text = format!("{} is blocked: {} ({why})", todo.id, todo.text());
            risks.push(Risk { kind: RiskKind::BlockedTodo, text: clip(&text, TEXT_BYTES).into_owned() });
        }
        Ok((risks, total))
    })
}

impl Row for Risk {
    const NAME: &str = "risks";

    fn line(&self) -> String {
        one_line(&self.text)
    }
}

#[derive(Serialize)]
pub struct Forgotten {
    forgotten: PathBuf,
}

pub fn forget(globals: &Globals, args: Forget) -> Result<Forgotten> {
    let named =
        args.project.canonicalize().or_else(|_| std::path::absolute(&args.project)).cannot("find", &args.project)?;
    let remove =
        |known: &mut std::collections::BTreeSet<_>| known.remove(&named) || known.remove(&locate::registry_in(&named));
    if !index::change(&runtime_root(globals)?, remove)? {
        refuse!("{} is not in the index; `loopx global-summary` shows what is", named.display());
    }
    Ok(Forgotten { forgotten: named })
}

impl Reply for Forgotten {}
