//! `doctor`, `export` and `import`.

use std::fmt::Write;
use std::path::Path;

use crate::app::doctor::Diagnosis;
use crate::app::transfer::{Exported, Imported};
use crate::front::output::Reply;
use crate::front::screen::{BAD, GOOD, Screen};
use crate::model::{flat, listed, one_line, to_value};

impl Reply for Exported {
    fn is_printed(&self) -> bool {
        self.output.is_none()
    }

    fn markdown(&self) -> String {
        let path = self.output.as_deref().unwrap_or(Path::new("-")).display();
        format!("Exported {} to {path}: {}.", self.goal_id, self.counts)
    }
}

impl Reply for Imported {
    fn markdown(&self) -> String {
        let mut text = String::new();
        for goal in &self.goals {
            let (id, objective) = (&goal.goal_id, one_line(&goal.objective));
            if goal.already_imported {
                let _ = writeln!(text, "Already imported: {id} ({objective})\n");
                continue;
            }
            let verb = if self.executed { "Imported" } else { "Would import" };
            let _ = writeln!(text, "{verb} {id} ({objective}): {}.", goal.counts);
            let _ = writeln!(text, "State file: {}", one_line(&goal.state_file.to_string_lossy()));
            if goal.commands.is_empty() {
                text.push_str("No stored command comes with it.\n");
            } else {
                text.push_str("These commands come with it, and run here when the goal does:\n");
            }
            for stored in &goal.commands {
                let _ = writeln!(text, "- {}: {}", one_line(&stored.of), stored.command.replace('\n', "\n    "));
            }
            if goal.commands_omitted > 0 {
                let _ = writeln!(text, "- and {} other validators", goal.commands_omitted);
            }
            if !goal.notes.is_empty() {
                text.push_str("Not as it was:\n");
            }
            for note in &goal.notes {
                let _ = writeln!(text, "- {}", flat(note));
            }
            text.push('\n');
        }
        if let Some(folder) = &self.originals {
            let _ = writeln!(text, "Copies of the originals are kept in {}", folder.display());
        }
        format!("{text}Next: `{}`", self.next)
    }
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
            let _ = writeln!(text, "Rebuilt the derived data of {}.", flat(&listed(&self.repaired)));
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
