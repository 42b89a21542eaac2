//! The loop's progress on standard error: a live line on a terminal, plain lines elsewhere.

use std::cell::RefCell;
use std::io::{IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use loopx_generated::settlement::State;

use super::UsageShown;
use crate::decision::Decision;
use crate::state::Journal;
use crate::text::one_line;

pub struct Progress {
    live: Option<ProgressBar>,
    totals: RefCell<String>,
    waiting: RefCell<String>,
}

impl Progress {
    pub fn new() -> Progress {
        let live = std::io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template("{spinner} {elapsed_precise} {prefix:.dim} {wide_msg}");
            ProgressBar::new_spinner().with_style(style.expect("the template is valid"))
        });
        live.iter().for_each(|live| live.enable_steady_tick(Duration::from_millis(250)));
        Progress { live, totals: RefCell::default(), waiting: RefCell::default() }
    }

    pub fn note(&self, decision: &Decision) {
        let (quota, used) = (decision.facts.quota, UsageShown::of(decision.board.state.usage));
        let cost = used.cost().or(used.tokens()).map(|cost| format!(", {cost}")).unwrap_or_default();
        self.totals.replace(format!("{}/{} slots{cost}", quota.spent_slots, quota.allowed_slots));
    }

    /// A host may work for a long time, and a log should say on what.
    pub fn began(&self, journal: &Journal, work: &str) {
        if self.live.is_none() {
            self.line(&format!("turn {}: {work} ...", journal.seq));
        }
    }

    pub fn entered(&self, state: State, work: &str) {
        self.waiting.take();
        self.show(format!("{state}: {work}"));
    }

    pub fn waiting(&self, why: &str) {
        if self.waiting.replace(why.to_owned()) != why {
            self.line(&format!("waiting: {why}"));
        }
        self.show("waiting".to_owned());
    }

    /// `hosted` is false for a turn that an earlier process left open.
    pub fn settled(&self, journal: &Journal, work: &str, hosted: bool) {
        let recovered = if hosted { "" } else { " (recovered)" };
        let kind = journal.outcome.map_or(journal.status.as_str(), |kind| kind.as_str());
        let why =
            journal.failure.as_ref().map(|failure| format!(" ({})", one_line(&failure.reason))).unwrap_or_default();
        let cost = if journal.spent { "1 slot" } else { "no slot" };
        self.line(&format!("turn {}{recovered}: {work} -> {kind}{why}, {cost}", journal.seq));
    }

    pub fn line(&self, text: &str) {
        // A closed standard error must not end the loop.
        let print = || drop(std::io::stderr().write_all(format!("{text}\n").as_bytes()));
        self.live.as_ref().map_or_else(print, |live| live.suspend(print));
    }

    pub fn show(&self, message: String) {
        if let Some(live) = &self.live {
            live.set_prefix(self.totals.borrow().clone());
            live.set_message(message);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.live.iter().for_each(ProgressBar::finish_and_clear);
    }
}
