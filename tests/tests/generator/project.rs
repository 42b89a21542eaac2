//! A scratch folder with a spec in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use loopx_tests::{bin, repository};

pub struct Project(tempfile::TempDir);

pub fn awkward_dir() -> PathBuf {
    repository().join("tests/tests/generator/awkward")
}

impl Project {
    pub fn new(spec: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("spec/main.loopx", spec);
        project
    }

    pub fn awkward() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for file in awkward_dir().join("spec").read_dir().unwrap().map(Result::unwrap) {
            project.write(&format!("spec/{}", file.file_name().display()), &fs::read_to_string(file.path()).unwrap());
        }
        project
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
    }

    pub fn loopxc(&self, arguments: &str) -> Command {
        loopxc_in(self.root(), arguments)
    }
}

pub fn loopxc_in(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(bin("loopxc"));
    command.args(arguments.split(' ')).current_dir(folder);
    command
}

pub trait Run {
    /// Its standard output, after it has succeeded.
    fn succeeds(&mut self) -> String;

    /// Its standard error, after it has exited with this code.
    fn fails(&mut self, code: i32) -> String;
}

impl Run for Command {
    #[track_caller]
    fn succeeds(&mut self) -> String {
        String::from_utf8(exits(self, 0).stdout).unwrap()
    }

    #[track_caller]
    fn fails(&mut self, code: i32) -> String {
        String::from_utf8(exits(self, code).stderr).unwrap()
    }
}

#[track_caller]
fn exits(command: &mut Command, code: i32) -> Output {
    let output = command.output().unwrap();
    let printed = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes)).concat();
    assert_eq!(output.status.code(), Some(code), "{command:?}\n{printed}");
    output
}
