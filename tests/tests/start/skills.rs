//! Installing the skills and the OpenCode bridge.

use std::fs;

use loopx_tests::{Project, Reply, repository};

fn status_of<'a>(reply: &'a Reply, list: &str, end: &str) -> Option<&'a str> {
    reply.list(list).iter().find(|file| file["path"].as_str().unwrap().ends_with(end))?["status"].as_str()
}

#[test]
fn installing_twice_changes_nothing_and_uninstalling_leaves_no_file() {
    let project = Project::empty();
    let planned = project.ok("slash-commands --install --with-goal-bridge --dry-run");
    assert_eq!(project.home.read_dir().unwrap().count(), 0);
    let installed = project.ok("slash-commands --install --with-goal-bridge");
    assert_eq!((installed.list("installed"), planned.list("installed").len()), (planned.list("installed"), 26));
    assert!(project.ok("slash-commands --install").list("installed").iter().all(|file| file["status"] == "unchanged"));

    for (path, host) in [(".claude", "claude-code"), (".config/opencode", "opencode")] {
        let skill = fs::read_to_string(project.home.join(path).join("skills/loopx/SKILL.md")).unwrap();
        let start = skill
            .lines()
            .find(|line| line.trim_start().starts_with("loopx ") && line.contains(" start-goal "))
            .unwrap();
        assert_eq!(project.shell(start)["command_pack.host_loop_activation.agent_type"], host);
        assert!(skill.starts_with("---\nname: loopx\n") && !skill.contains('{'), "{skill}");
        assert!(skill.contains(&format!("replace `{host}` below with your own type")), "{skill}");
    }
    project.ok("slash-commands --uninstall");
    assert_eq!(project.shell("find ~ -type f -o -name 'loopx*'").stdout, "");
}

#[test]
fn the_users_own_files_are_left_alone() {
    let project = Project::empty();
    project.shell("mkdir -p ~/.codex/skills/loopx && printf '\\377mine' > ~/.codex/skills/loopx/SKILL.md");
    project
        .shell("mkdir ~/.codex/skills/loopx-global-gates && ln -s nowhere ~/.codex/skills/loopx-global-gates/SKILL.md");
    let first = project.ok("slash-commands --install --surface codex");
    for name in ["loopx", "loopx-global-gates"] {
        assert_eq!(status_of(&first, "installed", &format!("{name}/SKILL.md")), Some("skipped_user_file"));
        assert!(!project.home.join(".codex/skills").join(name).join("agents").exists());
    }
    project.shell("cd ~/.codex/skills/loopx-global-todos && echo old >> SKILL.md && echo mine > notes.md");
    assert_eq!(
        status_of(&project.ok("slash-commands --install --surface codex"), "installed", "todos/SKILL.md"),
        Some("updated")
    );
    project.ok("slash-commands --uninstall");
    assert_eq!(fs::read(project.home.join(".codex/skills/loopx/SKILL.md")).unwrap(), b"\xffmine");
    assert!(project.home.join(".codex/skills/loopx-global-todos/notes.md").exists());
}

#[test]
fn a_variable_moves_a_surface() {
    let mut project = Project::empty();
    project.env.push(("CLAUDE_CONFIG_DIR".into(), project.outside("elsewhere").display().to_string()));
    // Claude Code itself does not read this one.
    project.env.push(("CLAUDE_HOME".into(), project.outside("unread").display().to_string()));
    project.ok("slash-commands --install --surface claude-code");
    assert!(project.outside("elsewhere/skills/loopx/SKILL.md").exists() && !project.home.join(".claude").exists());
    project.refused("slash-commands --install --surface codex --with-goal-bridge", "--surface opencode");
    project.refused("slash-commands --surface codex", "--install");
}

#[test]
#[ignore = "needs Node; .ci/plugins runs it"]
fn the_installed_bridge_obeys_the_decision() {
    let project = Project::empty();
    project.ok("slash-commands --install --surface opencode --with-goal-bridge");
    // Node takes a file for a module by its name.
    fs::copy(project.home.join(".config/opencode/plugins/loopx-goal.js"), project.home.join("bridge.mjs")).unwrap();
    let reply =
        Reply::of(project.program("node").arg("--test").arg(repository().join("tests/tests/start/bridge.test.mjs")));
    assert_eq!(reply.code, Some(0), "{reply:?}");
}

#[test]
fn claude_code_may_run_the_skills_commands_unasked_and_none_of_the_owners() {
    let project = Project::with_agents(&["a"]);
    project.add("Write");
    project.ok("slash-commands --install");
    let skill = fs::read_to_string(project.home.join(".claude/skills/loopx/SKILL.md")).unwrap();
    let rules = skill.lines().find(|line| line.starts_with("allowed-tools:")).unwrap();
    let starts: Vec<_> = rules.split("Bash(").skip(1).map(|rule| rule.split('*').next().unwrap()).collect();
    let is_allowed = |command: &str| starts.iter().any(|start| command.starts_with(start));

    let body = project.ok("heartbeat-prompt --agent-id a").text("task_body");
    let decision = project.decide("a");
    let next = decision.list("interaction_contract.cli_channel.next_cli_actions").iter().filter_map(|it| it.as_str());
    let told = skill.lines().map(str::trim).chain(body.split('`')).chain(next).filter(|it| it.starts_with("loopx "));
    assert!(told.inspect(|command| assert!(is_allowed(command), "{command}")).count() >= 8);
    assert!(
        !["approve 1", "configure-goal --execute", "accept changes", "run x"]
            .iter()
            .any(|it| is_allowed(&format!("loopx {it}")))
    );
}
