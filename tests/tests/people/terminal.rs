use std::fs::File;
use std::io::Read;
use std::process::Stdio;

use loopx_tests::{Project, Reply, quote};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::{shown, turn};

/// What a command draws on a terminal of some width.
fn on_terminal(project: &Project, columns: u16, line: &str) -> String {
    let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
    grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
    let terminal = File::options().write(true).open(ptsname(&master, []).unwrap().to_str().unwrap()).unwrap();
    tcsetwinsize(&terminal, Winsize { ws_row: 24, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    let mut child = project.program(&project.loopx).args(line.split(' ')).stdout(terminal).spawn().unwrap();
    let mut drawn = Vec::new();
    // Linux ends a terminal's output with an error.
    let _ = File::from(master).read_to_end(&mut drawn);
    assert!(child.wait().unwrap().success());
    String::from_utf8(drawn).unwrap()
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let mut project = Project::with_agents(&[]);
    project.add("x");
    for line in ["status", "todo list"] {
        assert!(on_terminal(&project, 80, line).contains("\x1b["));
        assert!(!shown(&project, line).contains('\x1b'));
    }
    for unwanted in [("NO_COLOR", "1"), ("TERM", "dumb")] {
        project.env = vec![(unwanted.0.into(), unwanted.1.into())];
        assert!(!on_terminal(&project, 80, "status").contains('\x1b'));
    }
}

#[test]
fn tables_fit_the_terminal_and_a_pipe_gets_the_whole_text() {
    let mut project = Project::with_agents(&["a"]);
    project.env.push(("NO_COLOR".into(), "1".into()));
    let texts = ["文書を書く".repeat(20), "❤️👩‍👩‍👧 e\u{301}".repeat(15), "plain words ".repeat(12) + "end"];
    for text in &texts {
        project.add(&format!("{} --claimed-by a", quote(text)));
        turn(&project, "", "true", json!({ "summary": text }));
    }
    for (columns, line) in [60, 81, 120].into_iter().flat_map(|it| [(it, "todo list"), (it, "history"), (it, "status")])
    {
        let drawn = on_terminal(&project, columns, line);
        let widest = drawn.lines().map(UnicodeWidthStr::width).max().unwrap();
        assert!((usize::from(columns) - 2..=columns.into()).contains(&widest), "{columns}: {drawn}");
    }
    assert!(texts.iter().all(|text| shown(&project, "todo list").contains(text)));
}

#[test]
fn no_text_steers_the_terminal_or_fakes_a_line() {
    let project = Project::empty();
    let text = "a\x1b[2J\x07\u{9b}1m\x7f\u{202e}\r\nFAKE\nFAKE\u{2028}FAKE\u{85}FAKE";
    let word = quote(text);
    let setup = [format!("bootstrap --goal-id g --objective {word}"), "register-agent --agent-id a --execute".into()];
    let lines = [
        format!("todo add {word} --note {word}"),
        format!("todo add {word} --task-class user_action"),
        format!("configure-goal --guard {word} --check {word} --execute"),
        format!("refresh-state --agent-id a --classification {word} --summary {word}"),
        format!("todo list --todo-id {word}"),
        format!("todo list {word}"),
        format!("status --goal-id {word}"),
        word.clone(),
    ];
    let looks = [
        "status",
        "todo list",
        "history",
        "quota should-run --agent-id a",
        "turn plan --agent-id a --host generic-cli",
    ];
    let last = [format!("stop --reason {word}"), "status".into(), "resume".into()];
    for format in ["markdown", "json", "yaml"] {
        for line in setup.iter().chain(&lines).chain(&looks.map(String::from)).chain(&last) {
            let reply = project.attempt(&format!("--format {format} {line}"));
            let printed = reply.stdout + &reply.stderr;
            let steers = |c: char| c != '\n' && c.is_control() || "\u{202e}\u{2028}".contains(c);
            assert!(!printed.contains(steers) && !printed.contains("\nFAKE"), "{format} {line}: {printed:?}");
        }
    }
    assert!(project.ok("todo list").text("todos.0.text").ends_with(text), "JSON keeps the text itself");
}

#[test]
fn closed_pipes_end_nothing_early() {
    let project = Project::with_agents(&["a"]);
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    // This one also warns, since the state file can no longer be read.
    std::fs::write(project.dir.join(".loopx/goals/g/ACTIVE_GOAL_STATE.md"), b"\xff").unwrap();
    let lines =
        [("todo add x", 0), ("status", 0), ("--help", 0), ("man", 0), ("demo", 0), ("approve 1", 1), ("stauts", 2)];
    for (line, code) in lines {
        let reply = Reply::of(project.program(&project.loopx).args(line.split(' ')).stdout(closed()).stderr(closed()));
        assert_eq!(reply.code, Some(code), "{line}");
    }
    assert_eq!(project.ok("todo list")["total"], 1);
}
