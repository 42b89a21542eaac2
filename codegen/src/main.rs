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
    /// Check the spec and run its scenarios
    Check(loopxc::check::Check),
    /// Show what a decision gives for some facts, and why
    Eval(loopxc::eval::Eval),
    /// Lay out the spec's .loopx files in the one standard way
    Fmt(loopxc::fmt::Fmt),
    /// Serve an editor: diagnostics, go to definition, hover and formatting
    Lsp {
        /// Speak over stdin and stdout, as it always does; some editors pass this
        #[arg(long)]
        stdio: bool,
    },
    /// Draw the spec's machines and decisions
    Graph(loopxc::graph::Graph),
    /// Show how two versions of a spec differ in meaning
    Diff(loopxc::diff::Diff),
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
    let status = |ok| if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    match command {
        Command::Check(check) => check.run().map(status),
        Command::Eval(eval) => eval.run().map(status),
        Command::Fmt(fmt) => fmt.run().map(status),
        Command::Lsp { stdio: _ } => loopxc::lsp::serve().map(status),
        Command::Graph(graph) => graph.run().map(status),
        Command::Diff(diff) => diff.run().map(status),
        Command::Build { dir, check } => {
            let compiled = loopxc::check::compile(loopxc::sources::read(&dir)?);
            let Some(spec) = loopxc::check::sound(&compiled, &dir) else { return Ok(ExitCode::FAILURE) };
            print!("{}", loopxc::build::build(spec, &dir, check)?);
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| {
        loopxc::check::note(&format!("error: {error:#}"));
        ExitCode::from(if error.is::<loopxc::eval::Usage>() { 2 } else { 1 })
    })
}
