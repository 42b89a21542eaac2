//! Making and configuring a goal.

use loopx_generated::GoalOperation;

use crate::app::accept::{AcceptedChanges, AcceptedEdit};
use crate::app::configure::Configured;
use crate::app::setup::{Connected, Joined, Registered};
use crate::front::output::{Reply, outline};
use crate::model::{Difference, flat, listed, one_line, to_value};
use crate::ports::Invitation;

impl Reply for Connected {
    fn markdown(&self) -> String {
        let Connected { goal_id, objective, next, .. } = self;
        let what = if self.created { "Created the goal" } else { "Kept the existing goal" };
        format!(
            "{what} {goal_id}: {}\nIts acceptance and non-goals go in {}\n{}{}Next: `{next}`",
            one_line(objective),
            self.state_file.display(),
            (self
                .boundary_command
                .as_ref()
                .map(|command| format!("It keeps its boundary too; add to that with `{command}`\n")))
            .unwrap_or_default(),
            self.shared.as_ref().map(Invitation::line).unwrap_or_default()
        )
    }
}

impl Reply for Registered {
    fn ok(&self) -> bool {
        self.error.is_none()
    }

    fn markdown(&self) -> String {
        let Registered { goal_id, agent_id, .. } = self;
        match (&self.error, &self.global_sync, &self.registration_readback) {
            (Some(error), ..) => format!("Not registered: {error}"),
            (_, Some(sync), Some(readback)) => {
                let what = if self.written { "Registered" } else { "Already registered:" };
                let doubts = [
                    (readback.verified, " (it could not be read back)"),
                    (sync.ok, " (the global commands do not list this project yet)"),
                ];
                let doubts: String = doubts.into_iter().filter(|(well, _)| !well).map(|(_, doubt)| doubt).collect();
                format!("{what} {agent_id} for {goal_id}{doubts}")
            }
            _ if self.changed => format!("Would register {agent_id} for {goal_id}. Add --execute to do it."),
            _ => format!("Already registered: {agent_id} for {goal_id}"),
        }
    }
}

impl Reply for Joined {
    fn markdown(&self) -> String {
        format!("Joined the project {}. Its goals: {}\nNext: `{}`", self.project_id, listed(&self.goal_ids), self.next)
    }
}

impl Reply for Configured {
    fn markdown(&self) -> String {
        let done = match self.operation {
            None => "Configured",
            Some(GoalOperation::Stop) => "Stopped",
            Some(GoalOperation::Resume) => "Resumed",
        };
        let headline = match (self.changed, self.written) {
            (true, true) => format!("{done} {}.", self.goal_id),
            (true, false) => format!("A preview of {}. Add --execute to make the change.", self.goal_id),
            (false, _) => format!("Nothing changed in {}.", self.goal_id),
        };
        if self.operation.is_some() {
            return headline;
        }
        let mut shown = to_value(self);
        shown
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|key, _| !["goal_id", "changed", "written"].contains(&key.as_str())));
        format!("{headline}\n\n{}", outline(&shown))
    }
}

impl Reply for AcceptedChanges {
    fn markdown(&self) -> String {
        if self.paths.is_empty() {
            return "No turn has left a change outside the write scope.".to_owned();
        }
        self.paths.iter().fold("These stay as they are:".to_owned(), |text, path| text + "\n- " + &flat(path))
    }
}

impl Reply for AcceptedEdit {
    fn markdown(&self) -> String {
        let line =
            |Difference { key, from, to }: &Difference| format!("- {}\n", flat(&format!("{key}: {from} -> {to}")));
        let lines: String = self.differences.iter().map(line).collect();
        if self.written {
            return format!("The edit binds now.\n{lines}");
        }
        let (edit, accepting) = (self.edit.display(), &self.accepting);
        format!("The edit would change:\n{lines}\nIf it is yours, run `{accepting}`. If not, delete {edit}")
    }
}
