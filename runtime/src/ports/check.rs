//! Running a validator, check or audit. Only its exit code counts.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use loopx_generated::support::duration_text;
use loopx_generated::{FEEDBACK_MAX_BYTES, ValidationStatus};

use super::{Exit, Input, Surroundings};
use crate::model::{Argv, Error, Mask, Result, simple_commands, tail};

/// How a shell exits when it finds no such command.
const NOT_FOUND: i32 = 127;

pub struct Verdict {
    pub status: ValidationStatus,
    pub exit_code: Option<i32>,
    /// The command, as public state may show it.
    pub command: String,
    /// What happened, without the output.
    pub reason: String,
    pub timed_out: bool,
    argv: Vec<String>,
    /// Its end, masked before it was cut, since half a key is not recognised.
    output: String,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.status == ValidationStatus::Passed
    }

    /// The reason and the end of the output.
    pub fn feedback(&self) -> String {
        match self.output.as_str() {
            "" => self.reason.clone(),
            output => format!("{}. Its output ends:\n{output}", self.reason),
        }
    }
}

pub fn run(surroundings: &Surroundings, argv: &[String], input: &str, timeout: Duration) -> Result<Verdict> {
    let command = surroundings.context.public_name(argv);
    let ran = surroundings
        .run(surroundings.command(argv), Input::of(input), Some(timeout), &mut |_, _| ControlFlow::Continue(()));
    let (status, exit_code, what) = match ran.as_ref().map(|finished| finished.exit) {
        Ok(Exit::Exited(0)) => (ValidationStatus::Passed, Some(0), "passed".to_owned()),
        Ok(Exit::Exited(code)) => (ValidationStatus::Failed, Some(code), format!("failed with exit code {code}")),
        Ok(Exit::Interrupted) => return Err(Error::interrupted()),
        Ok(Exit::TimedOut) => (ValidationStatus::Inconclusive, None, format!("ran past {}", duration_text(timeout))),
        Ok(Exit::Signalled | Exit::Stopped) => (ValidationStatus::Inconclusive, None, "died by a signal".to_owned()),
        Err(error) => (ValidationStatus::Inconclusive, None, format!("could not start: {error}")),
    };
    let timed_out = ran.as_ref().is_ok_and(|finished| finished.exit == Exit::TimedOut);
    let output = ran.ok().filter(|_| status != ValidationStatus::Passed).map_or_else(String::new, |ran| {
        tail(&surroundings.context.mask(ran.output.trim()), FEEDBACK_MAX_BYTES as usize).to_owned()
    });
    let (reason, argv) = (format!("`{command}` {what}"), argv.to_vec());
    Ok(Verdict { status, exit_code, reason, command, timed_out, argv, output })
}

/// Runs commands in order, up to the first that does not pass, and gives that one's verdict.
pub fn first_failure(surroundings: &Surroundings, judges: &[Argv], timeout: Duration) -> Result<Option<Verdict>> {
    for argv in judges {
        let verdict = run(surroundings, argv, "", timeout)?;
        if !verdict.passed() {
            return Ok(Some(verdict));
        }
    }
    Ok(None)
}

/// The program that a shell line failed for lack of, unless it is a path that work in the workspace might create.
pub fn missing_program(surroundings: &Surroundings, verdict: &Verdict) -> Option<String> {
    const OF_THE_SHELL: &str = "! { } if then else elif fi while until do done exec";
    let programs = simple_commands(verdict.argv.last()?).filter_map(|command| {
        let is_program = |word: &String| !word.contains('=') && OF_THE_SHELL.split(' ').all(|own| own != word);
        shlex::split(command)?.into_iter().find(is_program)
    });
    let may_come = |name: &str| {
        name.contains(['$', '`'])
            || name.contains('/') && surroundings.folder.join(Path::new(name)).starts_with(&surroundings.folder)
    };
    // The shell is asked, since it also knows its own commands.
    let is_known = |name: &str| {
        let asking = ["sh", "-c", r#"command -v "$0""#, name].map(str::to_owned);
        surroundings.command(&asking).output().is_ok_and(|answer| answer.status.success())
    };
    programs.filter(|_| verdict.exit_code == Some(NOT_FOUND)).find(|name| !may_come(name) && !is_known(name))
}
