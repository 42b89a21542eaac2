//! The user channel: what needs the owner, each with the command that deals with it.

use loopx_generated::*;

use super::{Decision, Detail, gate_flags};
use crate::Result;
use crate::state::Todo;
use crate::text::{clip, one_line};

impl Decision<'_> {
    pub fn user_channel(&self, detail: Detail) -> Result<UserChannel> {
        let notifies = self.facts.notifies().value;
        let (mut questions, mut total) = if notifies { self.questions(detail)? } else { (Vec::new(), 0) };
        // A loop gives the fault as its reason to stop.
        if let Some(fault) = self.health.first().filter(|_| notifies && !self.asking.in_loop) {
            questions.insert(0, about_goal(fault.message.clone(), fault.command.clone()));
            total += 1;
        }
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
            questions.push(about_goal(text, command));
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
        let (path, scope) = (self.board.path_out_of_scope(todo), todo.missing_scope());
        let facts = Need {
            is_gate: todo.gate.is_some(),
            status: todo.status,
            out_of_scope: path.is_some(),
            lacks_scope: scope.is_some(),
        };
        let conditions: Vec<_> = todo.resume_when.iter().map(ToString::to_string).collect();
        let awaited = (!conditions.is_empty()).then(|| format!("it waits for {}", conditions.join(" and ")));
        let phrases = self.board.phrases().todo(Some(&todo.id)).with("asks_for", gate_flags(todo).unwrap_or_default());
        let ask_owner = phrases.fill(NextStep::AskOwner.command());
        let phrases = phrases
            .with("ask_owner", ask_owner)
            .with("text", todo.text())
            .with("why", awaited.or(todo.reason.clone()).unwrap_or("no reason was given".to_owned()))
            .with("key", scope.map(|scope| scope.key).unwrap_or_default())
            .with("path", path.cloned().unwrap_or_default())
            .flag("write_scope", "--write-scope", path.map(String::as_str));
        let ask = facts.owners_step().value;
        let terms = todo.gate.as_ref();
        Question {
            todo_id: Some(todo.id.clone()),
            text: clip(&phrases.fill(ask.says()), detail.text_bytes).into_owned(),
            scope: terms.and_then(|terms| terms.scope.as_ref()).map(ToString::to_string),
            reach: terms.map(|terms| terms.reach),
            command: phrases.fill(ask.command()),
            answer_command: terms
                .filter(|terms| {
                    terms.reach != Reach::Goal && terms.closing(GateOutcome::Answer, true).may_close().is_ok()
                })
                .map(|_| phrases.fill(ANSWER_COMMAND)),
        }
    }
}

fn about_goal(text: String, command: String) -> Question {
    Question { todo_id: None, text, scope: None, reach: Some(Reach::Goal), command, answer_command: None }
}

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
