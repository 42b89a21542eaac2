//! The user channel: what needs the owner, each with the command that deals with it.

use loopx_generated::*;

use super::{Decision, Detail, gate_flags};
use crate::Result;
use crate::state::Todo;
use crate::text::{clip, one_line};

impl Decision<'_> {
    pub fn user_channel(&self, detail: Detail) -> Result<UserChannel> {
        let notifies = self.facts.notifies().value;
        let (questions, total) = if notifies { self.questions(detail)? } else { (Vec::new(), 0) };
        Ok(UserChannel {
            action_required: self.facts.action_required().value,
            notify: if notifies { Notify::Notify } else { Notify::DontNotify },
            actions: questions.iter().map(|question| question.text.clone()).collect(),
            omitted: Some(total - questions.len() as i64).filter(|&omitted| omitted > 0),
            questions,
        })
    }

    /// The first few, and how many there are.
    pub fn questions(&self, detail: Detail) -> Result<(Vec<Question>, i64)> {
        let (board, seeker) = (self.board, self.asking.seeker);
        let (mut questions, mut total) = (Vec::new(), 0);
        if self.facts.waiting_on == WaitingOn::UserOrController {
            let command = board.phrases().fill("{loopx} configure-goal {goal} --clear-waiting-on --execute");
            let text = "The goal is set to wait for its owner.".to_owned();
            questions.push(Question { todo_id: None, text, scope: None, reach: Some(Reach::Goal), command });
            total += 1;
        }
        for &standing in SHOWN_TO_OWNER.iter().chain([&SHOWN_AS_LAST_RESORT]) {
            if standing == SHOWN_AS_LAST_RESORT && (total > 0 || !self.facts.action_required().value) {
                break;
            }
            // Another agent's todo that cannot advance keeps the goal from ending, so the owner hears of it too.
            let seeker = if standing.advances() { seeker } else { Default::default() };
            total += board.state.queued(standing, |claimant| seeker.concerns(claimant));
            for todo in board.first_of(standing, seeker, detail.questions.saturating_sub(questions.len()))? {
                questions.push(self.question(&todo, detail));
            }
        }
        Ok((questions, total))
    }

    fn question(&self, todo: &Todo, detail: Detail) -> Question {
        let phrases = self.board.phrases().todo(Some(&todo.id));
        let text = todo.text();
        let (text, command) = if todo.gate.is_some() {
            (text, phrases.fill("{loopx} approve {todo_id} {goal}"))
        } else if todo.status != TodoStatus::Open {
            let awaited = todo.resume_when.as_ref().map(|condition| format!("it waits for {condition}"));
            let reason = awaited.or(todo.reason.clone()).unwrap_or("no reason was given".to_owned());
            (format!("Blocked: {text} ({reason})"), phrases.fill("{loopx} todo update {goal} {todo} --status open"))
        } else if let Some(path) = self.board.path_out_of_scope(todo) {
            let phrases = phrases.flag("scope", "--write-scope", [path.as_str()]);
            (
                format!("Needs to write to {path}: {text}"),
                phrases.fill("{loopx} configure-goal {goal} {scope} --execute"),
            )
        } else if let Some((scope, flags)) = todo.missing_scope().zip(gate_flags(todo)) {
            let command = phrases.with("asks_for", flags).fill(&format!("{{loopx}} {}", NextStep::AskOwner.command()));
            (format!("Needs {}: {text}", scope.key), command)
        } else {
            (text, phrases.fill("{loopx} todo complete {goal} {todo}"))
        };
        let terms = todo.gate.as_ref();
        Question {
            todo_id: Some(todo.id.clone()),
            text: clip(&text, detail.text_bytes).into_owned(),
            scope: terms.and_then(|terms| terms.scope.as_ref()).map(ToString::to_string),
            reach: terms.map(|terms| terms.reach),
            command,
        }
    }
}

/// Questions for a person to read.
pub fn describe_questions(questions: &[Question], omitted: Option<i64>) -> String {
    let lines = questions.iter().map(|question| format!("- {}\n  `{}`\n", one_line(&question.text), question.command));
    let rest = omitted.filter(|&more| more > 0).map(|more| format!("- and {more} more\n"));
    match lines.chain(rest).collect::<String>() {
        list if list.is_empty() => list,
        list => format!("\nNeeds you:\n{list}"),
    }
}
