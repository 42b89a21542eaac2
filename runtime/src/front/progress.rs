//! A command's events on standard error: a live line while a loop runs on a terminal, and plain lines.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use loopx_generated::HostAccess;
use loopx_generated::settlement::State;

use crate::model::{Event, UsageShown, flat, one_line};

#[derive(Default)]
pub struct Progress {
    live: Option<ProgressBar>,
    waiting: String,
}

impl Progress {
    pub fn hear(&mut self, event: Event) {
        match event {
            Event::Warning(text) => self.line(&format!("warning: {text}")),
            Event::Notice(text) => self.line(text),
            Event::Cancellable => {}
            Event::LoopBegan(host, access, workspace) => {
                let access = if access == HostAccess::Full { ", with full access" } else { "" };
                self.line(&format!("{host} works in {}{access}", workspace.display()));
                self.live = std::io::stderr().is_terminal().then(spinner);
            }
            Event::Round(quota, usage) => {
                let used = UsageShown::of(usage);
                let cost = used.cost().or(used.tokens()).map(|cost| format!(", {cost}")).unwrap_or_default();
                self.live
                    .iter()
                    .for_each(|it| it.set_prefix(format!("{}/{} slots{cost}", quota.spent_slots, quota.allowed_slots)));
            }
            Event::Entered(state, journal, work) => {
                // A host may work for a long time, and a log should say on what.
                if state == State::START && self.live.is_none() {
                    self.line(&format!("turn {}: {work} ...", journal.seq));
                }
                self.waiting.clear();
                self.show(format!("{state}: {work}"));
            }
            Event::Settled(journal, work) | Event::Recovered(journal, work) => {
                let recovered = if matches!(event, Event::Settled(..)) { "" } else { " (recovered)" };
                let kind = journal.outcome.map_or(journal.status.as_str(), |kind| kind.as_str());
                let why = journal.failure.as_ref().map(|it| format!(" ({})", one_line(&it.reason))).unwrap_or_default();
                let cost = if journal.spent { "1 slot" } else { "no slot" };
                self.line(&format!("turn {}{recovered}: {work} -> {kind}{why}, {cost}", journal.seq));
            }
            Event::Waiting(why) => {
                if std::mem::replace(&mut self.waiting, why.to_owned()) != why {
                    self.line(&format!("waiting: {why}"));
                }
                self.show("waiting".to_owned());
            }
            Event::TryingChecks => self.show("trying the check".to_owned()),
            Event::Auditing => self.show("running the audit".to_owned()),
            Event::Audited(failure) => self.line(&format!("audit: {}", failure.unwrap_or("passed"))),
        }
    }

    fn line(&self, text: &str) {
        // If standard error is closed, the command still does its work.
        let print = || drop(std::io::stderr().write_all(format!("{}\n", flat(text)).as_bytes()));
        self.live.as_ref().map_or_else(print, |live| live.suspend(print));
    }

    fn show(&self, message: String) {
        self.live.iter().for_each(|live| live.set_message(message.clone()));
    }
}

fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed_precise} {prefix:.dim} {wide_msg}");
    let live = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    live.enable_steady_tick(Duration::from_millis(250));
    live.with_finish(indicatif::ProgressFinish::AndClear)
}
