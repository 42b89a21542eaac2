//! The page, and its sections of todos, gates and evidence.

use std::time::Duration;

use loopx_generated::{GateOutcome, SHOWN_TO_OWNER, TodoStatus, Tone};
use maud::{Markup, PreEscaped, html};

use super::charts::charts;
use super::html::{Sheet, aside, badge, list, moment, section, words};
use super::timeline::timeline;
use crate::app::status::goal::GoalView;
use crate::app::story::{Listed, Story};
use crate::front::figures::{counted, dollars, grouped, local, roughly, spoken};
use crate::model::{AgentId, DecisionScope, LedgerRow, Todo};

/// By the title that [`page`] gives it.
pub fn is_report(start: &[u8]) -> bool {
    start.starts_with(b"<!doctype html>") && String::from_utf8_lossy(start).contains(" · LoopX</title>\n<style>")
}

pub fn page(sheet: &Sheet) -> Markup {
    let Story { status, deliveries, objective, now, .. } = sheet.story;
    let rows: Vec<_> = deliveries.rows.iter().map(|row| delivery(sheet, row)).collect();
    html! {
        (PreEscaped("<!doctype html>\n"))
        html lang="en" {
            meta charset="utf-8";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (sheet.text(&status.goal_id)) " · LoopX" } "\n"
            style { (PreEscaped(include_str!("report.css"))) }
            header {
                p.note { "LoopX report · " (sheet.text(&status.goal_id)) }
                h1 { (sheet.text(objective)) }
                p { (badge(status.headline.tone(), status.headline.words())) " " (status.mode.reason()) }
            }
            main {
                (tiles(sheet.story))
                (section("needs", "Needs you", needs(sheet)))
                (section("charts", "Over time", charts(sheet.story)))
                (section("turns", "Turns", timeline(sheet)))
                (section("todos", "Todos", todos(sheet, &sheet.story.todos)))
                (section("gates", "Gates and notices", todos(sheet, &sheet.story.gates)))
                (section("evidence", "Evidence", list("evidence", &rows, deliveries.total, all_in("loopx history"))))
            }
            footer.note {
                "Written on " (local(*now, "%B %-d, %Y at %R %Z"))
                ", and all times are in that zone. Answers, feedback and logs are left out."
            }
        }
    }
}

fn all_in(command: &str) -> Markup {
    html! { code { (command) } " has them all" }
}

fn tiles(story: &Story) -> Markup {
    let GoalView { usage, quota, todos, turns, max_cost_usd, .. } = &story.status;
    let tile = |name: &str, figure: Markup, note: Markup| html! { div { dt { (name) } dd { b { (figure) } (note) } } };
    let worked = (*turns > 0).then(|| roughly(Duration::from_millis(story.state_ms.values().sum())) + " of work");
    let (spent, allowed) = (grouped(quota.spent_slots), grouped(quota.allowed_slots));
    let in_window = format!("{spent} of {allowed} in the last {}h", quota.window_hours);
    let estimated = (usage.unreported > 0).then(|| format!("{} estimated", counted(usage.unreported, "attempt")));
    let cap = max_cost_usd.map(|cap| format!("capped at {}", dollars(cap)));
    let (cost, about_cost) = match usage.cost() {
        None => ("–".to_owned(), [Some(usage.tokens().unwrap_or("none reported".into())), None, None]),
        Some(cost) => (cost, [Some(counted(usage.tokens, "token")), cap, estimated]),
    };
    let meter = html! { span.meter { i.good style={ "width:" (todos.done * 100 / todos.total().max(1)) "%" } {} } };
    html! {
        dl.tiles {
            (tile("Todos done", html! { (grouped(todos.done)) " " span { "of " (grouped(todos.total())) } }, meter))
            (tile("Turns", words(grouped(*turns)), aside(worked.map(words))))
            (tile("Slots spent", words(grouped(story.spends.iter().map(|(_, slots)| slots).sum())), aside([words(in_window)])))
            (tile("Cost", words(cost), aside(about_cost.into_iter().flatten().map(words))))
        }
    }
}

/// The commands may name this machine's folders, so the page leaves them to `loopx status`.
fn needs(sheet: &Sheet) -> Markup {
    let status = &sheet.story.status;
    let stalled =
        status.stalled.iter().map(|it| format!("{} made no progress in {} turns", it.agent_id, it.idle_turns));
    let rows: Vec<_> =
        stalled.chain(status.questions.iter().map(|it| it.text.clone())).map(|it| sheet.text(&it)).collect();
    html! {
        (list("needs", &rows, rows.len() as i64 + status.questions_omitted.unwrap_or(0), words("the others are below")))
        @if !rows.is_empty() { p.note { code { "loopx status" } " gives the command that deals with each." } }
    }
}

fn todos(sheet: &Sheet, todos: &Listed<Todo>) -> Markup {
    list("todos", &Vec::from_iter(todos.rows.iter().map(|it| todo(sheet, it))), todos.total, all_in("loopx todo list"))
}

fn todo(sheet: &Sheet, todo: &Todo) -> Markup {
    let end = todo.completion.as_ref();
    let (tone, state) = match end.map(|end| (end.superseded, end.outcome)) {
        Some((true, _)) => (Tone::Calm, "superseded"),
        Some((_, Some(GateOutcome::Approve))) => (Tone::Good, "approved"),
        Some((_, Some(GateOutcome::Answer))) => (Tone::Good, "answered"),
        Some((_, Some(GateOutcome::Reject))) => (Tone::Bad, "rejected"),
        Some((_, Some(GateOutcome::Cancel))) => (Tone::Calm, "cancelled"),
        _ if todo.status == TodoStatus::Done => (Tone::Good, "done"),
        _ => (if SHOWN_TO_OWNER.contains(&todo.standing) { Tone::Warn } else { Tone::Calm }, todo.standing.words()),
    };
    let by = end.and_then(|end| end.by.as_ref()).or(todo.claimed_by.as_ref()).map(AgentId::to_string);
    let about = [
        todo.relayed_by().map(|agent| format!("relayed by {agent}")).or(by),
        todo.gate.as_ref().and_then(|gate| gate.scope.as_ref()).map(DecisionScope::to_string),
        todo.reason.clone(),
        end.and_then(|end| end.evidence.clone()),
    ];
    let about = end.map(|end| moment(end.at)).into_iter().chain(about.iter().flatten().map(|it| sheet.text(it)));
    html! {
        span.number { (todo.priority.as_str()) }
        div { (sheet.text(&todo.title)) (aside(about)) }
        div { (badge(tone, state)) }
        code { (sheet.text(&todo.id)) }
    }
}

fn delivery(sheet: &Sheet, row: &LedgerRow) -> Markup {
    const COMMIT_DIGITS: usize = 10;
    let title = sheet.story.title(row.todo_id.as_ref());
    let about = [row.agent_id.as_deref(), title.filter(|_| row.summary.is_some())].into_iter().flatten();
    let proof = row.check.as_ref().map_or("written back by the agent; nothing was checked", |check| &check.says);
    let claims = row.work_evidence.iter().chain(&row.validation_evidence).map(|it| html! { "“" (sheet.text(it)) "”" });
    html! {
        (moment(row.time()))
        div {
            (sheet.text(row.summary.as_deref().or(title).unwrap_or(&spoken(&row.classification))))
            (aside(about.map(|it| sheet.text(it))))
        }
        div { (sheet.text(proof)) (aside(claims)) }
        code { @if let Some(hash) = &row.commit { (sheet.text(hash.get(..COMMIT_DIGITS).unwrap_or(hash))) } }
    }
}
