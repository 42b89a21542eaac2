//! What several replies show.

use std::fmt::Write;

use loopx_generated::Question;
use loopx_generated::support::Explanation;
use serde_json::Value;

use crate::app::history::Paging;
use crate::app::should_run::Explained;
use crate::front::figures::counted;
use crate::front::output::outline;
use crate::model::one_line;
use crate::ports::Invitation;

pub fn describe_question(question: &Question) -> String {
    let in_words = question.answer_command.as_ref().map(|command| format!("\n  or `{command}`"));
    format!("{}\n  `{}`{}", one_line(&question.text), question.command, in_words.unwrap_or_default())
}

/// Questions for a person to read.
pub fn describe_questions(questions: &[Question], omitted: Option<i64>) -> String {
    let lines = questions.iter().map(|question| format!("- {}\n", describe_question(question)));
    let rest = omitted.filter(|&more| more > 0).map(|more| format!("- and {more} more\n"));
    match lines.chain(rest).collect::<String>() {
        list if list.is_empty() => list,
        list => format!("\nNeeds you:\n{list}"),
    }
}

impl Explained {
    pub fn markdown(&self) -> String {
        let mut text = format!("\n## Facts\n\n{}", outline(&Value::Object(self.facts.clone())));
        for Explanation { decision, value, rule, passed_over } in &self.decisions {
            let _ = write!(text, "\n## {decision} = {value}\n\n");
            for miss in passed_over {
                let _ = writeln!(text, "- not {}: needs `{}`", miss.rule.name, miss.because);
            }
            let _ = writeln!(text, "- **{}** fired ({}:{})", rule.name, rule.file, rule.line);
        }
        text
    }
}

impl Paging {
    /// What to say for an empty page, which may lie past the end of a list.
    pub fn nothing(&self, if_none_at_all: &str) -> String {
        match self.total {
            0 => if_none_at_all.to_owned(),
            total => format!("The list has only {}; give a smaller --offset.", counted(total, "row")),
        }
    }

    pub fn footer(&self) -> String {
        self.next_offset
            .map(|next| format!("\n{} more of {}; --offset {next} shows the next.", self.total - next, self.total))
            .unwrap_or_default()
    }
}

impl Invitation {
    pub fn line(&self) -> String {
        format!("Another checkout joins with `{}`\n", self.join_command)
    }
}
