//! The effects that check a result without trusting it.

use std::path::Path;
use std::time::Duration;

use loopx_generated::settlement::ValidateFailure;
use loopx_generated::support::Outcome;
use loopx_generated::*;

use super::answer::Reading;
use super::engine::Engine;
use crate::Result;
use crate::check::{self, Verdict};
use crate::process::shell;
use crate::state::{Check, HostAnswer, Validation};
use crate::text::clip;
use crate::workspace::{Head, Snapshot};

impl Engine<'_> {
    pub fn prove_result(&mut self) -> Result<Outcome<(), ValidateFailure>> {
        if let Some(HostAnswer::Rejected(reasons)) = &self.journal.answer {
            let reason = format!("the result was rejected: {}", clip(&reasons.join("; "), FEEDBACK_MAX_BYTES as usize));
            return Ok(self.reject(ValidateFailure::HostResultContract, ValidationStatus::Failed, reason));
        }
        let unproven = ValidateFailure::TaskPostcondition;
        let strays = self.strays();
        let (facts, own_validator) = self.delivery(!strays.is_empty())?;
        let proof = match facts.proof() {
            Ok(proof) => proof.value,
            Err(refusal) => {
                let reason = self.call.project.phrases().with("paths", clip(&strays.join(", "), 400)).fill(refusal.why);
                return Ok(self.reject(unproven, ValidationStatus::Failed, reason));
            }
        };
        let stored = match proof {
            Proof::Unavailable => {
                return Ok(self.reject(unproven, ValidationStatus::Unavailable, proof.says().to_owned()));
            }
            Proof::OwnValidator => own_validator,
            Proof::OwnerCheck => self.settings.check_.as_deref().map(shell),
            Proof::Validator | Proof::PlanDelta | Proof::Observation | Proof::Evidence | Proof::WorkspaceChange => None,
        };
        let given = self.call.validator.iter().map(|given| (given.argv.clone(), given.timeout));
        let checks: Vec<_> = given.chain(stored.map(|argv| (argv, self.settings.check_timeout_seconds()))).collect();
        let head = self.commit_seen.is_none().then(|| Head::ask(&self.surroundings.folder));
        let (mut commands, mut exit_code) = (Vec::new(), None);
        for (argv, timeout) in checks {
            let verdict = self.check(&argv, timeout)?;
            if !verdict.passed() {
                return Ok(self.disprove(unproven, verdict));
            }
            exit_code = verdict.exit_code;
            commands.push(verdict.command);
        }
        let command = Some(commands.join(" && ")).filter(|line| !line.is_empty());
        let commit = head.and_then(Head::commit).or(self.commit_seen.clone());
        let check = Some(Check { proof, says: proof.says().to_owned(), command });
        self.journal.validation =
            Some(Validation { check, exit_code, commit, ..Validation::of(ValidationStatus::Passed) });
        Ok(Outcome::Done(()))
    }

    /// Runs a shell command that the owner configures. Unset, it fails.
    pub fn run_owners_command(&mut self, line: Option<&str>) -> Result<Outcome> {
        let Some(line) = line else {
            let reason =
                format!("{} needs a command, which is not set; see `loopx configure-goal --help`", self.position.state);
            return Ok(self.reject((), ValidationStatus::Unavailable, reason));
        };
        let verdict = self.check(&shell(line), self.settings.check_timeout_seconds())?;
        if !verdict.passed() {
            return Ok(self.disprove((), verdict));
        }
        self.passed.push(line.to_owned());
        // A retry that passes takes back this state's earlier failure, and leaves the proof of the delivery as it is.
        if let Some(validation) = &mut self.journal.validation {
            (validation.status, validation.recovery_kind, validation.exit_code) =
                (verdict.status, None, verdict.exit_code);
        }
        Ok(Outcome::Done(()))
    }

    /// Runs a check with the accepted result on its standard input.
    pub fn check(&mut self, argv: &[String], timeout: Duration) -> Result<Verdict> {
        self.before_program()?;
        let input = self.journal.result().map(|result| format!("{}\n", crate::output::to_value(result)));
        check::run(&self.surroundings, argv, &input.unwrap_or_default(), timeout)
    }

    /// The facts of the delivery, and its todo's own validator.
    fn delivery(&self, strayed: bool) -> Result<(Delivery, Option<Vec<String>>)> {
        self.read(|board| {
            let reading = Reading::of(board, &self.journal)?;
            let Reading { result, todo, .. } = &reading;
            let mut has_delta = result.agent_vision_json.is_some() || reading.blocks(board)?;
            for draft in reading.drafts(board)? {
                has_delta |= board.twin_of(&draft)?.is_none();
            }
            let own_validator = todo.as_ref().and_then(|todo| todo.validator.clone());
            let action_kind = todo.as_ref().and_then(|todo| todo.action_kind.as_deref()).unwrap_or_default();
            let changed_for = board.tx.agent(self.call.agent)?.changed_for;
            let facts = Delivery {
                answer: reading.facts,
                strayed,
                has_delta,
                validator_given: self.call.validator.is_some(),
                has_own_validator: own_validator.is_some(),
                has_check: self.settings.check_.is_some(),
                in_loop: self.journal.plan.in_loop,
                changed_workspace: self.journal.changes.as_ref().is_some_and(|changes| changes.any)
                    || changed_for.is_some_and(|id| Some(id.as_str()) == self.journal.todo_id()),
                wants_evidence: EVIDENCE_ACTION_KINDS.iter().any(|kind| kind.eq_ignore_ascii_case(action_kind)),
                gives_evidence: result.work_evidence.is_some() || result.validation_evidence.is_some(),
            };
            facts.check()?;
            Ok((facts, own_validator))
        })
    }

    /// The paths that the host changed outside the write scope. By a retry they may have been put back, or allowed.
    fn strays(&self) -> Vec<String> {
        let Some(changes) = self.journal.changes.as_ref().filter(|changes| !changes.strays.is_empty()) else {
            return Vec::new();
        };
        let now = Snapshot::take(&self.surroundings.folder);
        let put_back =
            |path: &str, before| now.commit() == changes.commit.as_deref() && now.entry(Path::new(path)) == before;
        let left = changes
            .strays
            .iter()
            .filter(|(path, before)| !self.goal.write_scope().allows(path) && !put_back(path, (*before).clone()));
        left.map(|(path, _)| path.clone()).collect()
    }

    fn disprove<F>(&mut self, failure: F, verdict: Verdict) -> Outcome<(), F> {
        self.note_failure(verdict.status, verdict.exit_code, verdict.exit_code.map(|_| self.call.failure_kind));
        self.feedback.push(verdict.feedback());
        self.failed(failure, verdict.reason)
    }

    fn reject<F>(&mut self, failure: F, status: ValidationStatus, reason: String) -> Outcome<(), F> {
        self.note_failure(status, None, None);
        self.feedback.push(reason.clone());
        self.failed(failure, reason)
    }

    fn note_failure(&mut self, status: ValidationStatus, exit_code: Option<i32>, recovery: Option<RecoveryKind>) {
        let earlier = self.journal.validation.take().unwrap_or(Validation::of(status));
        self.journal.validation =
            Some(Validation { status, exit_code, recovery_kind: recovery.or(Some(NO_VERDICT_RECOVERY)), ..earlier });
    }
}
