//! Secrets are masked, and ordinary text is left as it is.

use std::os::unix::fs::PermissionsExt;

use loopx_tests::made_up_key;

use crate::*;

/// What the ledger keeps of a turn's summary.
fn kept(project: &Project, summary: &str) -> Value {
    project.ok(&turn(project, WORK, json!({ "summary": summary })));
    project.ledger().iter().rfind(|run| run["kind"] == "writeback").unwrap()["summary"].clone()
}

fn checked_goal() -> Project {
    let project = goal(&["One"]);
    configure(&project, "--check true");
    project
}

#[test]
fn the_state_folder_is_the_owners_alone_and_an_older_one_becomes_so() {
    let project = Project::empty();
    let mode = || project.dir.join(".loopx").metadata().unwrap().permissions().mode() & 0o777;
    project.shell("umask 022; loopx bootstrap --objective Ship");
    assert_eq!(mode(), 0o700);
    project.shell("chmod 755 .loopx; loopx status");
    assert_eq!(mode(), 0o700);
}

#[test]
fn a_key_that_a_failing_check_prints_is_neither_stored_nor_told_to_the_next_host() {
    let (mut project, key, shapeless) = (goal(&["One"]), made_up_key(), "Correct-Horse-9");
    project.env.extend([("NAMELESS".into(), key.clone()), ("DEPLOY_TOKEN".into(), shapeless.into())]);
    let check = "--check 'echo login failed for $NAMELESS and $DEPLOY_TOKEN; false' --max-turns 2";
    let stopped = project.attempt(&format!("{} {check}", with_host(&project, WORK, done())));
    assert!(project.requests()[1].to_string().contains("login failed for *** and ***"));
    let stored = project.shell("loopx export; loopx report; find .loopx -type f -exec cat {} +").stdout;
    for text in [stored, stopped.stdout, stopped.stderr] {
        assert!(!text.contains(&key) && !text.contains(shapeless));
    }
}

#[test]
fn ordinary_text_is_accepted_unchanged() {
    let mut project = checked_goal();
    project.env.push(("SORT_KEY".into(), "created_at".into()));
    let text = [
        "sorted by created_at",
        "Token::Ident is parsed",
        "the field `password: String` is private",
        "the Authorization: header is forwarded",
        "if token == EOF",
        "token = lexer.next()",
        "added the route /home/feed",
        "import x from '~/lib/x'",
        "#!/usr/bin/env bash",
        "max_tokens=4096, secret: Option<Vec<u8>>",
        "wrote /etc/hosts.example and /tmp/out",
    ]
    .join("; ");
    assert_eq!(kept(&project, &text), text);
}

#[test]
fn a_secret_or_a_home_folder_is_masked_and_costs_no_turn() {
    let project = checked_goal();
    for (text, masked) in [
        (format!("pushed with {}", made_up_key()), "pushed with ***"),
        ("DB_PASSWORD=tr0ub4dor in the file".into(), "DB_PASSWORD=*** in the file"),
        ("postgres://app:tr0ub4dor@db/app".into(), "postgres://app:***@db/app"),
        (format!("wrote {}/site/index.md", project.home.display()), "wrote ~/site/index.md"),
        ("wrote /Users/owner/site/index.md".into(), "wrote ***/site/index.md"),
    ] {
        project.add("More");
        assert_eq!(kept(&project, &text), masked);
    }
}

#[test]
fn a_ticks_words_are_masked_too() {
    let (project, key) = (goal(&[]), made_up_key());
    let id = project.add("One");
    project.ok(&format!("{DELIVERED} --summary 'used {key}' --next-action 'use {key}' --vision-summary {key}"));
    project.ok(&format!("todo update --agent-id a --todo-id {id} --note {key}"));
    project.ok(&format!("todo complete --agent-id a --todo-id {id} --evidence 'with {key}' --next-agent-todo {key}"));
    let id = project.add(&format!("'Revoke {key}' --agent-id a"));
    project.ok(&format!("todo update --agent-id a --todo-id {id} --status blocked --reason {key}"));
    let export = project.shell("loopx export").stdout;
    assert!(export.contains("used ***") && export.contains("with ***") && !export.contains(&key), "{export}");
}
