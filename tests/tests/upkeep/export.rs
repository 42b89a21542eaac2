//! A goal's way out of one project and into another.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use loopx_tests::{Project, Reply};
use serde_json::{Value, json};

use crate::goals::*;

fn export(project: &Project) -> String {
    project.shell("loopx export").stdout
}

/// Puts an export beside a project, and gives the command that imports it.
fn offered(project: &Project, export: impl AsRef<[u8]>) -> String {
    fs::write(project.outside("goal.jsonl"), export).unwrap();
    "import ../goal.jsonl --execute".to_owned()
}

/// Into the store under test, which may be the other engine.
fn moved(from: &Project) -> Project {
    moved_to(from, Project::empty())
}

fn moved_to(from: &Project, to: Project) -> Project {
    to.ok(&offered(&to, export(from)));
    to
}

/// An export with its second line changed on purpose.
fn edited(export: &str, edit: impl FnOnce(&mut Value)) -> String {
    let mut lines: Vec<Value> = export.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    edit(&mut lines[1]);
    lines.last_mut().unwrap()["end"].as_object_mut().unwrap().remove("sha256");
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn is_untouched(project: &Project) -> bool {
    fs::read_dir(&project.dir).unwrap().next().is_none()
}

#[test]
fn every_table_of_the_store_makes_the_round_trip() {
    let from = lived_in();
    Reply::of(from.command("refresh-state --agent-id reviewer --classification early").env("LOOPX_NOW", "2099-01-01"));
    from.ok(&turn(&from, "misdated"));
    // Frees the last turn's hold, which is not carried.
    from.attempt("run --agent-id writer --max-turns 0 --host generic-cli --host-command-json '[\"true\"]'");
    let (before, after) = (tables(&from), tables(&moved_to(&moved(&from), Project::local())));
    // A seal lasts only while a turn runs, and the export holds the registry that it binds.
    for (name, rows) in before.iter().filter(|(name, _)| *name != "seal") {
        assert!(!rows.is_empty(), "nothing shows that export carries the table `{name}`; give `lived_in` a row in it");
        assert_eq!(rows, &after[name], "the table `{name}`");
    }
}

#[test]
fn a_moved_goal_decides_replays_and_is_capped_as_before() {
    let from = lived_in();
    from.edit_registry(|registry| registry["goals"][0]["team"] = json!({ "owner": "docs" }));
    let prose = fs::read_to_string(state_file(&from, "g")).unwrap() + "\r\nThe owner's own words.\n";
    fs::write(state_file(&from, "g"), &prose).unwrap();
    let to = moved(&from);

    assert_eq!(fs::read_to_string(state_file(&to, "g")).unwrap(), prose);
    let mut entry = from.registry()["goals"][0].clone();
    entry["repo"] = json!(to.dir);
    assert_eq!(to.registry()["goals"][0], entry);
    for line in ["quota should-run --agent-id writer", "quota should-run --agent-id reviewer", "todo list", "history"] {
        let now = "2040-01-01T00:00:00Z";
        let [before, after] = [&from, &to].map(|project| Reply::of(project.command(line).env("LOOPX_NOW", now)).json);
        assert_eq!(before, after, "{line}");
    }
    assert_eq!(to.decide("writer")["quota.spent_slots"], 2);
    assert_eq!(to.ok("import ../goal.jsonl")["goals.0.already_imported"], true);
    to.ok("doctor");

    assert_eq!(to.ok("quota spend-slot --agent-id writer --turn-instance-id tick-2 --execute")["appended"], false);
    to.ok(&turn(&to, "turn-1"));
    assert!(to.requests().is_empty(), "a replay starts no host");
    to.ok(&turn(&to, "turn-2"));
    to.ok(&turn(&to, "turn-3"));
    to.refused(&turn(&to, "turn-4"), "max-attempts");
}

#[test]
fn an_interrupted_turn_recovers_after_the_move_and_spends_once() {
    for point in ["after_effect:durable_writeback", "before_effect:quota_spend", "after_effect:quota_spend"] {
        let from = lived_in();
        crash(&from, "cut", point);
        let to = moved(&from);
        to.ok(&turn(&to, "cut"));
        let kinds: Vec<_> = to.ledger().into_iter().filter(|run| run["turn_instance_id"] == "cut").collect();
        assert_eq!(kinds.iter().map(|run| &run["kind"]).collect::<Vec<_>>(), ["writeback", "spend"], "{point}");
        assert!(to.requests().is_empty(), "{point}");
    }
}

#[test]
fn the_preview_writes_nothing_and_names_the_stored_commands() {
    let (from, to) = (lived_in(), Project::empty());
    from.ok(r#"configure-goal --host generic-cli --host-command-json '["my host","-x"]' --execute"#);
    offered(&to, export(&from));
    let preview = to.ok("import ../goal.jsonl");
    assert!(is_untouched(&to) && preview["written"] == false);
    let shown = to.shell("loopx import ../goal.jsonl").stdout;
    for command in ["check: test -d .", "done-when: true", "'my host' -x", "test -d /"] {
        assert!(shown.contains(command), "{command} in {shown}");
    }
    to.shell(&preview.text("next"));
    assert_eq!(to.ledger(), from.ledger());
}

#[test]
fn a_file_is_private_and_replaces_only_an_export() {
    let project = lived_in();
    for _ in 0..2 {
        assert_eq!(project.ok("export --output goal.jsonl")["todos"], 5);
    }
    assert_eq!(fs::metadata(project.dir.join("goal.jsonl")).unwrap().permissions().mode() & 0o777, 0o600);
    project.refused("export --output .loopx/registry.json", "is not an export");
    project.refused("export --goal-id other --output goal.jsonl", "no goal `other`");
    assert_eq!(project.ok("import goal.jsonl")["goals.0.already_imported"], true);
}

#[test]
fn a_pipe_and_a_file_from_windows_give_the_same_goal() {
    let from = lived_in();
    let text = export(&from);
    let (piped, windows) = (Project::local(), Project::local());
    offered(&piped, &text);
    piped.shell("cat ../goal.jsonl | loopx import - --execute");
    windows.ok(&offered(&windows, format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))));
    assert_eq!(tables(&piped), tables(&windows));
    assert_eq!(piped.ledger(), from.ledger());
}

#[test]
fn a_repeat_changes_nothing_and_another_goal_is_never_overwritten() {
    let from = lived_in();
    let to = moved_to(&from, Project::local());
    let (import, before) = (offered(&to, export(&from)), tables(&to));
    assert_eq!(to.ok(&import)["written"], false);
    assert_eq!(tables(&to), before);

    to.add("'Work since the import'");
    let namesake = Project::local().started(&["writer"]);
    offered(&namesake, export(&from));
    for project in [&to, &namesake] {
        let before = (tables(project), project.registry());
        project.refused("import ../goal.jsonl", "never overwrites");
        project.refused(&import, "never overwrites");
        assert_eq!((tables(project), project.registry()), before);
    }
}

#[test]
fn a_repeat_restores_whichever_part_is_missing() {
    let project = lived_in();
    let (import, ledger) = (offered(&project, export(&project)), project.ledger());
    for lost in ["loopx.sqlite*", "registry.json", "goals"] {
        project.shell(&format!("rm -r .loopx/{lost}"));
        assert_eq!(project.ok(&import)["written"], true, "{lost}");
        assert_eq!(project.ledger(), ledger);
        assert_eq!(project.decide("writer").code, Some(0));
    }
}

#[test]
fn a_bad_file_is_refused_by_its_line_and_leaves_nothing() {
    let text = export(&lived_in());
    let lines: Vec<_> = text.lines().collect();
    let (end, todo) = (lines.len(), lines.iter().position(|line| line.starts_with(r#"{"todo""#)).unwrap());
    let spliced = |at: usize, gone: usize, new: &[&str]| [&lines[..at], new, &lines[at + gone..]].concat().join("\n");
    let cases = [
        (String::new(), "line 1: this is not an export".to_owned()),
        (text.replacen(r#""loopx_export":2"#, r#""loopx_export":3"#, 1), "line 1: it has version 3".to_owned()),
        (spliced(end - 1, 1, &[]), format!("line {end}: the file is cut short")),
        (text[..text.len() - 9].to_owned(), format!("line {end}: the line is cut short")),
        (spliced(4, 1, &["{\"todo\":7}"]), "line 5: the line is damaged".to_owned()),
        (spliced(todo, 1, &[]), format!("line {}: {} lines were exported", end - 1, end - 1)),
        (spliced(todo, 0, &[lines[todo]]), format!("line {}: it repeats", todo + 2)),
        (text.replace("Review it", "Review us"), format!("line {end}: the lines above were changed")),
        (text.repeat(2), format!("line {}: there is more", end + 1)),
        (text.replacen(r#"{"todo":{"id":""#, r#"{"todo":{"id":"$(x)"#, 1), format!("line {}: the todo's id", todo + 1)),
        (
            edited(&text, |head| head["goal"]["id"] = json!("../../out")),
            "line 2: `../../out` is not a goal id".to_owned(),
        ),
    ];
    let project = Project::empty();
    for (file, cause) in cases {
        project.refused(&offered(&project, file), &cause);
        assert!(is_untouched(&project), "{cause}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    project.refused(&offered(&project, utf16), "line 1: the line is not UTF-8");
}

#[test]
fn a_state_file_lands_only_in_a_free_and_harmless_place() {
    let text = export(&lived_in());
    let usual = ".loopx/goals/g/ACTIVE_GOAL_STATE.md";
    for asked in
        ["../out.md", "OUTSIDE/out.md", "link/out.md", ".git/hooks/x.md", "Makefile", "README.md", "docs/GOAL.md"]
    {
        let project = Project::empty();
        symlink(project.outside(""), project.dir.join("link")).unwrap();
        fs::write(project.dir.join("README.md"), "mine").unwrap();
        let path = asked.replace("OUTSIDE/", &project.outside("").to_string_lossy());
        let reply = project.ok(&offered(&project, edited(&text, |head| head["goal"]["state_file"] = json!(path))));
        assert_eq!(reply["goals.0.state_file"], if asked == "docs/GOAL.md" { asked } else { usual });
        assert!(!project.outside("out.md").exists() && !project.dir.join(".git").exists());
        assert_eq!(fs::read_to_string(project.dir.join("README.md")).unwrap(), "mine");
        assert_eq!(project.decide("writer").code, Some(0));
    }
}

#[test]
fn an_export_beside_a_writer_is_one_snapshot() {
    let project = Project::with_agents(&["writer"]);
    let long = "words ".repeat(2_500);
    (0..30).for_each(|number| drop(project.add(&format!("'{number} {long}'"))));
    // The export stalls on its full pipe until the writer has done.
    let late = "refresh-state --agent-id writer --classification late";
    let text = project.shell(&format!("loopx export | (dd bs=1 count=1 2>/dev/null; loopx {late} >&2; cat)")).stdout;
    assert_eq!(project.ledger().len(), 1);
    let to = Project::empty();
    let reply = to.ok(&offered(&to, text));
    assert_eq!((&reply["goals.0.todos"], &reply["goals.0.runs"]), (&json!(30), &json!(0)));
}
