//! The page, and its sections of todos, gates and evidence.

use std::time::Duration;

use loopx_generated::{GateOutcome, SHOWN_TO_OWNER, TodoStatus};

use super::charts::charts;
use super::html::{aside, badge, list, section, text, time};
use super::story::{Listed, Story};
use super::timeline::timeline;
use crate::screen::{counted, dollars, grouped, local, roughly, spoken};
use crate::state::{Run, Todo};

/// By the title that [`page`] gives it.
pub fn is_report(start: &[u8]) -> bool {
    start.starts_with(b"<!doctype html>") && String::from_utf8_lossy(start).contains(" · LoopX</title>\n<style>")
}

pub fn page(story: &Story) -> String {
    let status = &story.status;
    let deliveries: Vec<_> = story.deliveries.rows.iter().map(|run| delivery(story, run)).collect();
    let evidence = list("evidence", &deliveries, story.deliveries.total, "<code>loopx history</code> has them all");
    let sections = [
        section("needs", "Needs you", &needs(story)),
        section("charts", "Over time", &charts(story)),
        section("turns", "Turns", &timeline(story)),
        section("todos", "Todos", &todos(&story.todos)),
        section("gates", "Gates and notices", &todos(&story.gates)),
        section("evidence", "Evidence", &evidence),
    ];
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{goal} · LoopX</title>
<style>
{style}</style>
<header><p class="note">LoopX report · {goal}</p><h1>{objective}</h1><p>{badge} {reason}</p></header>
<main>
{tiles}
{sections}</main>
<footer class="note">Written on {now}, and all times are in that zone. Answers, feedback and logs are left out.</footer>
</html>
"#,
        goal = text(&status.goal_id),
        style = include_str!("report.css"),
        objective = text(&story.objective),
        badge = badge(status.headline.tone().as_str(), status.headline.words()),
        reason = status.mode.reason(),
        tiles = tiles(story),
        sections = sections.concat(),
        now = local(story.now, "%B %-d, %Y at %R %Z"),
    )
}

fn tiles(story: &Story) -> String {
    let (status, usage, quota) = (&story.status, &story.status.usage, &story.status.quota);
    let (done, total) = (status.todos.done, status.todos.total());
    let tile =
        |name: &str, figure: String, note: String| format!("<div><dt>{name}</dt><dd><b>{figure}</b>{note}</dd></div>");
    let in_turns = roughly(Duration::from_millis(story.state_ms.values().sum()));
    let in_window = format!(
        "{} of {} in the last {}h",
        grouped(quota.spent_slots),
        grouped(quota.allowed_slots),
        quota.window_hours
    );
    let estimated = (usage.unreported > 0).then(|| format!("{} estimated", counted(usage.unreported, "attempt")));
    let cap = status.max_cost_usd.map(|cap| format!("capped at {}", dollars(cap)));
    let (cost, about_cost) = if usage.cost_usd == 0.0 {
        (
            "–".to_owned(),
            aside([if usage.tokens > 0 { counted(usage.tokens, "token") } else { "none reported".into() }]),
        )
    } else {
        (dollars(usage.cost_usd), aside([counted(usage.tokens, "token")].into_iter().chain(cap).chain(estimated)))
    };
    let progress =
        format!(r#"<span class="meter"><i class="good" style="width:{}%"></i></span>"#, done * 100 / total.max(1));
    let tiles = [
        tile("Todos done", format!("{} <span>of {}</span>", grouped(done), grouped(total)), progress),
        tile("Turns", grouped(status.turns), aside((status.turns > 0).then(|| format!("{in_turns} of work")))),
        tile("Slots spent", grouped(story.spends.iter().map(|(_, slots)| slots).sum()), aside([in_window])),
        tile("Cost", cost, about_cost),
    ];
    format!("<dl class=\"tiles\">{}</dl>", tiles.concat())
}

/// The commands may name this machine's folders, so the page leaves them to `loopx status`.
fn needs(story: &Story) -> String {
    let status = &story.status;
    let stalled =
        status.stalled.iter().map(|it| format!("{} made no progress in {} turns", it.agent_id, it.idle_turns));
    let rows: Vec<_> = stalled.chain(status.questions.iter().map(|it| it.text.clone())).map(|it| text(&it)).collect();
    let total = rows.len() as i64 + status.questions_omitted.unwrap_or(0);
    match list("needs", &rows, total, "the others are below") {
        none if none.is_empty() => none,
        list => list + r#"<p class="note"><code>loopx status</code> gives the command that deals with each.</p>"#,
    }
}

fn todos(todos: &Listed<Todo>) -> String {
    let rows: Vec<_> = todos.rows.iter().map(todo).collect();
    list("todos", &rows, todos.total, "<code>loopx todo list</code> has them all")
}

fn todo(todo: &Todo) -> String {
    let end = todo.completion.as_ref();
    let (tone, state) = match end.map(|end| (end.superseded, end.outcome)) {
        Some((true, _)) => ("calm", "superseded"),
        Some((_, Some(GateOutcome::Approve))) => ("good", "approved"),
        Some((_, Some(GateOutcome::Answer))) => ("good", "answered"),
        Some((_, Some(GateOutcome::Reject))) => ("bad", "rejected"),
        Some((_, Some(GateOutcome::Cancel))) => ("calm", "cancelled"),
        _ if todo.status == TodoStatus::Done => ("good", "done"),
        _ => (if SHOWN_TO_OWNER.contains(&todo.standing) { "warn" } else { "calm" }, todo.standing.words()),
    };
    let about = [
        end.map(|end| time(end.at)),
        (todo.relayed_by().map(|agent| format!("relayed by {}", text(agent))))
            .or(end.and_then(|end| end.by.as_deref()).or(todo.claimed_by.as_deref()).map(text)),
        todo.gate.as_ref().and_then(|gate| gate.scope.as_ref()).map(|scope| text(&scope.to_string())),
        todo.reason.as_deref().map(text),
        end.and_then(|end| end.evidence.as_deref()).map(text),
    ];
    format!(
        r#"<span class="number">{}</span><div>{}{}</div><div>{}</div><code>{}</code>"#,
        todo.priority,
        text(&todo.title),
        aside(about.into_iter().flatten()),
        badge(tone, state),
        text(&todo.id),
    )
}

fn delivery(story: &Story, run: &Run) -> String {
    const COMMIT_DIGITS: usize = 10;
    let title = story.title(run.todo_id.as_deref());
    let what = run.summary.as_deref().or(title).map_or_else(|| text(&spoken(&run.classification)), text);
    let about = [run.agent_id.as_deref(), title.filter(|_| run.summary.is_some())].into_iter().flatten();
    let proof = run.check.as_ref().map_or("written back by the agent; nothing was checked", |check| &check.says);
    let claims = run.work_evidence.iter().chain(&run.validation_evidence).map(|claim| format!("“{}”", text(claim)));
    let commit = run.commit.as_deref().map(|hash| hash.get(..COMMIT_DIGITS).unwrap_or(hash)).unwrap_or_default();
    format!(
        "{}<div>{what}{}</div><div>{}{}</div><code>{}</code>",
        time(run.time()),
        aside(about.map(text)),
        text(proof),
        aside(claims),
        text(commit),
    )
}
