//! What every command shares: its two streams, its formats and its complaints about usage.

use std::io::{ErrorKind, Write};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// A mistake on the command line that only the spec can show.
#[derive(Debug)]
pub struct Usage(pub String);

impl std::fmt::Display for Usage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&inert(&self.0))
    }
}

impl std::error::Error for Usage {}

/// Prints a line. A reader that has stopped reading, such as `head`, is no error.
pub fn say(text: &str) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{text}")
        .or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Text from a spec, with nothing left in it that a terminal would obey.
pub fn inert(text: &str) -> String {
    text.chars().map(|it| if it.is_control() { it.escape_debug().to_string() } else { it.to_string() }).collect()
}

/// A line on standard error. If that is closed, the exit code still tells.
pub fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
