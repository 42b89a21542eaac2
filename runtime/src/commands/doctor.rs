//! `doctor`.

use std::fmt::Write;

use loopx_generated::cli::{Doctor, Globals};

use crate::Result;
use crate::doctor::{self, Diagnosis};
use crate::output::{Reply, to_value};
use crate::project::Place;
use crate::screen::{BAD, GOOD, Screen};
use crate::text::flat;

pub fn doctor(globals: &Globals, args: Doctor) -> Result<Diagnosis> {
    doctor::examine(Place::find(globals, None)?, args.of_goal.goal_id.as_deref(), args.repair)
}

impl Reply for Diagnosis {
    fn ok(&self) -> bool {
        self.findings.is_empty()
    }

    fn on_screen(&self, screen: Screen) -> String {
        let mut text = String::new();
        for &check in &self.checked {
            let found: Vec<_> = self.findings.iter().filter(|finding| finding.check == check).collect();
            let verdict = if found.is_empty() { screen.paint(GOOD, "ok  ") } else { screen.paint(BAD, "FAIL") };
            let _ = writeln!(text, "{verdict}  {}", to_value(&check).as_str().unwrap_or_default());
            for finding in found {
                let goal = finding.goal_id.as_ref().map(|id| format!("{}: ", flat(id))).unwrap_or_default();
                let _ = writeln!(text, "      - {goal}{}", flat(&finding.message));
            }
        }
        let hosts: Vec<_> = self.hosts_on_path.iter().map(|host| host.as_str()).collect();
        let _ = writeln!(text, "\nHosts on PATH: {}.", if hosts.is_empty() { "none".into() } else { hosts.join(", ") });
        for note in &self.notes {
            let _ = writeln!(text, "{}", flat(note));
        }
        if !self.repaired.is_empty() {
            let _ = writeln!(text, "Rebuilt the derived data of {}.", flat(&self.repaired.join(", ")));
        }
        text += &match (self.findings.len() + self.findings_omitted, self.findings_omitted) {
            (0, _) => "Nothing is wrong.".to_owned(),
            (1, _) => "1 thing is wrong.".to_owned(),
            (all, 0) => format!("{all} things are wrong."),
            (all, omitted) => format!("{all} things are wrong, of which {omitted} are not shown."),
        };
        text.trim_start().to_owned()
    }
}
