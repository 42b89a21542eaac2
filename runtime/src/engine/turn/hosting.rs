//! The effect that starts the host.

use jiff::Timestamp;
use loopx_generated::support::Outcome;

use super::admission::Admitted;
use super::recorder::{Recorder, Unsaved};
use super::{Call, Terms, watching};
use crate::model::HostAnswer;
use crate::ports::{Job, host};
use crate::rules::AttemptEnd;
use crate::rules::turn::accepted;

pub fn attempt(terms: &Terms, recorder: &mut Recorder, admitted: Admitted, now: Timestamp) -> Outcome {
    let Terms { call: Call { project, goal, in_loop, .. }, settings, surroundings, .. } = terms;
    let report = host::invoke(&Job {
        request: &admitted.request,
        settings,
        surroundings,
        timeout: settings.timeout_seconds.or(in_loop.then(|| settings.timeout_seconds())),
        launch: &admitted.launch,
        checks: &admitted.checks,
        conversation: admitted.conversation.as_ref(),
        state_folder: project.folder(),
        registry: &project.registry_path,
        now,
    });
    let journal = &mut recorder.journal;
    if let Some(attempt) = journal.attempts.last_mut() {
        let mishap = report.answer.as_ref().err();
        (attempt.failure, attempt.retry_at) = (mishap.map(|it| it.kind), mishap.and_then(|it| it.retry_at));
        if let Err(error) = host::log::write(project.folder(), goal, attempt.number, &report.log) {
            project.context.warn(format!("the host's output could not be kept: {error}"));
        }
    }
    project.shelter();
    // If this look fails, the watch stays open, and whoever looks next says why.
    journal.changes = admitted.before.and_then(|before| watching::changes_since(terms, &journal.plan, &before).ok());
    let (outcome, answered) = match report.answer {
        Ok(object) => {
            let screened = accepted::screen(object, &journal.key, *project);
            journal.answer = Some(screened.map_or_else(HostAnswer::Rejected, HostAnswer::Accepted));
            journal.host_state = Some(journal.state.clone());
            (Outcome::Done(()), admitted.request.feedback)
        }
        Err(mishap) => (Outcome::Failed((), mishap.reason), Vec::new()),
    };
    recorder.add(Unsaved::Attempt(AttemptEnd { usage: report.usage, conversation: report.conversation, answered }));
    for told in report.left_out {
        project.context.warn(told.clone());
        recorder.add(Unsaved::Feedback(told));
    }
    outcome
}
