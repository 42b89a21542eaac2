//! The goals of every project.

use std::fmt::Write;

use loopx_generated::Question;
use serde::Serialize;

use super::parts::describe_question;
use crate::app::global::{Forgotten, GoalSummary, Risk, Survey};
use crate::app::todo::show::TodoRow;
use crate::front::output::Reply;
use crate::model::one_line;

impl<T: Row> Reply for Survey<T> {
    fn markdown(&self) -> String {
        let (mut text, (name, rows)) = (String::new(), self.rows.first_key_value().expect("it has one list"));
        for goal in rows.chunk_by(|one, next| (&one.goal_id, &one.project) == (&next.goal_id, &next.project)) {
            let lines: String = goal.iter().map(|it| format!("- {}\n", it.row.line())).collect();
            let _ = writeln!(text, "## {} in {}\n\n{lines}", goal[0].goal_id, goal[0].project.display());
        }
        if rows.is_empty() && self.unreadable_projects.is_empty() {
            let _ = writeln!(text, "No {name} in any project.");
        }
        if self.omitted > 0 {
            let _ = writeln!(text, "{} more; raise --limit to see them.", self.omitted);
        }
        self.unreadable_projects.iter().fold(text, |text, project| format!("{text}Not read: {}\n", project.error))
    }
}

impl Reply for Forgotten {}

pub trait Row: Serialize {
    fn line(&self) -> String;
}

impl Row for GoalSummary {
    fn line(&self) -> String {
        let GoalSummary { state, reason, questions, spent_slots, allowed_slots, .. } = self;
        let objective = one_line(&self.objective);
        format!(
            "{objective}\n- {state}: {reason}\n- {spent_slots} of {allowed_slots} slots spent; questions: {questions}"
        )
    }
}

impl Row for Question {
    fn line(&self) -> String {
        describe_question(self)
    }
}

impl Row for TodoRow {
    fn line(&self) -> String {
        TodoRow::line(self)
    }
}

impl Row for Risk {
    fn line(&self) -> String {
        one_line(&self.text)
    }
}
