//! The `loopxc` command line. It exits with 0 if there are no errors, 1 if there are, and 2 for wrong usage.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Checks a LoopX spec and generates its Rust, diagrams and docs.
#[derive(Parser)]
#[command(name = "loopxc", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the spec's fingerprint
    Fingerprint {
        /// The spec's folder
        #[arg(default_value = "spec")]
        dir: PathBuf,
    },
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Fingerprint { dir } => {
            println!("{}", loopxc::sources::fingerprint(&loopxc::sources::read(&dir)?));
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
