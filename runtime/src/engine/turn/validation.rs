//! The effects that check a result without trusting it.

use std::time::Duration;

use loopx_generated::settlement::ValidateFailure;
use loopx_generated::support::Outcome;
use loopx_generated::{FEEDBACK_MAX_BYTES, NO_VERDICT_RECOVERY, Proof, RecoveryKind, ValidationStatus};

use super::Terms;
use super::recorder::{Recorder, Unsaved};
use super::watching::{self, about_strays};
use crate::model::{Check, HostAnswer, Result, Validation, clip, shell, to_value};
use crate::ports::{HeadCommit, Verdict, check};
use crate::rules::Accepted;

pub struct Judge<'j, 'a> {
    pub terms: &'j Terms<'a>,
    pub recorder: &'j mut Recorder<'a>,
    pub passed: &'j mut Vec<Vec<String>>,
}

impl Judge<'_, '_> {
    pub fn prove_result(&mut self) -> Result<Outcome<(), ValidateFailure>> {
        if let Some(HostAnswer::Rejected(reasons)) = &self.recorder.journal.answer {
            let reason = format!("the result was rejected: {}", clip(&reasons.join("; "), FEEDBACK_MAX_BYTES as usize));
            return Ok(self.reject(ValidateFailure::HostResultContract, ValidationStatus::Failed, reason));
        }
        let (unproven, Terms { call, goal, settings, surroundings, .. }) =
            (ValidateFailure::TaskPostcondition, self.terms);
        let strays = watching::strays(self.terms, &self.recorder.journal)?;
        let (facts, own_validator) = call.read(|board| {
            let has_check = !goal.checks().is_empty();
            Accepted::of(board, &self.recorder.journal)?.delivery(
                board,
                &self.recorder.journal,
                !strays.is_empty(),
                call.validator.is_some(),
                has_check,
            )
        })?;
        let proof = match facts.proof() {
            Ok(proof) => proof.value,
            Err(refusal) => {
                let reason = refusal.why.fill(&about_strays(&call.project.about().with_goal(call.goal), &strays));
                return Ok(self.reject(unproven, ValidationStatus::Failed, reason));
            }
        };
        if proof == Proof::Unavailable {
            return Ok(self.reject(unproven, ValidationStatus::Unavailable, proof.says().to_owned()));
        }
        let owners = goal.check_commands().into_iter().filter(|_| facts.runs_check().value);
        let stored = own_validator.filter(|_| facts.runs_own_validator()).into_iter().chain(owners);
        let given = call.validator.iter().map(|given| (given.argv.clone(), given.timeout));
        let checks: Vec<_> = given.chain(stored.map(|argv| (argv, settings.check_timeout_seconds()))).collect();
        let head = HeadCommit::ask(&surroundings.context, &surroundings.folder);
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
        self.recorder.journal.validation =
            Some(Validation { check, exit_code, commit, ..Validation::of(ValidationStatus::Passed) });
        Ok(Outcome::Done(()))
    }

    /// Runs the shell commands that the owner configures. With none, it fails.
    pub fn run_owners_commands(&mut self, lines: &[String]) -> Result<Outcome> {
        if lines.is_empty() {
            let reason = format!(
                "{} needs a command, which is not set; see `loopx configure-goal --help`",
                self.recorder.position.state
            );
            return Ok(self.reject((), ValidationStatus::Unavailable, reason));
        }
        for line in lines {
            let verdict = self.check(&shell(line), self.terms.settings.check_timeout_seconds())?;
            if !verdict.passed() {
                return Ok(self.disprove((), verdict));
            }
        }
        // A retry that passes takes back this state's earlier failure, and leaves the proof of the delivery as it is.
        let is_cleanup = self.recorder.position.cleans_up_after.is_some();
        if let Some(validation) = self.recorder.journal.validation.as_mut().filter(|_| !is_cleanup) {
            (validation.status, validation.recovery_kind, validation.exit_code) =
                (ValidationStatus::Passed, None, Some(0));
        }
        Ok(Outcome::Done(()))
    }

    /// Runs a check with the accepted result on its standard input.
    pub fn check(&mut self, argv: &[String], timeout: Duration) -> Result<Verdict> {
        self.recorder.before_program()?;
        let input = self.recorder.journal.result().map(|result| format!("{}\n", to_value(result)));
        let verdict = check::run(&self.terms.surroundings, argv, &input.unwrap_or_default(), timeout)?;
        self.passed.extend(verdict.passed().then(|| argv.to_vec()));
        Ok(verdict)
    }

    fn disprove<F>(&mut self, failure: F, verdict: Verdict) -> Outcome<(), F> {
        self.note_failure(verdict.status, verdict.exit_code, verdict.exit_code.map(|_| self.terms.call.failure_kind));
        self.recorder.add(Unsaved::Feedback(verdict.feedback()));
        Outcome::Failed(failure, verdict.reason)
    }

    fn reject<F>(&mut self, failure: F, status: ValidationStatus, reason: String) -> Outcome<(), F> {
        self.note_failure(status, None, None);
        self.recorder.add(Unsaved::Feedback(reason.clone()));
        Outcome::Failed(failure, reason)
    }

    fn note_failure(&mut self, status: ValidationStatus, exit_code: Option<i32>, recovery: Option<RecoveryKind>) {
        let earlier = self.recorder.journal.validation.take().unwrap_or(Validation::of(status));
        self.recorder.journal.validation =
            Some(Validation { status, exit_code, recovery_kind: recovery.or(Some(NO_VERDICT_RECOVERY)), ..earlier });
    }
}
