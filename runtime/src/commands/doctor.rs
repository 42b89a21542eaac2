//! `doctor`.

use std::fmt::Write;

use loopx_generated::cli::{Doctor, Globals};

use crate::Result;
use crate::doctor::{self, Diagnosis};
use crate::output::{Reply, to_value};
use crate::project::Place;
use crate::text::one_line;

pub fn doctor(globals: &Globals, args: Doctor) -> Result<Diagnosis> {
    doctor::examine(Place::find(globals, None)?, args.of_goal.goal_id.as_deref(), args.repair)
}

impl Reply for Diagnosis {
    fn ok(&self) -> bool {
        self.findings.is_empty()
    }

    fn markdown(&self) -> String {
        let mut text = String::new();
        for &check in &self.checked {
            let found: Vec<_> = self.findings.iter().filter(|finding| finding.check == check).collect();
            let verdict = if found.is_empty() { "ok" } else { "FAIL" };
            let _ = writeln!(text, "{verdict:4}  {}", to_value(&check).as_str().unwrap_or_default());
            for finding in found {
                let goal = finding.goal_id.as_ref().map(|id| format!("{}: ", one_line(id))).unwrap_or_default();
                let _ = writeln!(text, "      - {goal}{}", finding.message.replace('\n', " "));
            }
        }
        let hosts: Vec<_> = self.hosts_on_path.iter().map(|host| host.as_str()).collect();
        let _ = writeln!(text, "\nHosts on PATH: {}.", if hosts.is_empty() { "none".into() } else { hosts.join(", ") });
        for note in &self.notes {
            let _ = writeln!(text, "{}", note.replace('\n', " "));
        }
        if !self.repaired.is_empty() {
            let _ = writeln!(text, "Rebuilt the derived data of {}.", self.repaired.join(", "));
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
