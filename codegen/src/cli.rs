//! The command line.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::terminal::{Usage, inert, note};
use crate::{build, check, diff, eval, fmt, graph, lsp};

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
    Check(check::Check),
    /// Show what a decision gives for some facts, and why
    Eval(eval::Eval),
    /// Lay out the spec's .loopx files in the one standard way
    Fmt(fmt::Fmt),
    /// Serve an editor: diagnostics, go to definition, hover and formatting
    Lsp {
        /// Speak over stdin and stdout, as it always does; some editors pass this
        #[arg(long)]
        stdio: bool,
    },
    /// Draw the spec's machines and decisions
    Graph(graph::Graph),
    /// Show how two versions of a spec differ in meaning
    Diff(diff::Diff),
    /// Check the spec, then write `generated/` and the generated docs beside its folder
    Build(build::Build),
}

/// Runs the process's command line. It gives 0 if there are no errors, 1 if there are, and 2 for wrong usage.
pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(check) => check.run(),
        Command::Eval(eval) => eval.run(),
        Command::Fmt(fmt) => fmt.run(),
        Command::Lsp { stdio: _ } => lsp::serve(),
        Command::Graph(graph) => graph.run(),
        Command::Diff(diff) => diff.run(),
        Command::Build(build) => build.run(),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            format!("error: {error:#}").lines().for_each(|line| note(&inert(line)));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}
