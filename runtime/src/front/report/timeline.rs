//! The newest turns, each with a bar of the phases that it went through.

use std::time::Duration;

use loopx_generated::settlement::State;
use maud::{Markup, html};

use super::html::{Sheet, aside, badge, list, moment, words};
use crate::app::story::{Course, Story, spans};
use crate::front::figures::{counted, dollars, grouped, roughly, spoken};
use crate::model::Journal;

/// The style sheet has this many colours for states.
const COLOURS: usize = 10;

pub fn timeline(sheet: &Sheet) -> Markup {
    let Story { turns, state_ms, status, .. } = sheet.story;
    let longest = turns.iter().map(took).max().unwrap_or_default().max(Duration::from_millis(1));
    let rows: Vec<_> = turns.iter().map(|journal| row(sheet, journal, longest)).collect();
    let mut states: Vec<_> = state_ms.iter().collect();
    states.sort_by_key(|(state, _)| place(state));
    html! {
        @if !rows.is_empty() {
            p.legend {
                @for (state, ms) in states {
                    span { i class=(colour(state)) {} (sheet.text(&spoken(state))) " " b { (roughly(Duration::from_millis(*ms))) } }
                }
            }
            (list("turns", &rows, status.turns, words("the charts and the sums count them all")))
        }
    }
}

/// A state that the machine no longer has comes last.
fn place(state: &str) -> usize {
    State::ALL.iter().position(|known| known.as_str() == state).unwrap_or(State::ALL.len())
}

fn colour(state: &str) -> String {
    format!("s{}", place(state) % COLOURS)
}

fn took(journal: &Journal) -> Duration {
    spans(journal).iter().map(|(_, took)| *took).sum()
}

fn row(sheet: &Sheet, journal: &Journal, longest: Duration) -> Markup {
    let (tone, course) = Course::of(journal).look();
    let outcome = journal.outcome.map_or(course, |kind| kind.as_str().trim_start_matches("validated_"));
    let attempts = (journal.attempts.len() > 1).then(|| words(counted(journal.attempts.len() as i64, "attempt")));
    let why = journal.failure.as_ref().map(|failure| sheet.text(&failure.reason));
    let about = [moment(journal.started_at), sheet.text(&journal.plan.agent)].into_iter().chain(attempts).chain(why);
    let usd: f64 = journal.attempts.iter().map(|attempt| attempt.charged.usd()).sum();
    html! {
        span.number { (grouped(journal.seq)) }
        div { (sheet.text(sheet.story.title(journal.todo_id()).unwrap_or(&spoken(journal.plan.task)))) (aside(about)) }
        div { (badge(tone, &spoken(outcome))) }
        div.phases {
            @for (index, (state, took)) in spans(journal).into_iter().enumerate() {
                @let failed = index == journal.checkpoints.len();
                i class={ (colour(state)) @if failed { " failed" } }
                    style=(format!("width:{:.1}%", 100.0 * took.as_secs_f64() / longest.as_secs_f64()))
                    title={ (sheet.text(&spoken(state))) ": " @if failed { "failed after " } (roughly(took)) } {}
            }
        }
        div.amount { (roughly(took(journal))) (aside((usd > 0.0).then(|| words(dollars(usd))))) }
    }
}
