//! The user channel: what needs the owner, each with the command that deals with it.

use loopx_generated::{
    ANSWER_COMMAND, GateOutcome, Need, Notify, Question, Reach, SHOWN_AS_LAST_RESORT, SHOWN_TO_OWNER, STOP_WAITING,
    UserChannel, WaitingOn,
};

use super::{Decision, Detail, lacking_grant};
use crate::model::{Result, Todo, clip, given};
use crate::rules::{frontier, standing};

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
            let command = STOP_WAITING.fill(&board.about().goal());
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
            for todo in frontier::first_of(board, standing, seeker, detail.questions.saturating_sub(questions.len()))? {
                questions.push(self.question(&todo, detail));
            }
        }
        Ok((questions, total))
    }

    pub fn question(&self, todo: &Todo, detail: Detail) -> Question {
        let (path, scope) = (standing::path_out_of_scope(self.board, todo), todo.missing_scope());
        let facts = Need {
            is_gate: todo.gate.is_some(),
            status: todo.status,
            out_of_scope: path.is_some(),
            lacks_scope: scope.is_some(),
        };
        let conditions: Vec<_> = todo.resume_when.iter().map(ToString::to_string).collect();
        let awaited = (!conditions.is_empty()).then(|| format!("it waits for {}", conditions.join(" and ")));
        let about = given!(AboutNeed {
            about_todo: self.board.about().todo(Some(&todo.id)),
            about_grant: lacking_grant(todo),
            text: todo.text(),
            why: awaited.as_deref().or(todo.reason.as_deref()).unwrap_or("no reason was given"),
            key: scope.map(|scope| scope.key).unwrap_or_default(),
            path: path.cloned().unwrap_or_default(),
            write_scope: path,
        });
        let ask = facts.owners_step().value;
        let terms = todo.gate.as_ref();
        let takes_words =
            terms.is_some_and(|it| it.reach != Reach::Goal && it.closing(GateOutcome::Answer).may_close().is_ok());
        Question {
            todo_id: Some(todo.id.to_string()),
            text: clip(&ask.says().fill(&about), detail.text_bytes).into_owned(),
            scope: terms.and_then(|terms| terms.scope.as_ref()).map(ToString::to_string),
            reach: terms.map(|terms| terms.reach),
            command: ask.command().fill(&about),
            answer_command: takes_words.then(|| ANSWER_COMMAND.fill(&about.about_todo)),
        }
    }
}

fn about_goal(text: String, command: String) -> Question {
    Question { todo_id: None, text, scope: None, reach: Some(Reach::Goal), command, answer_command: None }
}
