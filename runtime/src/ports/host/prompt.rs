//! The one prompt of the built-in hosts.

use loopx_generated::{PROMPT, PromptSection, ResultClass, ResultKind, TurnEnvelope};

use super::job::Job;
use crate::model::{command_line, given, printable};

pub fn of(job: &Job) -> String {
    let envelope = &job.request.turn_envelope;
    let section = |section: &PromptSection| {
        let items: Vec<_> = items(*section, job).iter().map(|item| quoted(item)).collect();
        (!items.is_empty()).then(|| format!("\n# {}\n{}\n", section.heading(), items.join("\n\n")))
    };
    let material = ResultKind::ALL.iter().filter(|kind| kind.class() == ResultClass::Material);
    PROMPT.fill(&given!(AboutPrompt {
        now: format!("{:.0}", job.now),
        objective: quoted(&envelope.objective),
        action: quoted(&envelope.action.primary_action),
        details: PromptSection::ALL.iter().filter_map(section).collect::<String>(),
        material_kinds: material.map(|kind| kind.as_str()).collect::<Vec<_>>().join(", "),
    }))
}

fn items(section: PromptSection, job: &Job) -> Vec<String> {
    let TurnEnvelope { action, boundary, required_reads, user, .. } = &job.request.turn_envelope;
    match section {
        PromptSection::Watch => (action.selected_todo.iter())
            .flat_map(|todo| [&todo.observation_handle, &todo.material_change_rule, &todo.last_result_hash])
            .flatten()
            .cloned()
            .collect(),
        PromptSection::Reads => required_reads.iter().map(|read| read.path.clone()).collect(),
        PromptSection::WriteScope => boundary.write_scope.clone(),
        PromptSection::Guards => boundary.guards.iter().chain([&boundary.workspace_guard]).cloned().collect(),
        PromptSection::Approvals => boundary.requires_parent_approval.clone(),
        PromptSection::Questions => user.questions.iter().map(|question| question.text.clone()).collect(),
        PromptSection::Checks => job.checks.iter().map(|argv| command_line(argv)).collect(),
        PromptSection::Feedback => job.request.feedback.clone(),
    }
}

fn quoted(text: &str) -> String {
    let text = printable(text);
    let lines = text.split(['\n', '\u{2028}', '\u{2029}']);
    lines.map(|line| format!("> {}", line.trim_end())).collect::<Vec<_>>().join("\n")
}
