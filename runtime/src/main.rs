use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;
use loopx_generated::cli::Cli;

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    let output = Cli::parse_named(&words).map_or_else(Cli::try_parse, Ok).map_or_else(usage, loopx::execute);
    let _ = std::io::stderr().write_all(output.stderr.as_bytes());
    match std::io::stdout().write_all(output.stdout.as_bytes()) {
        // A reader such as `head` has had enough; the command itself has done its work.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            let _ = writeln!(std::io::stderr(), "error: cannot print the reply: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::from(output.exit_code),
    }
}

/// clap quotes what it cannot place, which may be a store's address with its password.
fn usage(error: clap::Error) -> loopx::Output {
    // It is said again of words that cannot steer a terminal.
    let words = std::env::args_os().map(|word| loopx::model::flat(&word.to_string_lossy()));
    let error = Cli::try_parse_from(words).err().unwrap_or(error);
    let message = error.to_string();
    let stderr = loopx::without_addresses(&message);
    if stderr == message {
        error.exit();
    }
    loopx::Output { stderr, exit_code: 2, ..Default::default() }
}
