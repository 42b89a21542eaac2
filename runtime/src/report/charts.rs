//! Charts over time. Their marks are SVG that stretches, and their labels are HTML, so both suit any width.

use std::fmt::Write;

use jiff::Timestamp;

use super::story::{Ending, Story};
use crate::clock;
use crate::screen::{counted, dollars, grouped, local};

/// Time is cut into this many equal parts for bars, and for lines.
const BARS: usize = 48;
const STEPS: usize = 480;

#[derive(Clone, Copy)]
struct Period(Timestamp, Timestamp);

impl Period {
    fn part_of(self, at: Timestamp, parts: usize) -> usize {
        let whole = clock::between(self.0, self.1).as_secs_f64().max(f64::MIN_POSITIVE);
        ((clock::between(self.0, at).as_secs_f64() / whole * parts as f64) as usize).min(parts - 1)
    }

    fn label(self, share: f64) -> String {
        let whole = clock::between(self.0, self.1);
        let format = match whole.as_secs() {
            0..600 => "%T",
            600..604_800 => "%b %-d, %R",
            _ => "%b %-d, %Y",
        };
        local(clock::after(self.0, whole.mul_f64(share)), format)
    }
}

pub fn charts(story: &Story) -> String {
    let Some(period) = story.period().map(|(first, last)| Period(first, last)) else { return String::new() };
    let of_turns = |amount: fn(&super::story::Mark) -> i64| story.marks.iter().map(move |mark| (mark.at, amount(mark)));
    let cost = running_total(period, "Cost", of_turns(|mark| mark.microdollars), |micro| dollars(micro as f64 / 1e6));
    let charts = [
        endings(period, story),
        running_total(period, "Slots spent", story.spends.iter().copied(), grouped),
        cost.or_else(|| running_total(period, "Tokens", of_turns(|mark| mark.tokens), grouped)),
    ];
    let charts: String = charts.into_iter().flatten().collect();
    if charts.is_empty() { charts } else { format!("<div class=\"charts\">{charts}</div>") }
}

fn endings(period: Period, story: &Story) -> Option<String> {
    let mut bars = [[0; Ending::ALL.len()]; BARS];
    for mark in &story.marks {
        bars[period.part_of(mark.at, BARS)][mark.ending as usize] += 1;
    }
    let top = round_top(bars.iter().map(|bar| bar.iter().sum()).max().filter(|&most| most > 0)?);
    let mut marks = String::new();
    for (place, bar) in bars.iter().enumerate() {
        let mut below = 0;
        for (ending, &count) in Ending::ALL.iter().zip(bar).filter(|(_, count)| **count > 0) {
            below += count;
            let ((class, name), from) = (ending.look(), period.label(place as f64 / BARS as f64));
            let _ = write!(
                marks,
                r#"<rect class="{class}" x="{place}.1" y="{}" width="0.8" height="{count}"><title>{} {name}, from {from}</title></rect>"#,
                top - below,
                counted(count, "turn"),
            );
        }
    }
    let key = |ending: Ending| {
        let ((class, name), count) = (ending.look(), bars.iter().map(|bar| bar[ending as usize]).sum());
        (count > 0).then(|| format!(r#"<span><i class="{class}"></i>{} {name}</span>"#, grouped(count)))
    };
    let legend: String = Ending::ALL.into_iter().filter_map(key).collect();
    Some(figure(period, "Turns", &legend, (BARS as i64, top), [grouped(top), grouped(top / 2)], &marks))
}

fn running_total(
    period: Period,
    title: &str,
    amounts: impl Iterator<Item = (Timestamp, i64)>,
    show: fn(i64) -> String,
) -> Option<String> {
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
    let marks = format!(r#"<path class="area" d="{line}H{STEPS}V{HEIGHT}Z"/><path class="line" d="{line}H{STEPS}"/>"#);
    let legend = format!("<span>{} in all</span>", show(total));
    Some(figure(
        period,
        title,
        &legend,
        (STEPS as i64, HEIGHT),
        [top, top / 2].map(|tick| show(tick).trim_end_matches(".00").to_owned()),
        &marks,
    ))
}

/// The least round number from `most` up whose half is round too.
fn round_top(most: i64) -> i64 {
    let magnitude = 10_i64.pow(most.ilog10());
    let tops = [10, 12, 16, 20, 30, 40, 50, 60, 80, 100].map(|tenths| magnitude.saturating_mul(tenths) / 10);
    tops.into_iter().find(|&top| top >= most && top % 2 == 0).unwrap_or(most)
}

fn figure(period: Period, title: &str, legend: &str, size: (i64, i64), ticks: [String; 2], marks: &str) -> String {
    let ((width, height), [top, half]) = (size, ticks);
    let [first, middle, last] = [0.0, 0.5, 1.0].map(|share| period.label(share));
    format!(
        r#"<figure><figcaption><b>{title}</b><span class="legend">{legend}</span></figcaption>
<div class="y"><span>{top}</span><span>{half}</span><span>0</span></div>
<svg role="img" aria-label="{title} over time" viewBox="0 0 {width} {height}" preserveAspectRatio="none">{marks}</svg>
<div class="x"><span>{first}</span><span>{middle}</span><span>{last}</span></div></figure>
"#
    )
}
