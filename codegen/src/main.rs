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
    /// Check the spec, then write `generated/` and the generated docs beside its folder
    Build {
        /// The spec's folder
        #[arg(default_value = "spec")]
        dir: PathBuf,
        /// Write nothing, and fail if a generated file is stale
        #[arg(long)]
        check: bool,
    },
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Build { dir, check } => {
            let mut compiled = loopx_dsl::compile(loopxc::sources::read(&dir)?);
            compiled.diagnostics.extend(compiled.spec.iter().flat_map(loopxc::rust::refusals));
            for diagnostic in &compiled.diagnostics {
                let file = &compiled.files[diagnostic.span.file.0];
                eprintln!("{}:{}: {}", file.name, file.position(diagnostic.span.start).0, diagnostic.full_message());
            }
            let Some(spec) = compiled.spec.as_ref().filter(|_| !compiled.has_errors()) else {
                return Ok(ExitCode::FAILURE);
            };
            print!("{}", loopxc::build::build(spec, &dir, check)?);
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
