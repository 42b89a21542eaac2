//! `loopxc check`, `eval`, `fmt` and `lsp` through the binary, and how the project's spec guards itself.

mod catalogues;
mod check;
mod eval;
mod fmt;
mod folders;
mod lsp;
mod unsound;

use std::process::Command;

use tempfile::TempDir;

const GOAL: &str = "\
enum Gate { none, total as \"all\" }
enum Mode(spends: bool) { deliver(true), skip(false) }

facts Goal { stopped: bool, gate: Gate, spent: int, has_slot = spent < 3, assume \"so\": gate == total implies stopped }

decide free(Goal) -> bool {
  yes: not stopped and gate == none => true,
  no: otherwise => false,
}

decide mode(Goal) -> Mode {
  shut: gate == total => refuse \"ask the owner\",
  work: free and has_slot => deliver,
  quiet: otherwise => skip,
}
";

/// A folder with a `spec` folder in it.
struct Project(TempDir);

struct Outcome {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join("spec").join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn run(&self, line: &str) -> Outcome {
        let output =
            Command::new(loopx_tests::bin("loopxc")).args(line.split(' ')).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Outcome {
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
