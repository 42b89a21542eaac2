//! Charts over time. Their marks are SVG that stretches, and their labels are HTML, so both suit any width.

use std::fmt::Write;

use jiff::Timestamp;
use maud::{Markup, html};

use crate::app::story::{Course, Mark, Story};
use crate::front::figures::{counted, dollars, grouped, local};
use crate::model::time;

/// Time is cut into this many equal parts for bars, and for lines.
const BARS: usize = 48;
const STEPS: usize = 480;

#[derive(Clone, Copy)]
struct Period(Timestamp, Timestamp);

impl Period {
    fn part_of(self, at: Timestamp, parts: usize) -> usize {
        let whole = time::between(self.0, self.1).as_secs_f64().max(f64::MIN_POSITIVE);
        ((time::between(self.0, at).as_secs_f64() / whole * parts as f64) as usize).min(parts - 1)
    }

    fn label(self, share: f64) -> String {
        let whole = time::between(self.0, self.1);
        let format = match whole.as_secs() {
            0..600 => "%T",
            600..604_800 => "%b %-d, %R",
            _ => "%b %-d, %Y",
        };
        local(time::after(self.0, whole.mul_f64(share)), format)
    }
}

pub fn charts(story: &Story) -> Markup {
    let Some(period) = story.period().map(|(first, last)| Period(first, last)) else { return html! {} };
    let of_turns = |amount: fn(&Mark) -> i64| story.marks.iter().map(move |mark| (mark.at, amount(mark)));
    let cost = running_total(period, "Cost", of_turns(|mark| mark.microdollars), |micro| dollars(micro as f64 / 1e6));
    let charts = [
        courses(period, story),
        running_total(period, "Slots spent", story.spends.iter().copied(), grouped),
        cost.or_else(|| running_total(period, "Tokens", of_turns(|mark| mark.tokens), grouped)),
    ];
    html! { @if charts.iter().any(Option::is_some) { div.charts { @for chart in charts.iter().flatten() { (chart) } } } }
}

fn courses(period: Period, story: &Story) -> Option<Markup> {
    let mut bars = [[0; Course::ALL.len()]; BARS];
    for mark in &story.marks {
        bars[period.part_of(mark.at, BARS)][mark.course as usize] += 1;
    }
    let top = round_top(bars.iter().map(|bar| bar.iter().sum()).max().filter(|&most| most > 0)?);
    let marks = html! {
        @for (place, bar) in bars.iter().enumerate() {
            @for (level, &count) in bar.iter().enumerate().filter(|(_, count)| **count > 0) {
                @let (tone, name) = Course::ALL[level].look();
                rect class=(tone.as_str()) x={ (place) ".1" } y=(top - bar[..=level].iter().sum::<i64>()) width="0.8" height=(count) {
                    title { (counted(count, "turn")) " " (name) ", from " (period.label(place as f64 / BARS as f64)) }
                }
            }
        }
    };
    let legend = html! {
        @for course in Course::ALL {
            @let ((tone, name), count) = (course.look(), bars.iter().map(|bar| bar[course as usize]).sum::<i64>());
            @if count > 0 { span { i class=(tone.as_str()) {} (grouped(count)) " " (name) } }
        }
    };
    Some(figure(period, "Turns", legend, (BARS as i64, top), [grouped(top), grouped(top / 2)], marks))
}

fn running_total(
    period: Period,
    title: &str,
    amounts: impl Iterator<Item = (Timestamp, i64)>,
    show: fn(i64) -> String,
) -> Option<Markup> {
    const HEIGHT: i64 = 1_000;
    let mut steps = [0_i64; STEPS];
    for (at, amount) in amounts {
        let step = &mut steps[period.part_of(at, STEPS)];
        *step = step.saturating_add(amount);
    }
    let total = Some(steps.iter().copied().fold(0, i64::saturating_add)).filter(|&total| total > 0)?;
    let (top, mut sum, mut line) = (round_top(total), 0.0, format!("M0 {HEIGHT}"));
    for (place, &amount) in steps.iter().enumerate().filter(|(_, amount)| **amount > 0) {
        sum += amount as f64;
        let _ = write!(line, "H{place}V{:.0}", HEIGHT as f64 * (1.0 - sum / top as f64));
    }
    let marks = html! { path.area d={ (line) "H" (STEPS) "V" (HEIGHT) "Z" } {} path.line d={ (line) "H" (STEPS) } {} };
    let ticks = [top, top / 2].map(|tick| show(tick).trim_end_matches(".00").to_owned());
    Some(figure(period, title, html! { span { (show(total)) " in all" } }, (STEPS as i64, HEIGHT), ticks, marks))
}

/// The least round number from `most` up whose half is round too.
fn round_top(most: i64) -> i64 {
    let magnitude = 10_i64.pow(most.ilog10());
    let tops = [10, 12, 16, 20, 30, 40, 50, 60, 80, 100].map(|tenths| magnitude.saturating_mul(tenths) / 10);
    tops.into_iter().find(|&top| top >= most && top % 2 == 0).unwrap_or(most)
}

fn figure(period: Period, title: &str, legend: Markup, size: (i64, i64), ticks: [String; 2], marks: Markup) -> Markup {
    html! {
        figure {
            figcaption { b { (title) } span.legend { (legend) } }
            div.y { @for tick in ticks { span { (tick) } } span { "0" } }
            svg role="img" aria-label={ (title) " over time" } viewBox={ "0 0 " (size.0) " " (size.1) } preserveAspectRatio="none" {
                (marks)
            }
            div.x { @for share in [0.0, 0.5, 1.0] { span { (period.label(share)) } } }
        }
    }
}
