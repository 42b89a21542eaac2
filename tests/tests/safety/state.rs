//! A project's state outlives git's housekeeping, and the right project is found.

use crate::*;

fn local_goal_in_git() -> Project {
    let project = Project::local().with_git().started(&["a"]);
    project.add("Write");
    project
}

#[test]
fn git_clean_and_stash_leave_the_state_and_git_status_never_shows_it() {
    let project = local_goal_in_git();
    let tidy = "git clean -fdxq; echo x > junk; git stash -aq; git stash drop -q";
    assert_stop(&project.attempt(&(with_host(&project, &format!("{tidy}; {WORK}"), done()))), "terminal", 1);
    project.shell(tidy);
    assert_eq!(project.shell("git add -A; git status --porcelain").stdout, "");
    assert!(has_ended(&project) && count(&project, "spend") == 1);
}

#[test]
fn no_write_is_acknowledged_to_a_store_that_was_deleted_or_replaced() {
    for damage in ["rm .loopx/loopx.sqlite*", "cp -R .loopx ../copy; rm -rf .loopx; mv ../copy .loopx"] {
        let project = local_goal_in_git();
        let failed = project.attempt(&with_host(&project, &format!("{damage}; {WORK}"), done()));
        assert_eq!(failed.code, Some(1), "{failed:?}");
        assert_says(&failed, "deleted or replaced");
    }
}

#[test]
fn the_search_for_a_project_stops_at_a_repositorys_root_and_below_the_home_folder() {
    let project = Project::local().with_git();
    project.shell("cd ~ && loopx bootstrap --objective Dotfiles && mkdir -p code/site notes && git init -q code/site");
    for folder in ["code/site", "notes"] {
        let (folder, run) = (project.home.join(folder), with_host(&project, WORK, done()) + " 'Ship it' --max-turns 1");
        let stopped = Running::start_in(&project, &folder, &run).finish();
        assert_eq!(stopped["workspace"], json!(folder), "{stopped:?}");
        assert!(folder.join("work.txt").exists() && !project.home.join("work.txt").exists());
    }
}

#[test]
fn all_worktrees_share_one_project_which_outlives_each() {
    for repository in [".", "../bare.git"] {
        let project = Project::local().with_git();
        project.shell("git clone -q --bare . ../bare.git");
        let [one, two] = ["one", "two"].map(|name| project.outside(name));
        for tree in [&one, &two] {
            project.shell(&format!("git -C {repository} worktree add -q {}", tree.display()));
        }
        let plan = json!({ "next_todos": [{ "text": "Write" }] });
        let run = with_host(&project, "", plan) + " 'Ship it' --max-attempts 1";
        assert_stop(&Running::start_in(&project, &one, &run).finish(), "budget", 1);
        project.shell(&format!("git -C {repository} worktree remove --force {}", one.display()));
        assert_stop(&Running::start_in(&project, &two, &run).finish(), "budget", 0);
    }
}

#[test]
fn a_project_that_has_vanished_is_named_until_it_is_forgotten() {
    let project = Project::local();
    project.shell("mkdir ../gone && cd ../gone && loopx bootstrap --objective Gone && rm -r ../gone");
    let risks = project.shell("loopx global-risks");
    assert!(risks.stdout.contains("gone/.loopx") && !risks.stdout.contains("No risks"), "{risks:?}");
    project.shell(offered(&risks.stdout));
    assert_says(&project.shell("loopx global-risks"), "No risks");
}

#[test]
fn a_report_replaces_an_earlier_report_and_no_other_file() {
    let project = goal(&[]);
    project.shell("echo mine > notes.html");
    project.refused("report --output notes.html", "is not a report");
    assert_eq!(project.shell("cat notes.html").stdout, "mine\n");
    project.shell("loopx report -o report.html && loopx report -o report.html");
}

#[test]
fn the_state_is_sheltered_after_a_turn_that_makes_the_repository() {
    let project = Project::local().started(&["a"]);
    project.add("Write");
    assert_stop(&project.attempt(&with_host(&project, &format!("git init -q; {WORK}"), done())), "terminal", 1);
    project.shell("git clean -fdxq");
    assert!(has_ended(&project));
}
