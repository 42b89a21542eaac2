//! The loop's progress on standard error: a live line on a terminal, plain lines elsewhere.

use std::cell::RefCell;
use std::io::{IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::decision::Decision;
use crate::state::Journal;
use crate::text::{clip, one_line};
use crate::turn::Moment;

pub struct Progress {
    live: Option<ProgressBar>,
    /// The work that the last decision named.
    work: RefCell<String>,
    totals: RefCell<String>,
    waiting: RefCell<String>,
}

impl Progress {
    pub fn new() -> Progress {
        let live = std::io::stderr().is_terminal().then(|| {
            let style =
                ProgressStyle::with_template("{elapsed:>4} {prefix} {wide_msg}").expect("the template is valid");
            ProgressBar::new_spinner().with_style(style)
        });
        live.iter().for_each(|live| live.enable_steady_tick(Duration::from_secs(1)));
        Progress { live, work: RefCell::default(), totals: RefCell::default(), waiting: RefCell::default() }
    }

    pub fn note(&self, decision: &Decision) {
        let work = decision.subject().map_or("plan the goal".to_owned(), |todo| one_line(&clip(&todo.text(), 70)));
        let (quota, cost) = (decision.facts.quota, decision.board.state.usage.charged.usd());
        self.work.replace(work);
        self.totals.replace(format!("{}/{} slots, ${cost:.2}", quota.spent_slots, quota.allowed_slots));
    }

    pub fn moment(&self, moment: Moment) {
        self.waiting.take();
        if let Moment::Entered(state) = moment {
            self.show(format!("{state}: {}", self.work.borrow()));
        }
    }

    pub fn waiting(&self, why: &str) {
        if self.waiting.replace(why.to_owned()) != why {
            self.line(&format!("waiting: {why}"));
        }
        self.show("waiting".to_owned());
    }

    /// `hosted` is false for a turn that an earlier process left open.
    pub fn settled(&self, journal: &Journal, hosted: bool) {
        let work = if hosted { self.work.borrow().clone() } else { "recovered".to_owned() };
        let kind = journal.outcome.map_or(journal.status.as_str(), |kind| kind.as_str());
        let why =
            journal.failure.as_ref().map(|failure| format!(" ({})", one_line(&failure.reason))).unwrap_or_default();
        let cost = if journal.spent { "1 slot" } else { "no slot" };
        self.line(&format!("turn {}: {work} -> {kind}{why}, {cost}", journal.seq));
    }

    pub fn line(&self, text: &str) {
        // A closed standard error must not end the loop.
        let print = || drop(std::io::stderr().write_all(format!("{text}\n").as_bytes()));
        self.live.as_ref().map_or_else(print, |live| live.suspend(print));
    }

    fn show(&self, message: String) {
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
