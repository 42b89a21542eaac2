//! Why a command did not do what it was asked.

use std::path::Path;

use loopx_generated::support::{Broken, Refusal, Rule};
use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    /// The rule of the spec that refused, if one did.
    pub rule: Option<Box<Rule>>,
    /// The cause and the way out. It is for people, and no code reads it.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// The request was understood and is not allowed. Nothing changed.
    Refused,
    /// The command line makes no sense.
    Usage,
    /// A file, the store or the system failed. A turn that meets this stays open.
    Fault,
    /// A shared store cannot be had just now. A commit that was under way may have been made.
    Unreachable,
    /// The caller cancelled the command, or stopped reading.
    Interrupted,
}

/// An [`Error`] of a [`Code`], with a formatted message.
macro_rules! failure {
    ($code:ident, $($why:tt)*) => {
        $crate::Error { code: $crate::Code::$code, rule: None, message: format!($($why)*) }
    };
}

macro_rules! refuse {
    ($($why:tt)*) => { return Err($crate::model::failure!(Refused, $($why)*)) };
}
pub(crate) use {failure, refuse};

impl Error {
    pub fn interrupted() -> Error {
        failure!(Interrupted, "interrupted")
    }
}

/// A template does not print, so a refusal that has one comes here only once it is filled.
impl<W: std::fmt::Display> From<Refusal<W>> for Error {
    fn from(Refusal { why, rule }: Refusal<W>) -> Self {
        Error { rule: Some(Box::new(rule)), ..failure!(Refused, "{why}") }
    }
}

impl From<Broken> for Error {
    fn from(broken: Broken) -> Self {
        failure!(Fault, "{broken}; the store is inconsistent, so nothing was decided")
    }
}

pub trait AtPath<T> {
    /// Names what was being done, and to which file.
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Into<std::io::Error>> AtPath<T> for Result<T, E> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| failure!(Fault, "cannot {verb} {}: {}", path.display(), error.into()))
    }
}

pub trait Excused<T> {
    /// Sets the errors of one code apart from those that are passed on.
    fn except(self, code: Code) -> Result<Result<T>>;
}

impl<T> Excused<T> for Result<T> {
    fn except(self, code: Code) -> Result<Result<T>> {
        match self {
            Err(error) if error.code != code => Err(error),
            excused => Ok(excused),
        }
    }
}
