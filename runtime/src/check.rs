//! Running a validator, check or audit. Only its exit code counts.

use std::ops::ControlFlow;
use std::time::Duration;

use loopx_generated::support::duration_text;
use loopx_generated::{FEEDBACK_MAX_BYTES, ValidationStatus};

use crate::privacy::is_private;
use crate::process::{Ending, Input, Surroundings, command_line};
use crate::text::{clip, digest, tail};
use crate::{Error, Result};

pub struct Verdict {
    pub status: ValidationStatus,
    pub exit_code: Option<i32>,
    /// The command, as public state may show it.
    pub command: String,
    /// What happened, without the output.
    pub reason: String,
    output: String,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.status == ValidationStatus::Passed
    }

    /// The reason and the end of the output, which is not public-safe.
    pub fn feedback(&self) -> String {
        match tail(self.output.trim(), FEEDBACK_MAX_BYTES as usize) {
            "" => self.reason.clone(),
            output => format!("{}. Its output ends:\n{output}", self.reason),
        }
    }
}

pub fn run(surroundings: &Surroundings, argv: &[String], input: &str, timeout: Duration) -> Result<Verdict> {
    let command = public_name(argv);
    let ran = surroundings
        .run(surroundings.command(argv), Input::of(input), Some(timeout), &mut |_, _| ControlFlow::Continue(()));
    let (status, exit_code, what) = match ran.as_ref().map(|finished| finished.ending) {
        Ok(Ending::Exited(0)) => (ValidationStatus::Passed, Some(0), "passed".to_owned()),
        Ok(Ending::Exited(code)) => (ValidationStatus::Failed, Some(code), format!("failed with exit code {code}")),
        Ok(Ending::Interrupted) => return Err(Error::Interrupted),
        Ok(Ending::TimedOut) => (ValidationStatus::Inconclusive, None, format!("ran past {}", duration_text(timeout))),
        Ok(Ending::Signalled | Ending::Stopped) => {
            (ValidationStatus::Inconclusive, None, "died by a signal".to_owned())
        }
        Err(error) => (ValidationStatus::Inconclusive, None, format!("could not start: {error}")),
    };
    let output = ran.map(|finished| finished.output).unwrap_or_default();
    Ok(Verdict { status, exit_code, reason: format!("`{command}` {what}"), command, output })
}

/// The command line, or, if that holds a local path or a secret, its program and a digest.
pub fn public_name(argv: &[String]) -> String {
    let line = command_line(argv);
    if !is_private(&line) {
        return crate::text::flat(&clip(&line, 240));
    }
    let first = line.split_whitespace().find(|word| !word.contains('=')).and_then(|word| word.rsplit('/').next());
    let program = first.filter(|name| !is_private(name)).unwrap_or_default();
    format!("{} … #{}", clip(program, 80), &digest(&[&line])[..8])
}
