//! Shell scripts in place of Claude Code, Codex and dsh. Each start follows the next scripted part, and is recorded.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use loopx_tests::{Project, Reply, quote};
use serde_json::{Value, json};

pub const HOSTS: [&str; 3] = ["claude-code", "codex-cli", "dsh"];

const RECORD: &str = r#"#!/bin/sh
here=$(dirname "$0")
n=$(($(cat "$here/starts" 2>/dev/null || echo 0) + 1)); echo $n > "$here/starts"
printf '%s\n' "$@" > "$here/args.$n"; env > "$here/env.$n"
for arg; do case $arg in *.json) cp "$arg" "$here/schema.$n";; esac; done
"#;

const READ_PROMPT: &str = r#"cat > "$here/input.$n"; . "$here/part.$n""#;

/// Like the real one, it can resume only a session that it has kept, and exits 0 whatever happens.
/// The part `later` is what happens while the client waits for subagents.
const SERVE: &str = r#"
while read -r call; do
  printf '%s\n' "$call" >> "$here/input.$n"
  id=$(printf %s "$call" | sed 's/.*"id":\([0-9]*\).*/\1/')
  session=$(printf %s "$call" | sed 's/.*"sessionId":"\([^"]*\)".*/\1/')
  reply='"result":{}'
  case $call in
    *'"session/resume"'*) test -e "$here/$session" || reply='"error":{"code":-32603,"message":"session not found"}';;
    *'"session/prompt"'*) : > "$here/$session"; (. "$here/part.$n") | sed "s/SESSION/$session/";;
    *'"session/wait"'*) test ! -e "$here/later" || (. "$here/later") | sed "s/SESSION/$session/";;
  esac
  echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$reply}"
done
"#;

pub struct StandIn {
    pub project: Project,
    pub host: &'static str,
    pub folder: PathBuf,
}

impl StandIn {
    /// A goal with one todo, whose check passes and whose host is the stand-in.
    pub fn new(host: &'static str) -> StandIn {
        let project = Project::with_agents(&["a"]);
        let folder = project.outside("stand-in");
        fs::create_dir(&folder).unwrap();
        let this = StandIn { project, host, folder };
        fs::write(this.folder.join("agent"), [RECORD, if host == "dsh" { SERVE } else { READ_PROMPT }].concat())
            .unwrap();
        fs::set_permissions(this.folder.join("agent"), fs::Permissions::from_mode(0o755)).unwrap();
        this.project.ok(&format!("configure-goal {} --check true --execute", this.flags()));
        this.project.add("--text 'Write the index page'");
        this
    }

    pub fn flags(&self) -> String {
        format!("--host {} --host-executable {}", self.host, quote(&self.folder.join("agent").to_string_lossy()))
    }

    /// Scripts the next start that has no part yet.
    pub fn then(&self, part: impl AsRef<str>) -> &StandIn {
        let free = (1..).map(|n| self.folder.join(format!("part.{n}"))).find(|path| !path.exists()).unwrap();
        fs::write(free, part.as_ref()).unwrap();
        self
    }

    /// The usual events of a run that gives this result, having used 100 tokens in and 20 out.
    pub fn answer(&self, result: Value) -> String {
        match self.host {
            "claude-code" => claude("s1", json!({ "structured_output": result })),
            "codex-cli" => codex("t1", &result.to_string(), json!({ "input_tokens": 100, "output_tokens": 20 })),
            _ => dsh(&[dsh_message(&result.to_string())], json!({ "kind": "completed" })),
        }
    }

    pub fn turn(&self, flags: &str) -> Reply {
        self.project.attempt(&format!("turn run-once --agent-id a --timeout-seconds 60 --execute {flags}"))
    }

    /// Takes a turn that answers with this result, and must commit or stop.
    #[track_caller]
    pub fn settle(&self, result: Value) -> Reply {
        let reply = self.then(self.answer(result)).turn("");
        assert_eq!(reply.code, Some(0), "{reply:?}");
        reply
    }

    pub fn starts(&self) -> usize {
        fs::read_to_string(self.folder.join("starts")).map_or(0, |count| count.trim().parse().unwrap())
    }

    /// `args`, `env`, `input` or `schema` of a start, counted from 1.
    pub fn seen(&self, what: &str, start: usize) -> String {
        fs::read_to_string(self.folder.join(format!("{what}.{start}"))).unwrap()
    }

    pub fn args(&self, start: usize) -> String {
        self.seen("args", start).replace('\n', " ")
    }

    pub fn value_of(&self, flag: &str, start: usize) -> Option<String> {
        self.seen("args", start).lines().skip_while(|arg| *arg != flag).nth(1).map(str::to_owned)
    }

    /// What dsh was called with.
    pub fn calls(&self, start: usize) -> Vec<Value> {
        self.seen("input", start).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn prompt(&self, start: usize) -> String {
        if self.host != "dsh" {
            return self.seen("input", start);
        }
        let calls = self.calls(start);
        calls.iter().find_map(|call| call["params"]["contentBlocks"][0]["text"].as_str()).unwrap().to_owned()
    }

    pub fn usage(&self) -> Value {
        self.project.attempt("run --agent-id a --max-turns 0")["usage"].clone()
    }
}

pub fn progress() -> Value {
    json!({ "result_kind": "validated_progress" })
}

pub fn print(events: &[Value]) -> String {
    format!("cat <<'END'\n{}END\n", events.iter().map(|event| format!("{event}\n")).collect::<String>())
}

pub fn claude_result(session: &str, fields: Value) -> Value {
    let mut result = json!({
        "type": "result", "subtype": "success", "is_error": false, "api_error_status": null, "session_id": session,
        "total_cost_usd": 0.25, "usage": { "input_tokens": 100, "output_tokens": 20 },
        "modelUsage": { "m": { "inputTokens": 100, "outputTokens": 20 } },
    });
    result.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    result
}

pub fn claude(session: &str, fields: Value) -> String {
    let said = json!({ "type": "assistant", "message": { "content": [] } });
    print(&[
        json!({ "type": "system", "subtype": "init", "session_id": session }),
        said,
        claude_result(session, fields),
    ])
}

pub fn codex(thread: &str, message: &str, usage: Value) -> String {
    print(&[
        json!({ "type": "thread.started", "thread_id": thread }),
        json!({ "type": "item.completed", "item": { "type": "error", "message": "unexpected status 401" } }),
        json!({ "type": "error", "message": "Reconnecting... 1/5 (last status: 429)" }),
        json!({ "type": "item.completed", "item": { "type": "agent_message", "text": message } }),
        json!({ "type": "turn.completed", "usage": usage }),
    ])
}

pub fn dsh_event(session: &str, kind: &str, data: Value) -> Value {
    let params = json!({ "sessionId": session, "event": { "type": kind, "seq": 1, "data": data } });
    json!({ "jsonrpc": "2.0", "method": "session.event", "params": params })
}

pub fn dsh_step(session: &str, block: Value) -> Value {
    let usage = json!({ "inputTokens": 100, "cacheReadTokens": 5_000, "outputTokens": 20 });
    dsh_event(session, "assistant/message", json!({ "message": { "content": [block] }, "usage": usage }))
}

pub fn dsh_message(text: &str) -> Value {
    dsh_step("SESSION", json!({ "type": "text", "text": text }))
}

pub fn dsh(events: &[Value], reason: Value) -> String {
    let idle = json!({ "method": "session.status", "params": { "sessionId": "SESSION", "status": "idle" } });
    print(&[events, &[dsh_event("SESSION", "turn/end", json!({ "reason": reason })), idle]].concat())
}
