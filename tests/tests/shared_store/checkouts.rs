//! What checkouts share, and how one finds its store.

use crate::*;

const STATE_FILE: &str = ".loopx/goals/g/ACTIVE_GOAL_STATE.md";

fn accept(project: &Project, words: &str) {
    let text = read(project, STATE_FILE).replace("## Acceptance\n", &format!("## Acceptance\n{words}\n"));
    std::fs::write(project.dir.join(STATE_FILE), text).unwrap();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_joined_checkout_shares_todos_gates_quota_and_settings() {
    let (first, second, stranger) = (checkout(&store()), checkout(&store()), checkout(&store()).started(&["a"]));
    second.refused("status", "loopx join");
    second.shell(&first.ok("bootstrap --goal-id g --objective Ship").text("shared.join_command"));
    assert!(second.shell("loopx status").stdout.contains(&format!("loopx join {}", id_of(&first))));
    second.ok("register-agent --agent-id a --execute");
    let todo = first.add("Write");
    second.ok(&turn(&second, "a", ""));
    assert_eq!((&first.todo(&todo)["status"], &first.decide("a")["quota.spent_slots"]), (&json!("done"), &json!(1)));
    first.ok("configure-goal --quota-compute 0 --execute");
    assert_eq!(second.decide("a")["state"], "paused");
    assert!(read(&second, ".loopx/registry.json").contains("\"compute\": 0.0"));
    first.ok("bootstrap --goal-id later --objective 'A later goal'");
    assert_eq!(second.ok("status --goal-id later")["attention_queue.items.0.health"], json!([]));
    assert_eq!(stranger.ok("todo list")["total"], 0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_state_file_follows_its_owner_and_no_edit_is_lost() {
    let first = checkout(&store()).started(&["a"]);
    accept(&first, "It builds");
    first.add("Write");
    let second = joined(&first, &store());
    assert_eq!(read(&second, STATE_FILE), read(&first, STATE_FILE));
    assert!(read(&second, STATE_FILE).contains("It builds") && read(&second, STATE_FILE).contains("] Write ("));

    accept(&first, "It is fast");
    accept(&second, "It is small");
    first.add("Tune");
    assert!(second.ok(&turn(&second, "a", &format!("cp {STATE_FILE} seen"))).stderr.contains("your edit is kept"));
    assert!(read(&second, "seen").contains("It is fast") && read(&second, "seen").contains("] Tune ("));
    assert!(read(&second, &format!("{STATE_FILE}.edited")).contains("It is small"));

    std::fs::remove_file(second.dir.join(STATE_FILE)).unwrap();
    assert_eq!((&second.decide("a")["should_run"], &first.decide("a")["should_run"]), (&json!(false), &json!(true)));
    second.ok("bootstrap");
    first.ok("status");
    assert!([&first, &second].iter().all(|project| read(project, STATE_FILE).contains("It is fast")));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_edit_of_the_registrys_copy_is_set_aside_and_decides_nothing() {
    let project = checkout(&store()).started(&["a"]);
    project.add("Write");
    let copy = read(&project, ".loopx/registry.json");
    std::fs::write(project.dir.join(".loopx/registry.json"), copy.replace("\"active\"", "\"stopped\"")).unwrap();
    let decision = project.decide("a");
    assert!(decision["should_run"] == true && decision.stderr.contains("only a copy"), "{decision:?}");
    assert!(read(&project, ".loopx/registry.json.edited").contains("\"stopped\""));
    assert_eq!(project.decide("a").stderr, "");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_shared_project_stays_with_its_store() {
    let mut project = checkout(&store()).started(&["a"]);
    project.refused("bootstrap --store sqlite", "kept in a shared store");
    checkout(&store()).refused(&format!("join {}", "0".repeat(32)), "no such project");
    checkout(&store()).refused("join 'x; DROP SCHEMA public'", "32 hexadecimal digits");
    checkout(&store()).started(&[]).refused(&format!("join {}", id_of(&project)), "another project");
    project.env.clear();
    project.refused("bootstrap", "~/.pgpass");
    assert!(!project.dir.join(".loopx/loopx.sqlite").exists());
    project.shell(&format!("umask 077; echo '127.0.0.1:*:loopx:loopx:{PASSWORD}' > ~/.pgpass"));
    project.add("Write");
    project.ok(&turn(&project, "a", "loopx todo list > listed"));
    assert!(read(&project, "listed").contains("Write"));
}

#[test]
fn a_local_project_does_not_look_empty_beside_a_store() {
    let mut project = Project::local().started(&["a"]);
    project.add("Write");
    project.env.push(("LOOPX_STORE".into(), "postgres://me@%2Fno-such-folder/db".into()));
    project.refused("todo list", "--store sqlite");
    project.refused("bootstrap", "kept in SQLite");
    assert_eq!(project.ok("todo list --store sqlite")["total"], 1);
    assert_eq!(project.ok("global-todos").list("todos").len(), 1);
    project.shell(&project.ok("bootstrap --store sqlite").text("next"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn text_is_ordered_by_its_bytes_and_may_hold_nul() {
    let project = checkout(&store()).started(&["a"]);
    for capability in ["a_b", "a-b", "ab", "a"] {
        project.add(&format!("'Needs {capability}' --required-capability {capability}"));
    }
    for capability in ["a_b", "a-b", "ab", "a"] {
        let decision = project.ok(&format!("quota should-run --agent-id a --available-capability {capability}"));
        assert!(decision.text("selected_todo.text").ends_with(&format!("Needs {capability}")), "{decision:?}");
    }
    let todo = project.add("Write");
    assert_eq!(project.todo(&todo[..10])["todo_id"], todo);
    let text = read(&project, STATE_FILE) + "\0";
    std::fs::write(project.dir.join(STATE_FILE), text).unwrap();
    project.ok("bootstrap");
    assert!(read(&joined(&project, &store()), STATE_FILE).ends_with('\0'));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_goal_moves_between_the_engines_with_nothing_lost() {
    let home = Project::local().started(&["a"]);
    home.ok("configure-goal --quota-compute 0.5 --check true --execute");
    home.add("Write");
    home.add("'Édit ✓'");
    home.ok(&turn(&home, "a", ""));
    home.add("'Ship it?' --role user --task-class user_gate");
    accept(&home, "It builds");
    let (shared, back) = (checkout(&store()), Project::local());
    let carry = |from: &Project, to: &Project| {
        let file = from.outside("goal.jsonl");
        from.ok(&format!("export --output {}", file.display()));
        to.ok(&format!("import {} --execute", file.display()));
        let text = std::fs::read_to_string(file).unwrap().replace(from.dir.to_str().unwrap(), "");
        // The first line has the time, and the last a digest of it.
        text.lines().skip(1).take(text.lines().count() - 2).map(str::to_owned).collect::<Vec<_>>()
    };
    let left = carry(&home, &shared);
    assert_eq!(carry(&joined(&shared, &store()), &back), left);
    assert_eq!(carry(&back, &Project::local()), left);
    assert_eq!(shared.ok(&turn(&shared, "a", ""))["replayed"], true);
}
