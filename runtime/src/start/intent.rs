//! What the user wants: the goal's text, and the capability route if they chose one.

use loopx_generated::cli::{Arriving, Globals, GoalIntent};
use loopx_generated::*;
use serde::Serialize;

use super::Situation;
use crate::Result;
use crate::error::refuse;

#[derive(Serialize)]
pub struct SelectedRoute {
    capability_id: CapabilityRoute,
    implementation_admission: ImplementationAdmission,
}

#[derive(Serialize)]
struct ImplementationAdmission {
    durable_execution_binding: BindingContract,
}

#[derive(Serialize)]
struct BindingContract {
    todo_binding_ref_field: &'static str,
    bound_todo_fields: &'static [&'static str],
    resolve_command_template: String,
}

impl Situation {
    pub fn with_intent(globals: &Globals, arriving: &Arriving, intent: &GoalIntent) -> Result<Situation> {
        let text = intent.goal_text.as_deref().map(str::trim);
        if text.is_some_and(str::is_empty) {
            refuse!(
                "the goal's text is blank; say what is to be done, or just look with `loopx bootstrap-command-pack`"
            );
        }
        let mut situation = Situation::survey(globals, arriving, intent.host_surface)?;
        let objective = text.filter(|_| !situation.is_connected());
        situation.phrases = situation
            .phrases
            .flag("goal_text", "--goal-text", text)
            .flag("objective", "--objective", objective)
            .flag("claim", "--claimed-by", [situation.agent_id.as_deref().unwrap_or(AGENT_PLACEHOLDER)])
            .flag("route", "--capability-route", intent.capability_route.map(CapabilityRoute::as_str));
        Ok(situation)
    }

    pub fn selected_route(&self, capability_id: CapabilityRoute) -> SelectedRoute {
        let durable_execution_binding = BindingContract {
            todo_binding_ref_field: "capability_binding_ref",
            bound_todo_fields: BOUND_TODO_FIELDS,
            resolve_command_template: self.phrases.json_command("issue-fix binding {goal} --todo-id '<todo id>'"),
        };
        SelectedRoute { capability_id, implementation_admission: ImplementationAdmission { durable_execution_binding } }
    }
}
