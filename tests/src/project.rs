//! A throwaway project with its own home folder, driven through the real `loopx`.

use std::fmt;
use std::ops::Index;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Project {
    scratch: TempDir,
    pub dir: PathBuf,
    pub home: PathBuf,
    pub loopx: PathBuf,
    /// Added to the environment of every command.
    pub env: Vec<(String, String)>,
}

/// What a command printed. `reply["a.b.0"]` reads a nested field of its JSON, and is null if there is none.
pub struct Reply {
    /// None if it was killed.
    pub code: Option<i32>,
    pub json: Value,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// An empty folder. Its project is made in the store that `LOOPX_TEST_STORE` names, if that is set.
    pub fn empty() -> Project {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let (dir, home) = (root.join("project"), root.join("home"));
        [&dir, &home].into_iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
        let env = std::env::var("LOOPX_TEST_STORE").into_iter().map(|url| ("LOOPX_STORE".to_owned(), url)).collect();
        Project { scratch, dir, home, loopx: crate::bin("loopx"), env }
    }

    /// The same for a test about SQLite or the registry's file, whatever `LOOPX_TEST_STORE` says.
    pub fn local() -> Project {
        Project { env: Vec::new(), ..Project::empty() }
    }

    /// A project with the goal `g` and these agents.
    pub fn with_agents(agents: &[&str]) -> Project {
        Project::empty().started(agents)
    }

    pub fn started(self, agents: &[&str]) -> Project {
        self.ok("bootstrap --goal-id g --objective 'Ship the docs site'");
        agents.iter().for_each(|agent| drop(self.ok(&format!("register-agent --agent-id {agent} --execute"))));
        self
    }

    /// A path beside the project, outside its workspace.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Any program, in the project's folder and environment, with `loopx` first on its path.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let path = format!("{}:{}", self.loopx.parent().unwrap().display(), std::env::var("PATH").unwrap_or_default());
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("PATH", path).env("HOME", &self.home).envs(self.env.iter().cloned());
        command.current_dir(&self.dir).stdin(Stdio::null());
        command
    }

    /// `loopx --format json` with the words of `line`, split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(&self.loopx);
        command.args(["--format", "json"]).args(shlex::split(line).expect("the quotes are balanced"));
        command
    }

    pub fn attempt(&self, line: &str) -> Reply {
        Reply::of(&mut self.command(line))
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Reply {
        let reply = self.attempt(line);
        assert!(reply.code == Some(0) && reply["ok"] == true, "`{line}` should succeed: {reply:?}");
        reply
    }

    /// Runs a command that must be refused with a message that holds `cause`.
    #[track_caller]
    pub fn refused(&self, line: &str, cause: &str) -> Reply {
        let reply = self.attempt(line);
        let says = reply.stdout.contains(cause) || reply.stderr.contains(cause);
        assert!(matches!(reply.code, Some(1 | 2)) && says, "`{line}` should be refused for `{cause}`: {reply:?}");
        reply
    }

    /// Runs a shell line, such as one that loopx printed, which must succeed.
    #[track_caller]
    pub fn shell(&self, line: &str) -> Reply {
        let reply = Reply::of(self.program("sh").args(["-c", line]));
        assert_eq!(reply.code, Some(0), "`{line}` should run as it stands: {reply:?}");
        reply
    }

    /// Makes the folder a git repository with one commit.
    pub fn with_git(self) -> Project {
        self.shell("git config --global user.name Test && git config --global user.email test@example.com");
        self.shell("git init -q . && git commit -q --allow-empty -m start");
        self
    }

    /// Adds a todo and returns its id.
    #[track_caller]
    pub fn add(&self, words: &str) -> String {
        self.ok(&format!("todo add {words}")).text("todo_id")
    }

    pub fn todo(&self, id: &str) -> Value {
        self.ok(&format!("todo list --todo-id {id}"))["todos.0"].clone()
    }

    pub fn decide(&self, agent: &str) -> Reply {
        self.attempt(&format!("quota should-run --agent-id {agent}"))
    }

    pub fn registry_path(&self) -> PathBuf {
        self.dir.join(".loopx/registry.json")
    }

    pub fn registry(&self) -> Value {
        serde_json::from_slice(&std::fs::read(self.registry_path()).unwrap()).unwrap()
    }

    /// Edits the registry's file as its owner might, and returns what it now holds.
    pub fn edit_registry(&self, edit: impl FnOnce(&mut Value)) -> Value {
        let mut registry = self.registry();
        edit(&mut registry);
        std::fs::write(self.registry_path(), registry.to_string()).unwrap();
        registry
    }

    /// The whole ledger, oldest first.
    pub fn ledger(&self) -> Vec<Value> {
        self.ok("history --limit 1000000").list("runs").iter().rev().cloned().collect()
    }

    /// The flags for a scripted host that runs `first` in a shell and then answers with `fields` over a usual result.
    pub fn host(&self, first: &str, fields: Value) -> String {
        let result = host_result(fields);
        let rest = self.outside(&format!("result-{}.json", fastrand::u64(..)));
        std::fs::write(&rest, &result.to_string()[1..]).unwrap();
        let script = format!(
            "read -r request; printf '%s\\n' \"$request\" >> \"$1\"\n{first}\nprintf '{{\"turn_key\":\"%s\",' \"$LOOPX_TURN_KEY\"; cat \"$2\""
        );
        let argv = json!(["sh", "-c", script, "host", self.outside("requests"), rest]);
        format!("--host generic-cli --host-command-json {}", quote(&argv.to_string()))
    }

    /// Every request that a scripted host was started with, oldest first; null if loopx died before it sent one.
    pub fn requests(&self) -> Vec<Value> {
        let text = std::fs::read_to_string(self.outside("requests")).unwrap_or_default();
        text.split_inclusive('\n')
            .filter(|line| line.ends_with('\n'))
            .map(|line| serde_json::from_str(line).unwrap_or_default())
            .collect()
    }
}

/// A usual result of a host, with `fields` over it and without its turn key.
pub fn host_result(fields: Value) -> Value {
    let delivering = ["validated_progress", "validated_completion", "repair_required", "replan_required"];
    let material = fields["result_kind"].as_str().is_none_or(|kind| delivering.contains(&kind));
    let mut result = json!({
        "schema_version": "loopx_turn_result_v0",
        "result_kind": "validated_progress",
        "completed_phases": ["host_execute", "typed_result"],
    });
    let usual = json!({
        "classification": "page_written",
        "recommended_action": "Go on",
        "next_action": "Go on",
        "delivery_batch_scale": "implementation",
        "delivery_outcome": "outcome_progress",
        "vision_unchanged_reason": "the objective stands",
    });
    for more in [Some(usual).filter(|_| material), Some(fields)].into_iter().flatten() {
        result.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    }
    result
}

/// In the shape of a GitHub token. It is put together here so that no scanner finds one in this repository.
pub fn made_up_key() -> String {
    ["ghp", "q7Zr2Lw9XbT4mKc8VdN1sYhE6uJa3GfP0oRi"].join("_")
}

pub fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap().into_owned()
}

/// Waits for something that another process is about to do.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !happened() {
        assert!(began.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

impl Reply {
    pub fn of(command: &mut Command) -> Reply {
        Reply::from(command.output().expect("the program starts"))
    }

    #[track_caller]
    pub fn text(&self, path: &str) -> String {
        self[path].as_str().unwrap_or_else(|| panic!("{path} should be text in {self:?}")).to_owned()
    }

    pub fn list(&self, path: &str) -> &[Value] {
        self[path].as_array().map_or(&[], Vec::as_slice)
    }
}

impl From<Output> for Reply {
    fn from(output: Output) -> Reply {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let json = serde_json::from_slice(&output.stdout).unwrap_or_default();
        Reply { code: output.status.code(), json, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Index<&str> for Reply {
    type Output = Value;

    fn index(&self, path: &str) -> &Value {
        self.json.pointer(&format!("/{}", path.replace('.', "/"))).unwrap_or(&Value::Null)
    }
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "exit {:?}\n{}{}", self.code, self.stdout, self.stderr)
    }
}
