//! Why a command did not do what it was asked.

use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request was understood and is not allowed. Nothing changed.
    #[error("{0}")]
    Refused(String),
    /// The command line makes no sense.
    #[error("{0}")]
    Usage(String),
    /// A file, the store or the system failed. A turn that meets this stays open.
    #[error("{0}")]
    Fault(String),
    /// A shared store cannot be had just now. A commit that was under way may have been made.
    #[error("{0}")]
    Unreachable(String),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub fn exit_code(&self) -> u8 {
        if matches!(self, Error::Usage(_)) { 2 } else { 1 }
    }
}

impl From<loopx_generated::support::Broken> for Error {
    fn from(broken: loopx_generated::support::Broken) -> Self {
        Error::Fault(format!("{broken}; the store is inconsistent, so nothing was decided"))
    }
}

/// Returns [`Error::Refused`] with a formatted reason.
macro_rules! refuse {
    ($($why:tt)*) => { return Err($crate::Error::Refused(format!($($why)*))) };
}
pub(crate) use refuse;

pub(crate) trait AtPath<T> {
    /// Names what was being done, and to which file.
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Into<std::io::Error>> AtPath<T> for Result<T, E> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| Error::Fault(format!("cannot {verb} {}: {}", path.display(), error.into())))
    }
}
