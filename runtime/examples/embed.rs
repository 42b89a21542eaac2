//! Sets up a project, asks what an agent may do, and asks the protocol what a stop would change.

use loopx::board::Seeker;
use loopx::clap::Parser;
use loopx::decision::{Asking, Decision};
use loopx::project::Project;
use loopx::protocol::Mode;
use loopx::protocol::cli::{Cli, Globals};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let root = folder.path().to_string_lossy();
    let registry = format!("{root}/.loopx/registry.json");

    // Any command can run in this process.
    for words in [
        &["bootstrap", "--project", &root, "--objective", "Ship the docs site"][..],
        &["register-agent", "--agent-id", "writer", "--execute"],
        &["todo", "add", "Write the index"],
    ] {
        let line = [&["loopx", "--registry", &registry, "--runtime-root", &root], words].concat();
        let output = loopx::execute(Cli::try_parse_from(line)?);
        assert_eq!(output.exit_code, 0, "{}", output.stderr);
    }

    // A board is one goal in one transaction, and a decision holds the facts gathered from it.
    let project = Project::open(&Globals { registry: Some(registry.into()), ..Globals::default() })?;
    let mut facts = project.read(None, |board| {
        let seeker = Seeker { agent: Some("writer"), ..Seeker::default() };
        let decision = Decision::take(board, Asking { seeker, ..Asking::default() })?;
        println!("{}: {}", decision.mode(), decision.subject().map_or("no todo", |todo| &todo.title));
        Ok(decision.facts)
    })?;
    assert_eq!(facts.mode().value, Mode::BoundedDelivery);

    // The protocol's decisions are plain functions of facts.
    facts.quota.stopped = true;
    println!("after a stop: {}", facts.mode().value.reason());
    assert_eq!(facts.mode().value, Mode::Skip);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
