//! Applies the edits of `docs/changing-the-protocol.md` to a copy of the repository, and tests what is built from it.

#[path = "edits/machines.rs"]
mod machines;
#[path = "edits/readings.rs"]
mod readings;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use loopx_tests::{Project, Reply, bin, repository};
use serde_json::{Value, json};

struct Copy {
    tree: PathBuf,
    guide: String,
    _turn: MutexGuard<'static, ()>,
}

/// The copies share one folder, so that they share its builds.
static FOLDER: Mutex<()> = Mutex::new(());

impl Copy {
    fn new() -> Copy {
        let _turn = FOLDER.lock().unwrap_or_else(PoisonError::into_inner);
        let tree = Path::new(env!("CARGO_TARGET_TMPDIR")).join("edits/tree");
        let _ = fs::remove_dir_all(&tree);
        fs::create_dir_all(&tree).unwrap();
        let parts =
            ["Cargo.toml", "Cargo.lock", "README.md", "spec", "loopx-dsl", "codegen", "generated", "runtime", "tests"];
        assert!(
            Command::new("cp").arg("-R").args(parts).arg(&tree).current_dir(repository()).status().unwrap().success()
        );
        Copy { tree, guide: fs::read_to_string(repository().join("docs/changing-the-protocol.md")).unwrap(), _turn }
    }

    /// Applies those `diff` blocks of a numbered section that are about files in `folder`.
    fn apply(&self, section: u8, folder: &str) {
        let text = self.guide.split("\n## ").find(|text| text.starts_with(&format!("{section}."))).unwrap();
        let blocks = text
            .split("```diff\n--- ")
            .skip(1)
            .map(|block| block.split_once("```").unwrap().0.split_once('\n').unwrap());
        for (file, lines) in blocks.filter(|(file, _)| file.starts_with(folder)) {
            let side = |other: char| {
                lines
                    .lines()
                    .filter(|line| !line.starts_with(other))
                    .map(|line| format!("\n{}", &line[1..]))
                    .collect::<String>()
            };
            let (old, new) = (side('+') + "\n", side('-') + "\n");
            let path = self.tree.join(file);
            let before = fs::read_to_string(&path).unwrap();
            let appends = old == "\n";
            assert!(appends || before.matches(&old).count() == 1, "{file} should hold this once:{old}");
            fs::write(&path, if appends { before + &new } else { before.replace(&old, &new) }).unwrap();
        }
    }

    #[track_caller]
    fn replace(&self, file: &str, old: &str, new: &str) {
        let path = self.tree.join("spec").join(file);
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(old), "{file} should hold `{old}`");
        fs::write(path, text.replace(old, new)).unwrap();
    }

    fn build(&self) -> Reply {
        let generated = Reply::of(Command::new(bin("loopxc")).arg("build").current_dir(&self.tree));
        assert!(generated.code == Some(0) && !generated.stderr.contains("warning"), "{generated:?}");
        let args =
            ["build", "--quiet", "--offline", "--message-format=short", "-p", "loopx", "--target-dir", "../target"];
        Reply::of(loopx_tests::cargo().args(args).current_dir(&self.tree))
    }

    /// A project with one todo, under the binary that the copy now builds.
    fn project(&self) -> Project {
        let built = self.build();
        assert_eq!(built.code, Some(0), "{built:?}");
        let mut project = Project::empty();
        project.loopx = self.tree.join("../target/debug/loopx");
        let project = project.started(&["a"]);
        project.add("Write");
        project
    }

    fn edited(&self, section: u8) -> Project {
        self.apply(section, "spec/");
        self.project()
    }
}

fn turn(project: &Project, id: &str, fields: Value) -> String {
    let host = project.host("", fields);
    format!(
        "turn run-once --agent-id a --turn-instance-id {id} {host} --validation-command-json '[\"true\"]' --execute"
    )
}

#[test]
#[ignore = "builds loopx several times; .ci/run runs it"]
fn each_edit_of_the_guide_changes_the_binary() {
    let copy = Copy::new();
    a_new_result_kind(&copy.edited(1));
    a_review_phase(&copy.edited(2));
    new_and_reordered_rules(&copy.edited(3));

    let project = copy.edited(4);
    project.ok("configure-goal --review true --execute");
    project.ok(&turn(&project, "t1", json!({ "summary": "x".repeat(800) })));
    project.refused(&turn(&project, "t2", json!({ "summary": "x".repeat(801) })), "800");
    let decision = project.ok("quota should-run --agent-id a -A");
    assert_eq!(decision["scheduler_hint.app_automation.recommended_rrule"], "FREQ=MINUTELY;INTERVAL=5");

    copy.edited(5).refused("todo list --goal other", "no goal `other`");

    copy.apply(11, "spec/");
    let broken = copy.build().stderr;
    let errors: Vec<_> = broken.lines().filter(|line| line.contains("error[")).collect();
    assert!(
        matches!(errors[..], [only] if only.starts_with("runtime/src/rules/decision/mod.rs") && only.contains("`weekend`")),
        "{broken}"
    );
    copy.apply(11, "runtime/");
    let project = copy.project();
    let runs_on = |day: &str| {
        Reply::of(project.command("quota should-run --agent-id a").env("LOOPX_NOW", day))["should_run"].clone()
    };
    assert_eq!([runs_on("2030-01-04"), runs_on("2030-01-05")], [true, false]);
}

fn a_new_result_kind(project: &Project) {
    let stopped = project.ok(&turn(project, "t1", json!({ "result_kind": "needs_detail" })));
    assert_eq!((stopped.text("status"), stopped.text("result_kind")), ("stopped".into(), "needs_detail".into()));
    assert!(project.ledger().is_empty());
    assert!(project.requests()[0]["result_contract"].to_string().contains("needs_detail"));
}

fn a_review_phase(project: &Project) {
    let line = format!("{} --retry-failed-turn", turn(project, "t1", json!({})));
    assert_eq!(project.attempt(&line)["receipt.failed_phase"], "review");
    project.ok("configure-goal --review 'grep page_written >> ../reviews && test -e approved' --execute");
    assert_eq!(project.attempt(&line)["receipt.failed_phase"], "review");
    assert!(project.ledger().is_empty());
    project.shell("touch approved");
    assert_eq!(Reply::of(project.command(&line).env("LOOPX_FAULT", "after_effect:review")).code, None);
    let done = project.ok(&line);
    assert_eq!((done.list("receipt.completed_phases").len(), done.text("validation.status")), (8, "passed".into()));
    assert_eq!((project.requests().len(), project.ledger().len()), (1, 2));
    assert_eq!(fs::read_to_string(project.outside("reviews")).unwrap().lines().count(), 3);
}

fn new_and_reordered_rules(project: &Project) {
    let first = project.decide("a").text("selected_todo.todo_id");
    project.add("Stuck --status blocked");
    assert_eq!(project.decide("a")["state"], "operator_gate");
    project.ok(&format!("todo complete --todo-id {first}"));
    project.add("Fetch --required-capability network");
    project.add("Publish --required-decision-scope direction:action:publish");
    assert_eq!(project.decide("a")["interaction_contract.mode"], "control_plane_self_repair");
}
