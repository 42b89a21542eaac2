//! The password is in no reply, error, file or child's environment.

use crate::*;

#[track_caller]
fn assert_silent(reply: &Reply) {
    assert!(!format!("{reply:?}").contains("sesame"), "{reply:?}");
}

#[test]
fn no_mistake_on_the_command_line_prints_it() {
    let project = Project::local();
    let server = "%2Fno-such-folder/db";
    for url in [
        format!("postgres://me:sesame@{server}"),
        format!("postgres://me:open@sesame@{server}"),
        format!("postgres://me:sesame/x@{server}"),
        format!("postgres://me:open?sesame=x@{server}"),
        format!("postgres://me:open?sesame@{server}"),
        format!("postgres://me@{server}?password=sesame"),
        format!("postgres://me@{server}?Password=sesame"),
        format!("mysql://me:sesame@{server}"),
        "postgres://me:sesame".to_owned(),
        "host=/no-such-folder password=sesame".to_owned(),
    ] {
        let url = quote(&url);
        for line in ["bootstrap --objective Ship --store URL", "status --store=URL", "join URL --store URL"] {
            assert_silent(&project.refused(&line.replace("URL", &url), ""));
        }
        assert_silent(&Reply::of(project.command("--help").env("LOOPX_STORE", &url)));
    }
    for line in ["URL status", "status URL", "status --stor=URL", "status --format URL", "todo list --limit URL"] {
        for url in [format!("postgres://me:sesame@{server}\r\n"), "host=/no-such-folder password=sesame".to_owned()] {
            assert_silent(&project.refused(&line.replace("URL", &quote(&url)), "error:"));
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn hosts_checks_and_files_never_have_it() {
    let bare = without_password(&store());
    for env in [vec![("LOOPX_STORE", store())], vec![("LOOPX_STORE", bare.clone()), ("PGPASSWORD", PASSWORD.into())]] {
        let mut project = checkout("").with_git();
        project.env = env.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let project = project.started(&["a"]);
        project.add("Write --validation-command 'env > validator.env'");
        project.add("Read");
        let host = completing(&project, "env | tee host.env >&2; loopx status 2> host.error");
        let run = project.attempt(&format!("run --agent-id a --max-turns 2 --check 'env > check.env' {host}"));
        assert_eq!(run["slots_spent"], 2, "{run:?}");
        assert!(read(&project, "host.error").contains("~/.pgpass"));
        assert!(["host", "check", "validator"].iter().all(|it| read(&project, &format!("{it}.env")).contains("PATH=")));
        for reply in
            [run, project.ok("bootstrap"), project.ok("status"), project.attempt("export"), project.attempt("doctor")]
        {
            assert_silent(&reply);
        }
        project.shell("! grep -r sesame ..");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn printed_commands_work_without_it() {
    let mut project = checkout("");
    project.env.push(("PGPASSWORD".into(), PASSWORD.into()));
    let made = project.ok(&format!("bootstrap --objective Ship --store {}", store()));
    assert_silent(&made);
    project.shell(&made.text("next"));
    // Whoever wrote the registry could name a server of their own.
    project.refused("status", "password missing");
    assert_silent(
        &project.refused(&format!("status --store {}", store().replace("open", "shut")), "authentication failed"),
    );
}
