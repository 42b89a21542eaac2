//! The effects that check a result without trusting it.

use std::time::Duration;

use loopx_generated::settlement::ValidateFailure;
use loopx_generated::support::Outcome;
use loopx_generated::*;

use super::answer::Reading;
use super::engine::Engine;
use super::watching::with_paths;
use crate::Result;
use crate::check::{self, Verdict};
use crate::process::shell;
use crate::state::{Check, HostAnswer, Validation};
use crate::text::clip;
use crate::workspace::Head;

impl Engine<'_> {
    pub fn prove_result(&mut self) -> Result<Outcome<(), ValidateFailure>> {
        if let Some(HostAnswer::Rejected(reasons)) = &self.journal.answer {
            let reason = format!("the result was rejected: {}", clip(&reasons.join("; "), FEEDBACK_MAX_BYTES as usize));
            return Ok(self.reject(ValidateFailure::HostResultContract, ValidationStatus::Failed, reason));
        }
        let unproven = ValidateFailure::TaskPostcondition;
        let strays = self.strays()?;
        let (facts, own_validator) = self.delivery(!strays.is_empty())?;
        let proof = match facts.proof() {
            Ok(proof) => proof.value,
            Err(refusal) => {
                let reason = with_paths(self.call.project.phrases().goal(self.call.goal), &strays).fill(refusal.why);
                return Ok(self.reject(unproven, ValidationStatus::Failed, reason));
            }
        };
        if proof == Proof::Unavailable {
            return Ok(self.reject(unproven, ValidationStatus::Unavailable, proof.says().to_owned()));
        }
        let owners = self.goal.checks().iter().filter(|_| facts.runs_check().value).map(|line| shell(line));
        let stored = own_validator.filter(|_| facts.runs_own_validator()).into_iter().chain(owners);
        let given = self.call.validator.iter().map(|given| (given.argv.clone(), given.timeout));
        let checks: Vec<_> = given.chain(stored.map(|argv| (argv, self.settings.check_timeout_seconds()))).collect();
        let head = Head::ask(&self.surroundings.folder);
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
        let commit = head.commit();
        let check = Some(Check { proof, says: proof.says().to_owned(), command });
        self.journal.validation =
            Some(Validation { check, exit_code, commit, ..Validation::of(ValidationStatus::Passed) });
        Ok(Outcome::Done(()))
    }

    /// Runs the shell commands that the owner configures. With none, it fails.
    pub fn run_owners_commands(&mut self, lines: &[String]) -> Result<Outcome> {
        if lines.is_empty() {
            let reason =
                format!("{} needs a command, which is not set; see `loopx configure-goal --help`", self.position.state);
            return Ok(self.reject((), ValidationStatus::Unavailable, reason));
        }
        for line in lines {
            let verdict = self.check(&shell(line), self.settings.check_timeout_seconds())?;
            if !verdict.passed() {
                return Ok(self.disprove((), verdict));
            }
        }
        // A retry that passes takes back this state's earlier failure, and leaves the proof of the delivery as it is.
        if let Some(validation) = &mut self.journal.validation {
            (validation.status, validation.recovery_kind, validation.exit_code) =
                (ValidationStatus::Passed, None, Some(0));
        }
        Ok(Outcome::Done(()))
    }

    /// Runs a check with the accepted result on its standard input.
    pub fn check(&mut self, argv: &[String], timeout: Duration) -> Result<Verdict> {
        self.before_program()?;
        let input = self.journal.result().map(|result| format!("{}\n", crate::output::to_value(result)));
        let verdict = check::run(&self.surroundings, argv, &input.unwrap_or_default(), timeout)?;
        self.passed.extend(verdict.passed().then(|| argv.to_vec()));
        Ok(verdict)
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
                judges: Judges { has_check: !self.goal.checks().is_empty(), ..board.judges_of(todo.as_ref()) },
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
