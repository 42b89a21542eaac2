use clap::{Command, CommandFactory, Parser};
use loopx_generated::cli::Cli;
use loopx_tests::{Project, Reply};

use crate::shown;

/// Every command that help lists, with its words.
fn commands() -> Vec<(String, Command)> {
    let mut tree = Cli::command().disable_help_subcommand(true);
    tree.build();
    let (mut all, mut next) = (vec![(String::new(), tree)], 0);
    while let Some((words, command)) = all.get(next).cloned() {
        let inner = command.get_subcommands().filter(|inner| !inner.is_hide_set());
        all.extend(inner.map(|inner| (format!("{words} {}", inner.get_name()), inner.clone())));
        next += 1;
    }
    all
}

/// The examples as help prints them.
fn examples(project: &Project, words: &str) -> Vec<String> {
    let help = shown(project, &format!("{words} --help"));
    let listed = help.split_once("\nExamples:").map_or("", |(_, listed)| listed);
    listed.split("\n  loopx").skip(1).map(|rest| format!("loopx{}", rest.trim_end())).collect()
}

#[test]
fn every_flag_is_explained_and_help_fits_80_columns() {
    let mut project = Project::empty();
    project.env.push(("COLUMNS".into(), "80".into()));
    let mut faults = Vec::new();
    for (words, command) in commands() {
        let bare = command.get_arguments().filter(|arg| !arg.is_hide_set() && arg.get_help().is_none());
        faults.extend(bare.map(|arg| format!("{words}: {arg} has no comment in the spec")));
        let help = shown(&project, &format!("{words} --help"));
        let long = help.lines().filter(|line| line.chars().count() > 80 && !line.starts_with("Usage:"));
        faults.extend(long.map(|line| format!("{words}: too long: {line}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn help_starts_with_what_a_person_needs_first() {
    let help = shown(&Project::empty(), "--help");
    let marks = ["For people:", "\n  run ", "\n  status ", "\n  todo ", "For agents:", "Set-up:", "\n  bootstrap "];
    assert!(marks.map(|mark| help.find(mark).unwrap()).is_sorted(), "{help}");
}

#[test]
fn every_example_works_as_printed() {
    let mut faults = Vec::new();
    let reader = Project::empty();
    for example in commands().iter().flat_map(|(words, _)| examples(&reader, words)) {
        let words = shlex::split(example.replace("\\\n", "").split(" > ").next().unwrap()).unwrap();
        let command = Cli::try_parse_from(&words).unwrap_or_else(|error| panic!("{example}: {error}")).command.unwrap();
        // The others start an agent or a server, or need what this project does not have.
        let people = ["status", "history", "approve", "reject", "stop", "resume", "report", "completions", "man"];
        let others = ["todo", "quota", "bootstrap", "register-agent", "configure-goal", "goal-lifecycle"];
        let agents = ["turn", "export", "start-goal", "agent-onboard", "heartbeat-prompt", "slash-commands"];
        if !people.iter().chain(&others).chain(&agents).any(|name| command.name().split(' ').next() == Some(name)) {
            continue;
        }
        let project = Project::with_agents(&["writer"]);
        let (todo, gate) = (project.add("Index"), project.add("May? --task-class user_gate --global-gate"));
        let line = example.replace("7c1e", &todo[5..13]).replace("3fa9", &gate[5..13]);
        let reply = Reply::of(project.program("sh").args(["-c", &line]));
        faults.extend((reply.code != Some(0)).then(|| format!("{example}: {reply:?}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_typo_is_answered_with_what_was_meant() {
    let project = Project::with_agents(&[]);
    let typos = [
        ("stauts", "'status'"),
        ("todo lsit", "'list'"),
        ("status --wacth", "'--watch'"),
        ("todo list --status opne", "open, blocked, deferred, done"),
        ("status --goal-id h", "the goals are: g"),
        ("man todo ad", "no command `todo ad`"),
    ];
    typos.into_iter().for_each(|(line, meant)| drop(project.refused(line, meant)));
}

#[test]
fn the_short_forms_do_what_the_long_ones_do() {
    let project = Project::with_agents(&["a"]);
    let scope = |key: &str| format!("--required-decision-scope production:action:{key}");
    for (verb, status) in [("approve", "open"), ("reject", "blocked")] {
        let todo = project.add(&format!("'Deploy to {verb}' {}", scope(verb)));
        let gate =
            project.add(&format!("'May {verb}?' --task-class user_gate --decision-scope production:action:{verb}"));
        project.ok(&format!("{verb} {}", gate[5..13].to_uppercase()));
        assert_eq!([&project.todo(&gate[..13])["decision_outcome"], &project.todo(&todo)["status"]], [verb, status]);
    }
    for (verb, runs) in [("stop", false), ("resume", true)] {
        project.ok(verb);
        assert_eq!(project.decide("a")["should_run"], runs);
    }
    // Two of seventeen ids begin with the same digit.
    let digits: Vec<_> = (0..17).map(|n| project.add(&format!("'Page {n}'"))[5..6].to_owned()).collect();
    let shared = digits.iter().find(|digit| digits.iter().filter(|other| other == digit).count() > 1).unwrap();
    project.refused(&format!("todo complete --todo-id {shared}"), "starts several ids");
}

#[test]
fn completions_and_manual_pages_reach_the_innermost_flags() {
    let project = Project::empty();
    for shell in ["bash", "zsh", "fish"] {
        assert!(shown(&project, &format!("completions {shell}")).contains("next-due-at"), "{shell}");
    }
    assert_eq!(project.ok("man --dir man1")["pages"], commands().len());
    let page = std::fs::read_to_string(project.dir.join("man1/loopx-todo-add.1")).unwrap();
    assert!(page.contains(r"next\-due\-at") && page.contains(".SH EXAMPLES"));
    assert_eq!(shown(&project, "man todo add").trim_end(), page.trim_end());
}

#[test]
#[ignore = "needs bash and man; .ci/people runs it"]
fn bash_completes_and_man_shows_the_pages() {
    let project = Project::empty();
    let complete = |words: &str| {
        let script = format!(
            "source <(loopx completions bash); COMP_WORDS=(loopx {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _loopx loopx \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[*]}}\""
        );
        Reply::of(project.program("bash").args(["-c", &script])).stdout
    };
    assert_eq!(complete("appr"), "approve\n");
    assert_eq!(complete("quota should-run --expl"), "--explain\n");
    assert_eq!(complete("todo add --priority P"), "P0 P1 P2 P3 P4\n");
    let page = project.shell("loopx man --dir man/man1 >/dev/null && man --warnings -M man loopx-todo-add");
    assert!(page.stdout.contains("loopx todo add \"[P0] Write the index\"") && page.stderr.is_empty(), "{page:?}");
}
