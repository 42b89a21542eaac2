//! `loopxc diff` reports changes of meaning, and no others.

use std::process::Command;

use loopx_tests::repository;
use serde_json::{Value, json};

use crate::graph::PAYMENT;
use crate::project::{Project, Run, loopxc_in};

const REST: &str = r#"
    enum Light(go: bool) { red as "red" | "stop"(false), green(true) }
    const limit = 3
    facts Road { open: bool, busy: bool, cars: int, full = cars >= limit }
    decide light(Road) -> Light { free: open and not busy and not full => green, rest: otherwise => red }
    prove "green needs an open road" (Road): light.go implies open
    record Note max 100 { light: Light, text: text? max 10, tags: [text max 5] = [] }
    setting wait: duration = 5s
    program p { --quiet: bool }
    command show alias s { --rows | -r: int = 1 min 1, <name>: text? }
"#;

fn edited(edits: &[(&str, &str)]) -> Project {
    let mut spec = format!("{PAYMENT}{REST}");
    let project = Project::new(&spec);
    for (old, new) in edits {
        assert!(spec.contains(old), "{old}");
        spec = spec.replace(old, new);
    }
    project.write("new/main.loopx", &spec);
    project
}

fn report(edits: &[(&str, &str)]) -> Value {
    serde_json::from_str(&edited(edits).loopxc("diff spec new --format json").succeeds()).unwrap()
}

#[test]
fn rewording_changes_nothing() {
    let edits = [
        ("free: open and not busy and not full => green", "/// New.\n clear: not (busy or full) and passable => green"),
        ("rest: otherwise => red", "shut: not open => red, rest: busy or full => red"),
        ("full = cars >= limit", "full = 2 < cars, passable = open"),
        ("-> wrap when gift -> ship", "-> ship when not gift -> wrap"),
        ("command show", "/// Shows.\r\n command show"),
    ];
    assert_eq!(report(&edits), json!({"changed": false, "breaking": false, "changes": []}));
    assert_eq!(loopxc_in(repository(), "diff spec spec").succeeds(), "No change in meaning.\n");
}

#[test]
fn a_changed_rule_shows_facts_with_both_outcomes() {
    let example = json!({
        "facts": {"open": "true", "busy": "true", "cars": "0"},
        "old": "red", "new": "green", "old_rule": "rest", "new_rule": "free",
    });
    let change = json!({
        "kind": "decision", "name": "light", "message": "gives other outcomes", "breaking": false, "follows": false,
        "rules": ["- free: open and not busy and not full => green", "+ free: open and not full => green"],
        "examples": [example],
    });
    assert_eq!(report(&[("and not busy", "")]), json!({"changed": true, "breaking": false, "changes": [change]}));
}

#[test]
fn each_change_is_named_and_says_what_it_breaks() {
    let (names, journals, wire, flags) = ("stored_names", "open_journals", "wire_fields", "flags");
    let cases = [
        ("green(true)", "green(true), amber(false)", "`amber` added, with `go = false`", ""),
        ("green(true)", "green(false)", "`green.go` was `true`, is now `false`", ""),
        ("green", "lime", "`green` removed", names),
        (r#"red as "red" | "stop""#, "red", "the spelling of `red`", names),
        (r#"red as "red" | "stop""#, r#"red as "halt" | "red" | "stop""#, "the spelling of `red`", ""),
        ("limit = 3", "limit = 4", "`full` was `cars >= 3`, is now `cars >= 4`", ""),
        ("cars >= limit", r#"cars >= limit, assume "calm": not busy"#, "other facts meet its assumptions", ""),
        ("light.go implies open", "true", "weakened: its claim was `light.go implies open`, is now `true`", "proofs"),
        ("light.go implies open", "light.go and busy implies open", "weakened", "proofs"),
        ("light.go implies open", "light.go implies open and not full", "no weaker", ""),
        ("light.go implies open", "open or not light.go", "no weaker", ""),
        (
            r#"an open road" (Road): light.go implies"#,
            r#"room" (Road): light.go implies not full and"#,
            "now follows",
            "",
        ),
        ("green needs an open road", "safe", "reworded to \"safe\"", ""),
        (r#"prove "green needs an open road" (Road): light.go implies open"#, "", "dropped", "proofs"),
        ("prove wrap at most once", "", "proof `wrap at most once` dropped", "proofs"),
        ("-> shipped }", "-> note } phase note { -> shipped }", "phase `note` added", ""),
        ("-> ship }\n      phase ship", "-> ship }\n      step ship", "`ship` was `phase`, is now `step`", ""),
        ("-> wrap when gift", "", "runs go elsewhere after `charge`", journals),
        ("declined", "refused", "final `declined` removed", journals),
        ("ok: bool", "ok: bool, rush: bool", "it needs the fact `rush`", journals),
        ("pay recover readback", "pay recover repeat", "the recovery of `charge`", ""),
        ("run send", "run send when gift", "`ship` runs its effect for other facts", "effects"),
        ("run send recover repeat", "", "the effect of `ship` was `send`, is now none", "effects"),
        ("ok = false -> ship", "ok = false retry up to 2 times -> ship", "`ok = false retry wrap up to 2 times`", ""),
        ("text? max 10", "text? max 11", "the `max` of `text` was `10`, is now `11`", ""),
        ("text? max 10", "text? max 9", "the `max` of `text`", wire),
        ("text? max 10", "text max 10", "`text` is now required", wire),
        ("text? max 10", "text? max 10 required when light.go", "`text` is required in other cases", wire),
        ("text max 5", "text max 4", "the `max` of each `tags`", wire),
        ("light: Light,", "light: Light where light.go,", "`light` may no longer be `red`", wire),
        ("light: Light,", "", "`light` removed", wire),
        ("light: Light,", "light: Light, at: time?,", "`at` added, and optional", ""),
        ("Note max 100", "Note max 99", "its size limit", wire),
        ("5s", "6s", "the default of `wait`", ""),
        ("setting wait: duration = 5s", "", "removed", names),
        ("--rows | -r", "--rows | --lines | -r", "`--rows` may now be given as `--lines`", ""),
        ("--rows | -r", "--lines | --rows | -r", "`--rows` may now be given as `--lines`", ""),
        ("--rows | -r", "--rows", "may no longer be given as `-r`", flags),
        ("--rows", "--lines", "`--rows` removed", flags),
        ("<name>: text?", "<name>: text", "`<name>` is now required", flags),
        ("show alias s", "list alias s alias show", "its name may now be given as `list`", ""),
        ("show alias s", "list alias s", "removed", flags),
    ];
    for (old, new, message, breaks) in cases {
        let report = report(&[(old, new)]);
        let changes = report["changes"].as_array().unwrap();
        let change = changes.iter().find(|change| change["message"].as_str().unwrap().contains(message));
        assert_eq!(change.map(|it| it["breaks"].as_str().unwrap_or_default()), Some(breaks), "{new}: {report:#}");
        assert_eq!(report["breaking"], !breaks.is_empty(), "{new}: {report:#}");
    }
}

#[test]
fn an_edit_comes_first_and_what_follows_from_it_is_folded() {
    let spec = |rule: &str| {
        format!(
            "facts F {{ a: bool, b: bool }} decide far(F) = not near decide near(F) = edited
             decide edited(F) -> bool {{ one: {rule} => true, two: otherwise => false }}"
        )
    };
    let project = Project::new(&spec("a"));
    project.write("new/main.loopx", &spec("a and b"));
    let edit = "decision edited\n  gives other outcomes\n    - one: a => true\n    + one: a and b => true\n    \
                with a=true b=false\n      was true (rule one)\n      now false (rule two)\n\n";
    let folded = "As a result, these change too (`--all` shows how): `near`, `far`.";
    assert_eq!(project.loopxc("diff spec new").succeeds(), format!("{edit}{folded}\n\n3 changes, none breaking.\n"));
    assert!(project.loopxc("diff spec new --format markdown").succeeds().contains(folded));
    assert!(project.loopxc("diff spec new --all").succeeds().starts_with(&format!("{edit}decision near\n")));
}

#[test]
fn only_deny_breaking_fails() {
    edited(&[("5s", "6s")]).loopxc("diff spec new --deny-breaking").succeeds();
    let project = edited(&[("--rows", "--lines")]);
    assert!(project.loopxc("diff spec new").succeeds().contains("`--rows` removed  [breaks flags]"));
    project.loopxc("diff spec new --deny-breaking").fails(1);
}

#[test]
fn the_change_is_drawn() {
    let project = edited(&[("and not busy", ""), ("-> shipped }", "-> note } phase note { -> shipped }")]);
    let markdown = project.loopxc("diff spec new --format markdown").succeeds();
    let lines = [
        "```mermaid\nstateDiagram-v2",
        "ship --> note_: (added)",
        "ship --> shipped: (removed)",
        "```diff\n- free: open and not busy and not full => green\n+ free: open and not full => green\n  rest:",
    ];
    assert!(lines.iter().all(|line| markdown.contains(line)), "{markdown}");
    let html = project.loopxc("diff spec new --format html").succeeds();
    assert!(html.contains("<rect class=\"added\"") && html.contains("<path class=\"edge removed\""), "{html}");
}

#[test]
fn either_side_may_be_a_git_revision() {
    let project = edited(&[("5s", "6s")]);
    let git = |line: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
        git.args(line.split(' ')).current_dir(project.root()).succeeds()
    };
    project.write("spec/prompts/a b.md", "text");
    for line in ["init -q", "add spec", "commit -qm one"] {
        git(line);
    }
    project.write("spec/main.loopx", &project.read("new/main.loopx"));
    let forward = "setting wait\n  the default of `wait` was `5s`, is now `6s`\n\n1 change, none breaking.\n";
    assert_eq!(project.loopxc("diff HEAD").succeeds(), forward);
    assert_eq!(loopxc_in(&project.root().join("spec"), "diff HEAD .").succeeds(), forward);
    assert!(project.loopxc("diff spec HEAD").succeeds().contains("was `6s`, is now `5s`"));
    git("commit -qam two");
    assert_eq!(project.loopxc("diff HEAD~1 HEAD:spec").succeeds(), forward);
    assert!(project.loopxc("diff nowhere").fails(1).contains("`nowhere` is neither a folder nor a git revision"));
    assert!(project.loopxc("diff -- --output=x").fails(1).contains("is neither a folder"));
}

#[test]
fn a_stranded_run_is_found_beyond_the_examples_shown() {
    let machine = |arrows: [&str; 8]| {
        let arrows: String = arrows.iter().enumerate().map(|(at, to)| format!("-> {to} when way == w{at} ")).collect();
        format!(
            "enum Way {{ w0, w1, w2, w3, w4, w5, w6, w7 }} facts F {{ way: Way }} machine M(F) {{ step s {{ {arrows} }}
             step z {{ -> a }} final a final b final c final d final e final f final g }}"
        )
    };
    let project = Project::new(&machine(["a", "b", "c", "d", "e", "f", "g", "z"]));
    project.write("new/main.loopx", &machine(["b", "c", "d", "e", "f", "g", "z", "a"]));
    project.loopxc("diff spec new --deny-breaking").fails(1);
}

#[test]
fn a_dropped_cleanup_or_a_looser_effect_is_breaking() {
    let spec = "facts F { ok: bool } machine M(F) {
        effect hold recover repeat  effect pay after hold recover readback  effect undo recover repeat
        phase a { run hold recover repeat fail ok = false then c -> b }
        phase b { run pay recover readback fail ok = false then c -> d }
        cleanup c { run undo recover repeat }
        final d
    }";
    for (old, new, message, breaks) in [
        ("then c -> d", "-> d", "the failure of `b`", "effects"),
        ("after hold", "", "`pay after hold` dropped", "proofs"),
        (
            "hold recover readback",
            "hold recover readback or repeat",
            "`pay never recovers by repeat` dropped",
            "proofs",
        ),
    ] {
        let (before, after) = (Project::new(spec), Project::new(&spec.replace(old, new)));
        let mut diff = before.loopxc("diff --format json spec");
        let report: serde_json::Value = serde_json::from_str(&diff.arg(after.root().join("spec")).succeeds()).unwrap();
        let [change] = &report["changes"].as_array().unwrap()[..] else { panic!("{report:#}") };
        assert!(change["message"].as_str().unwrap().contains(message) && change["breaks"] == breaks, "{report:#}");
    }
}
