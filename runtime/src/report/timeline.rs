//! The newest turns, each with a bar of the phases that it went through.

use std::time::Duration;

use loopx_generated::settlement::State;

use super::html::{aside, badge, list, text, time};
use super::story::{Ending, Story, spans};
use crate::screen::{dollars, grouped, roughly, spoken};
use crate::state::Journal;

/// The style sheet has this many colours for states.
const COLOURS: usize = 10;

pub fn timeline(story: &Story) -> String {
    let longest = story.turns.iter().map(took).max().unwrap_or_default().max(Duration::from_millis(1));
    let rows: Vec<_> = story.turns.iter().map(|journal| row(story, journal, longest)).collect();
    if rows.is_empty() {
        return String::new();
    }
    let mut states: Vec<_> = story.state_ms.iter().collect();
    states.sort_by_key(|(state, _)| place(state));
    let key = |(state, ms): (&String, &u64)| {
        let total = roughly(Duration::from_millis(*ms));
        format!(r#"<span><i class="s{}"></i>{} <b>{total}</b></span>"#, place(state) % COLOURS, text(&spoken(state)))
    };
    let legend: String = states.into_iter().map(key).collect();
    let turns = list("turns", &rows, story.status.turns, "the charts and the sums count them all");
    format!("<p class=\"legend\">{legend}</p>\n{turns}")
}

/// A state that the machine no longer has comes last.
fn place(state: &str) -> usize {
    State::ALL.iter().position(|known| known.as_str() == state).unwrap_or(State::ALL.len())
}

fn took(journal: &Journal) -> Duration {
    spans(journal).iter().map(|(_, took)| *took).sum()
}

fn row(story: &Story, journal: &Journal, longest: Duration) -> String {
    let (tone, ending) = Ending::of(journal).look();
    let outcome = journal.outcome.map_or(ending, |kind| kind.as_str().trim_start_matches("validated_"));
    let work = story.title(journal.todo_id()).map_or_else(|| text(&spoken(journal.plan.task)), text);
    let attempts = (journal.attempts.len() > 1).then(|| format!("{} attempts", journal.attempts.len()));
    let why = journal.failure.as_ref().map(|failure| text(&failure.reason));
    let about = aside([time(journal.started_at), text(&journal.plan.agent)].into_iter().chain(attempts).chain(why));
    let segment = |(index, (state, took)): (usize, (&str, Duration))| {
        let failed = index == journal.checkpoints.len();
        let (class, verb) = if failed { (" failed", "failed after ") } else { ("", "") };
        format!(
            r#"<i class="s{}{class}" style="width:{:.1}%" title="{}: {verb}{}"></i>"#,
            place(state) % COLOURS,
            100.0 * took.as_secs_f64() / longest.as_secs_f64(),
            text(&spoken(state)),
            roughly(took),
        )
    };
    let phases: String = spans(journal).into_iter().enumerate().map(segment).collect();
    let usd: f64 = journal.attempts.iter().map(|attempt| attempt.charged.usd()).sum();
    format!(
        r#"<span class="number">{}</span><div>{work}{about}</div><div>{}</div><div class="phases">{phases}</div><div class="amount">{}{}</div>"#,
        grouped(journal.seq),
        badge(tone, &spoken(outcome)),
        roughly(took(journal)),
        aside((usd > 0.0).then(|| dollars(usd))),
    )
}
