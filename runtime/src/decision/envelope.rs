//! The envelope: a decision as a host is told it, with the signature that adapters check.

use loopx_generated::*;
use serde_json::{Map, Value};

use super::{Decision, Detail};
use crate::Result;
use crate::output::to_value;
use crate::text::{clip, sha256_hex};

impl Decision<'_> {
    /// `commands` are for an agent that settles its own turn; a governed host gets none.
    pub fn envelope(&self, detail: Detail, commands: Vec<String>) -> Result<TurnEnvelope> {
        let (goal, mode) = (&self.board.goal, self.mode());
        let project = self.board.project;
        // From a linked worktree the state file is in another checkout.
        let state_file = project.state_file(goal);
        let state_file = state_file.strip_prefix(project.workspace(goal)).unwrap_or(&state_file);
        let read = |source: &str, path: &str| RequiredRead { source: source.to_owned(), path: path.to_owned() };
        let mut required_reads = vec![read("goal_state", &state_file.to_string_lossy())];
        required_reads.extend(goal.authority_sources.iter().map(|source| read("authority_source", source.path())));
        let mut envelope = TurnEnvelope {
            schema_version: TurnEnvelope::SCHEMA_VERSION.to_owned(),
            goal_id: goal.id.clone(),
            agent_id: self.asking.seeker.agent.unwrap_or_default().to_owned(),
            objective: clip(&goal.display_name, detail.text_bytes).into_owned(),
            should_run: mode.must_attempt(),
            state: self.facts.quota_state().value,
            effective_action: self.facts.effective_action().value,
            action: EnvelopeAction {
                primary_action: self.primary_action(detail.text_bytes),
                must_attempt: mode.must_attempt(),
                delivery_allowed: mode.delivery_allowed(),
                quiet_noop_allowed: mode.quiet_noop_allowed(),
                selected_todo: self.selected_todo(detail.text_bytes),
            },
            user: self.user_channel(Detail {
                text_bytes: detail.text_bytes.min(ENVELOPE_QUESTION_MAX_BYTES as usize),
                ..detail
            })?,
            required_reads,
            boundary: Boundary {
                write_scope: goal.coordination.write_scope.clone(),
                guards: goal.guards.clone(),
                requires_parent_approval: goal.coordination.requires_parent_approval.clone(),
                workspace_guard: WORKSPACE_GUARD.to_owned(),
            },
            writeback: EnvelopeWriteback {
                spend_after_validation: self.facts.spend_after_validation().value,
                next_cli_actions: commands,
            },
            scheduler: EnvelopeScheduler { action: mode.wake() },
            contract_capsule: ContractCapsule { interaction_contract: CapsuleContract { mode } },
            action_signature: None,
        };
        envelope.action_signature = Some(sign(&envelope));
        Ok(envelope)
    }
}

/// The envelope is the only source of its fields, so the source's hash and its own are one.
fn sign(envelope: &TurnEnvelope) -> ActionSignature {
    let mut fields = to_value(envelope);
    let mut signed: Map<_, _> = SIGNED_FIELDS.iter().map(|&name| (name.to_owned(), fields[name].take())).collect();
    signed.insert("schema_version".into(), ActionSignature::SCHEMA_VERSION.into());
    signed.insert("coverage".into(), ActionSignature::COVERAGE.into());
    let hash = canonical_hash(Value::Object(signed));
    ActionSignature {
        schema_version: ActionSignature::SCHEMA_VERSION.to_owned(),
        coverage: ActionSignature::COVERAGE.to_owned(),
        source_hash: hash.clone(),
        envelope_hash: hash,
        matches: true,
    }
}

/// The hash of compact JSON with sorted keys.
pub fn canonical_hash(mut value: Value) -> String {
    value.sort_all_objects();
    format!("sha256:{}", sha256_hex(value.to_string()))
}
