//! Changes are seen by path, whatever git is told to overlook.

use crate::*;

/// Whether a turn of the loop that makes this change is paid, and what it printed.
fn attempt(project: &Project, change: &str) -> (bool, Reply) {
    let reply = project.attempt(&(with_host(project, change, progress()) + " --max-turns 1"));
    (reply["slots_spent"] == 1, reply)
}

fn with_submodule() -> Project {
    let project = goal_in_git();
    project.shell(
        "git init -q ../lib && cd ../lib && echo a > code && git add . && git commit -qm lib && cd ../project \
         && git -c protocol.file.allow=always submodule add -q ../lib vendor && git commit -qm vendor \
         && git config submodule.vendor.ignore all",
    );
    project
}

fn with_hidden_file(mark: &str) -> Project {
    let project = goal_in_git();
    project.shell(&format!("echo a > code && git add code && git commit -qm code && git update-index {mark} code"));
    project
}

#[test]
fn an_edit_that_git_overlooks_is_work_inside_the_write_scope_and_a_fault_outside_it() {
    let marked = ["--skip-worktree", "--assume-unchanged"].map(|mark| (with_hidden_file(mark), "code"));
    for (project, path) in marked.into_iter().chain([(with_submodule(), "vendor/code")]) {
        let change = format!("echo b >> {path}");
        configure(&project, &format!("--write-scope {path}"));
        assert!(attempt(&project, &change).0, "{path}");
        configure(&project, "--clear-write-scope --write-scope docs --check true");
        let (paid, reply) = attempt(&project, &change);
        assert!(!paid && reply.stderr.contains(&format!("are changed: {path};")), "{reply:?}");
    }
}

#[test]
fn a_project_in_a_subfolder_sees_a_change_beside_it() {
    let mut project = Project::empty().with_git();
    project.dir.push("site");
    std::fs::create_dir(&project.dir).unwrap();
    let project = project.started(&["a"]);
    project.add("Write");
    configure(&project, "--write-scope docs --check true");
    let (paid, reply) = attempt(&project, "echo x > ../deploy.cfg");
    assert!(!paid && reply.stderr.contains("../deploy.cfg"), "{reply:?}");
}

#[test]
fn an_ignored_file_or_a_touch_is_no_work() {
    let project = goal_in_git();
    project.shell("echo target > .gitignore; echo a > code");
    assert!(!attempt(&project, "echo x > target; touch code").0);
    assert!(attempt(&project, "echo b > code").0);
}

#[test]
fn a_failure_of_git_is_an_error_that_names_its_cause() {
    let project = goal_in_git();
    project.shell("echo damaged > .git/index");
    project.refused(&with_host(&project, WORK, done()), "index");
    assert!(project.requests().is_empty());
}

#[test]
fn a_result_waits_while_git_fails_and_is_then_settled_without_the_host() {
    let project = goal_in_git();
    project.refused(&with_host(&project, &format!("{WORK}; echo damaged > .git/index"), done()), "git cannot read");
    project.shell("rm .git/index");
    assert_stop(&project.attempt("run"), "terminal", 0);
    assert_eq!((project.requests().len(), count(&project, "spend")), (1, 1));
}

#[test]
fn a_huge_file_is_watched_without_being_read() {
    let project = goal_in_git();
    std::fs::File::create(project.dir.join("disk.img")).unwrap().set_len(1 << 40).unwrap();
    assert!(!attempt(&project, "").0);
    assert!(attempt(&project, "echo x >> disk.img").0);
}

#[test]
fn what_a_killed_turn_left_outside_the_write_scope_waits_for_the_owner() {
    let project = goal_in_git();
    configure(&project, "--write-scope work.txt");
    let host = format!("echo x > deploy.cfg; {}; {WORK}", pause(&project));
    let running = Running::start(&project, &with_host(&project, &host, done()));
    await_pause(&project);
    running.signal("KILL");
    running.finish();
    end_pause(&project);
    let stopped = project.attempt("run");
    assert_stop(&stopped, "blocked", 0);
    assert_says(&project.shell(offered(&stopped.text("reason"))), "deploy.cfg");
    assert_stop(&project.attempt("run"), "terminal", 1);
}
