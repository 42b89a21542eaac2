//! The envelope: a decision as a host is told it, with the signature that adapters check.

use loopx_generated::{
    ActionSignature, Boundary, CAPABILITY_GUARD, CapabilityGate, CapsuleContract, ContractCapsule,
    ENVELOPE_QUESTION_MAX_BYTES, EnvelopeAction, EnvelopeScheduler, EnvelopeWriteback, PromptSection, RequiredRead,
    RuntimeProfile, SIGNED_AS_NULL, SIGNED_FIELDS, Task, TurnEnvelope, WORKSPACE_GUARD,
};
use serde_json::{Map, Value, json};

use super::{Decision, Detail};
use crate::model::{GoalEntry, Result, clip, failure, one_line, sha256_hex, to_value};

impl GoalEntry {
    pub fn boundary(&self) -> Boundary {
        Boundary {
            write_scope: self.coordination.write_scope.clone(),
            guards: self.guards.clone(),
            requires_parent_approval: self.coordination.requires_parent_approval.clone(),
            workspace_guard: WORKSPACE_GUARD.to_owned(),
            capability_gate: None,
        }
    }
}

/// One line for each part that says something.
pub fn describe_boundary(boundary: &Boundary) -> String {
    let parts = [
        (PromptSection::WriteScope, boundary.write_scope.join(", ")),
        (PromptSection::Guards, boundary.guards.join(" ")),
        (PromptSection::Approvals, boundary.requires_parent_approval.join(", ")),
    ];
    let said = parts.into_iter().filter(|(_, words)| !words.is_empty());
    said.map(|(section, words)| format!("- {}: {}\n", section.heading(), one_line(&words))).collect()
}

impl Decision<'_> {
    pub fn required_reads(&self) -> Vec<RequiredRead> {
        let (goal, state_file) = (self.board.goal, self.board.site.state_file_for_agent(self.board.goal));
        let read = |source: &str, path: &str| RequiredRead { source: source.to_owned(), path: path.to_owned() };
        let sources = goal.authority_sources.iter().map(|source| read("authority_source", source.path()));
        std::iter::once(read("goal_state", &state_file.to_string_lossy())).chain(sources).collect()
    }

    /// `commands` are for an agent that settles its own turn; a governed host gets none.
    pub fn envelope(
        &self,
        detail: Detail,
        mut commands: Vec<String>,
        profile: Option<RuntimeProfile>,
    ) -> Result<TurnEnvelope> {
        let (goal, mode) = (self.board.goal, self.mode());
        let mut boundary = goal.boundary();
        if self.task() == Task::TryCapability {
            let (missing, reentries): (Vec<_>, Vec<_>) = self.reentries(profile, detail).into_iter().unzip();
            boundary.capability_gate = Some(CapabilityGate { missing, reason: CAPABILITY_GUARD.to_owned() });
            commands.extend(reentries);
        }
        let text_bytes = detail.text_bytes.min(ENVELOPE_QUESTION_MAX_BYTES as usize);
        let decided = json!({
            "agent_id": self.asking.seeker.agent.unwrap_or_default(),
            "should_run": mode.must_attempt(),
            "state": self.facts.quota_state().value,
            "effective_action": self.facts.effective_action().value,
            "action": EnvelopeAction {
                primary_action: self.primary_action(detail.text_bytes),
                must_attempt: mode.must_attempt(),
                delivery_allowed: mode.delivery_allowed(),
                quiet_noop_allowed: mode.quiet_noop_allowed(),
                selected_todo: self.selected_todo(detail.text_bytes),
            },
            "user": self.user_channel(Detail { text_bytes, ..detail })?,
            "required_reads": self.required_reads(),
            "boundary": boundary,
            "writeback": EnvelopeWriteback {
                spend_after_validation: self.facts.spend_after_validation().value,
                next_cli_actions: commands,
            },
            "scheduler": EnvelopeScheduler { action: mode.wake() },
            "contract_capsule": ContractCapsule { interaction_contract: CapsuleContract { mode } },
        });
        let source_hash = signed_hash(decided.clone());
        let mut fields = decided;
        fields["schema_version"] = TurnEnvelope::SCHEMA_VERSION.into();
        fields["goal_id"] = goal.id.to_string().into();
        fields["objective"] = clip(&goal.display_name, detail.text_bytes).into();
        let mut envelope: TurnEnvelope =
            serde_json::from_value(fields).map_err(|why| failure!(Fault, "the decision fits no envelope: {why}"))?;
        // The spec's record may drop or default a field, and then no longer says what was decided.
        let envelope_hash = signed_hash(to_value(&envelope));
        envelope.action_signature = Some(ActionSignature {
            schema_version: ActionSignature::SCHEMA_VERSION.to_owned(),
            coverage: ActionSignature::COVERAGE.to_owned(),
            matches: source_hash == envelope_hash,
            source_hash,
            envelope_hash,
        });
        Ok(envelope)
    }
}

fn signed_hash(mut fields: Value) -> String {
    let names = SIGNED_FIELDS.iter().chain(SIGNED_AS_NULL);
    let mut signed: Map<_, _> = names.map(|&name| (name.to_owned(), fields[name].take())).collect();
    signed.insert("schema_version".into(), ActionSignature::SCHEMA_VERSION.into());
    signed.insert("coverage".into(), ActionSignature::COVERAGE.into());
    canonical_hash(Value::Object(signed))
}

/// The hash of compact JSON with sorted keys.
pub fn canonical_hash(mut value: Value) -> String {
    value.sort_all_objects();
    format!("sha256:{}", sha256_hex(value.to_string()))
}
