//! Projects as LoopX 2.1.1 saves them.

use std::fs;
use std::time::Duration;

use loopx_tests::{Project, Reply};
use serde_json::{Value, json};

use crate::goals::*;

/// A todo's two lines in a state file.
fn item(mark: char, text: &str, id: &str, fields: &str) -> String {
    format!("- [{mark}] {text}\n  <!-- loopx:todo todo_id=todo_{id} updated_at=2026-05-01T10:00:00Z {fields} -->\n")
}

fn document(user: &str, agent: &str, archive: &str) -> String {
    let section = |heading: &str, role: &str, items: &str| {
        let mark = |end: &str| format!("<!-- loopx:todo-region-v0 role={role} {end} -->\n");
        let source = format!("<!-- loopx:todo-section-projection-v0 role={role} provider_revision=sqlite:feed:7 -->\n");
        format!("## {heading}\n{}{source}\n{items}{}", mark("begin"), mark("end"))
    };
    let sections =
        [("User Todo", "user", user), ("Agent Todo", "agent", agent), ("Completed Work Archive", "archive", archive)];
    let sections = sections.map(|(heading, role, items)| section(heading, role, items)).concat();
    format!(
        "---\nobjective: \"Grow the \\\"garden\\\"\\nby May\"\n---\n\n## Acceptance\n\n- [ ] Roses bloom\n\n{sections}\
         A remark under the archive.\n## Diary\n\n```\n## Agent Todo\n- [ ] An example\n```\n"
    )
}

/// A project that was saved somewhere else, with a goal for each id, further registry keys and state file.
fn saved(goals: &[(&str, Value, String)]) -> Project {
    let project = Project::local();
    let mut entries = Vec::new();
    for (id, more, text) in goals {
        let mut entry = json!({
            "id": id, "display_name": "Grow", "status": "active", "parent_goal_id": null, "repo": "/moved/away",
            "state_file": format!(".loopx/goals/{id}/ACTIVE_GOAL_STATE.md"), "creation_operation_id": "goal-create:1",
            "adapter": { "kind": "generic_project_goal_v0", "status": "connected" },
            "coordination": { "registered_agents": ["ann", "bob"], "write_scope": ["beds/**"], "storage_target": {} },
        });
        entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        entries.push(entry);
        fs::create_dir_all(state_file(&project, id).parent().unwrap()).unwrap();
        fs::write(state_file(&project, id), text).unwrap();
    }
    let registry = json!({ "schema_version": "0.1", "common_runtime_root": "/moved/.loopx", "goals": entries });
    fs::write(project.registry_path(), registry.to_string()).unwrap();
    project
}

fn with_todos(user: &[String], agent: &[String]) -> Project {
    saved(&[("g", json!({}), document(&user.concat(), &agent.concat(), ""))])
}

fn garden() -> Project {
    let user = [
        item(
            ' ',
            "[P0] May we prune?",
            "ask",
            "task_class=user_gate decision_scope=direction:action:prune global_gate=true",
        ),
        item(' ', "[P0] Bob, wait", "halt", "task_class=user_gate blocks_agent=bob"),
    ];
    let agent = [
        item(' ', "[P0] Prune", "prune", "status=open required_decision_scopes=direction:action:prune"),
        item(
            ' ',
            "[P2] Water\n  every bed, 100% é",
            "water",
            "claimed_by=ann note=a%20%22note%22 validation_command=test%20-f%20%23wet",
        ),
        item('-', "[P0] Mow", "mow", "status=deferred resume_when=todo_done:todo_water"),
        item('-', "[P0] Harvest", "harvest", "status=deferred resume_when=resume_at:2999-01-01T00:00:00Z"),
        item(
            ' ',
            "[P1] Watch the sky",
            "sky",
            "task_class=continuous_monitor target_key=sky cadence=2h next_due_at=2999-01-01T00:00:00Z watch_only=true",
        ),
        "- [ ] [P3] Typed by hand\n".to_owned(),
    ];
    let archive = item(
        'x',
        "[P1] Dig",
        "dig",
        "status=done role=agent evidence=dug successor_todo_ids=todo_water superseded_by=todo_water",
    );
    let quota = json!({ "quota": { "compute": 0.5, "window_hours": 12 }, "team": "green" });
    saved(&[("g", quota, document(&user.concat(), &agent.concat(), &archive))])
}

fn snapshot(project: &Project, folder: &str) -> String {
    project.shell(&format!("find {folder} -type f | sort | xargs cksum")).stdout
}

fn notes(reply: &Reply) -> String {
    reply.list("goals.0.notes").iter().map(|note| format!("{}\n", note.as_str().unwrap())).collect()
}

fn can_take(project: &Project, id: &str) -> bool {
    let decision = project.attempt(&format!("quota should-run --agent-id ann --todo-id todo_{id}"));
    decision["selected_todo.todo_id"] == format!("todo_{id}") && decision["effective_action"] == "normal_run"
}

#[test]
fn until_the_import_every_command_points_to_it_and_writes_nothing() {
    let project = garden();
    // Ours has no such status, and must still not call the registry damaged.
    project.edit_registry(|registry| registry["goals"][0]["status"] = json!("active-read-only"));
    let before = snapshot(&project, ". ../home");
    let run = format!("run 'Another goal' {} --check true", project.host("", json!({})));
    let others = ["", "status", "todo list", "todo add x", "history", "export", "doctor", "doctor --repair", "stop"];
    let writers =
        ["bootstrap --objective x", "bootstrap --project . --goal-id g", "register-agent --agent-id c --execute"];
    for line in others.into_iter().chain(writers).chain([run.as_str(), "quota should-run --agent-id ann"]) {
        project.refused(line, "`loopx import`");
    }
    project.refused("import --store postgres://127.0.0.1:1/unused", "`loopx import --store sqlite`");
    assert_eq!(project.ok("import")["goals.0.todos"], 9);
    assert_eq!(snapshot(&project, ". ../home"), before);
}

#[test]
fn goals_and_todos_arrive_under_their_ids_and_act_as_before() {
    let project = garden();
    let preview = project.ok("import");
    assert_eq!(preview["goals.0.commands.0.command"], "test -f '#wet'");
    assert!(notes(&preview).contains("no effect: team") && notes(&preview).contains("history"), "{preview:?}");
    project.shell(&preview.text("next"));

    let decision = project.decide("ann");
    assert_eq!(decision["selected_todo.text"], "[P2] Water every bed, 100% é");
    assert_eq!((&decision["state"], &decision["quota.allowed_slots"]), (&json!("operator_gate"), &json!(360)));
    assert_eq!(project.decide("bob")["should_run"], false);
    assert_eq!(project.todo("todo_dig")["superseded_by"], "todo_water");
    assert_eq!(project.todo("todo_harvest")["status"], "deferred");
    assert_eq!(project.todo("todo_sky")["task_class"], "continuous_monitor");
    let entry = &project.registry()["goals"][0];
    assert_eq!((&entry["display_name"], &entry["team"]), (&json!("Grow the \"garden\"\nby May"), &json!("green")));

    let water = "todo complete --todo-id todo_water --agent-id ann";
    assert_eq!(project.attempt(water).code, Some(1), "its validator came along");
    fs::write(project.dir.join("#wet"), "").unwrap();
    project.ok(water);
    assert!(!can_take(&project, "prune"));
    project.ok("approve todo_ask");
    assert!(can_take(&project, "mow") && can_take(&project, "prune") && !can_take(&project, "sky"));
    project.ok("doctor");
}

#[test]
fn the_originals_and_the_prose_are_kept_and_a_repeat_changes_nothing() {
    let project = garden();
    let windows = format!("\u{feff}{}", fs::read_to_string(state_file(&project, "g")).unwrap().replace('\n', "\r\n"));
    fs::write(state_file(&project, "g"), &windows).unwrap();
    let original = fs::read(project.registry_path()).unwrap();
    assert_eq!(project.ok("import --execute")["goals.0.todos"], 9);
    assert_eq!(fs::read(project.dir.join(".loopx/before-import/registry.json")).unwrap(), original);
    assert_eq!(fs::read_to_string(project.dir.join(".loopx/before-import/goals/g.md")).unwrap(), windows);

    let text = fs::read_to_string(state_file(&project, "g")).unwrap();
    for prose in
        ["- [ ] Roses bloom\r\n", "A remark under the archive.", "## Agent Todo\r\n- [ ] An example", "todo_prune)\r\n"]
    {
        assert!(text.contains(prose), "{prose} in {text}");
    }
    assert!(!text.contains("loopx:todo") && !text.contains("## User Todo"), "{text}");

    project.add("'Work since the import'");
    let before = (tables(&project), snapshot(&project, ".loopx/goals .loopx/before-import .loopx/registry.json"));
    assert_eq!(project.ok("import --execute")["goals.0.already_imported"], true);
    assert_eq!(
        (tables(&project), snapshot(&project, ".loopx/goals .loopx/before-import .loopx/registry.json")),
        before
    );

    // Even the old registry put back does not cost the work since.
    fs::write(project.registry_path(), original).unwrap();
    project.ok("import --execute");
    assert_eq!(tables(&project), before.0);
}

#[test]
fn lines_may_end_in_a_carriage_return_alone() {
    let project = garden();
    let text = fs::read_to_string(state_file(&project, "g")).unwrap();
    fs::write(state_file(&project, "g"), text.replace('\n', "\r")).unwrap();
    assert_eq!(project.ok("import")["goals.0.todos"], 9);
}

#[test]
fn decided_gates_keep_their_effect() {
    let gate = |key: &str, more: &str| {
        item('x', key, &format!("gate_{key}"), &format!("task_class=user_gate decision_scope=direction:{more}"))
    };
    let needs =
        |key: &str, more: &str| item(' ', key, key, &format!("required_decision_scopes=direction:action:{key} {more}"));
    let project = with_todos(
        &[
            gate("yes", "action:yes decision_outcome=approve"),
            gate("no", "action:no decision_outcome=reject"),
            gate("named", "action:named decision_outcome=reject unblocks_todo_id=todo_named"),
            gate("later", "action:later decision_outcome=approve"),
            gate("mute", "goal:mute"),
        ],
        &[
            needs("yes", ""),
            needs("no", ""),
            needs("named", "status=blocked decision_scope_outcomes=reject%7Cdirection:action:named%7Ctodo_gate_named"),
            needs("later", "updated_at=2026-06-01T00:00:00Z"),
            needs("mute", ""),
        ],
    );
    project.ok("import --execute");
    assert_eq!(
        ["yes", "no", "named", "later", "mute"].map(|id| can_take(&project, id)),
        [true, false, false, false, false]
    );
    assert_eq!(["todo_no", "todo_named"].map(|id| project.todo(id)["status"].clone()), ["blocked", "blocked"]);
    let again = project.add("'Now?' --role user --task-class user_gate --decision-scope direction:action:named");
    project.ok(&format!("approve {again}"));
    assert!(can_take(&project, "named"));
}

#[test]
fn a_todo_that_loses_a_safeguard_arrives_blocked() {
    let losses = [
        "excluded_agents=bob",
        "task_repository=git:example/other",
        "completion_validation_required=true",
        "validation_command=test%20%22open",
        "required_decision_scopes=whim:action:x",
        "required_write_scopes=..%2Felsewhere",
        "resume_when=pr_merged:%2312",
        "resume_when=todo_done:todo_gone",
        "excluded_agents=bob status=deferred resume_when=resume_at:2001-01-01T00:00:00Z",
        "task_class=mystery",
        "status=pondering",
    ];
    let items: Vec<_> =
        losses.iter().enumerate().map(|(n, fields)| item(' ', fields, &format!("n{n}x"), fields)).collect();
    let project = with_todos(&[], &items);
    let said = notes(&project.ok("import --execute"));
    for (n, loss) in losses.iter().enumerate() {
        let id = format!("n{n}x");
        assert!(project.todo(&format!("todo_{id}"))["status"] == "blocked" && !can_take(&project, &id), "{loss}");
        let note = said.lines().find(|note| note.starts_with(&format!("todo_{id} comes blocked"))).expect(loss);
        project.shell(note.rsplit('`').nth(1).unwrap());
        assert!(can_take(&project, &id), "{loss}");
    }
}

#[test]
fn each_goal_keeps_its_state() {
    let work = document("", &item(' ', "Sow", "sow", ""), "");
    let agents = |more: Value| {
        let mut coordination = json!({ "registered_agents": [{ "id": "Ann" }] });
        coordination.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!({ "coordination": coordination })
    };
    let project = saved(&[
        ("stopped", json!({ "activation": { "state": "stopped", "reason": "winter" } }), work.clone()),
        ("waiting", json!({ "waiting_on": "external_evidence" }), work.clone()),
        ("limited", json!({ "waiting_on": "codex", "quota": { "allowed_slots": 150 } }), work.clone()),
        ("watching", agents(json!({ "agent_work_modes": { "ann": "monitor_only" } })), work),
        ("ended", json!({}), document("", &item('x', "Sow", "sow", "no_followup=true"), "")),
        ("bounded", agents(json!({})), document("", &item(' ', "Sow", "sow", "required_write_scopes=src"), "")),
    ]);
    project.ok("import --execute");
    let decide = |goal: &str| project.ok(&format!("quota should-run --goal-id {goal} --agent-id ann"));
    assert_eq!(decide("stopped")["quota.pause_cause"], "goal_stopped");
    assert_eq!(decide("waiting")["state"], "waiting");
    assert_eq!(
        (&decide("limited")["state"], &decide("limited")["quota.allowed_slots"]),
        (&json!("eligible"), &json!(144))
    );
    assert_eq!(decide("watching")["state"], "paused");
    assert_eq!(decide("ended")["effective_action"], "terminal_no_followup");
    assert_eq!(decide("bounded")["selected_todo"], Value::Null);
    project.ok("resume --goal-id stopped");
    assert_eq!(decide("stopped")["selected_todo.todo_id"], "todo_sow");
}

/// Gives the goal `g` a store under ~/.loopx that knows more than the state file.
fn add_store(project: &Project, identity: &str, cursor: i64) -> rusqlite::Connection {
    const SHA256_OF_G: &str = "cd0aa9856147b6c5b4ff2b7dfee5da20aa38253099ef1b4a64aced233c9afe29";
    let (stores, validators) = ("authority/sqlite-v0", "goals/g/todo-validation-declarations/blobs");
    let [stores, validators] = [stores, validators].map(|folder| project.home.join(".loopx").join(folder));
    [&stores, &validators].into_iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    let declaration =
        json!({ "declaration_sha256": "aa", "declaration": { "validation_command_argv": ["test", "a,  b"] } });
    fs::write(validators.join("aa.json"), declaration.to_string()).unwrap();
    let scope = json!({ "kind": "production", "granularity": "action", "scope_key": "fell" });
    let checked = |id: &str, digest: &str| json!({ "todo_id": id, "text": id, "role": "agent", "status": "open", "completion_validation_required": true, "completion_validation_sha256": digest });
    let todos = json!({ "todos": [
        { "todo_id": "todo_fell", "text": "Fell the oak", "role": "agent", "status": "open", "required_decision_scopes": [scope], "excluded_agents": [], "claimed_by": null },
        { "todo_id": "todo_ask", "text": "Really?", "role": "user", "status": "open", "task_class": "user_gate", "decision_scope": scope },
        checked("todo_checked", "aa"),
        checked("todo_unchecked", "bb"),
    ] });
    let store = rusqlite::Connection::open(stores.join(format!("authority-{SHA256_OF_G}.sqlite"))).unwrap();
    let tables = "CREATE TABLE metadata (store_identity); CREATE TABLE head (cursor, projection)";
    store.execute_batch(&format!("PRAGMA journal_mode = WAL; {tables}")).unwrap();
    store.execute("INSERT INTO metadata VALUES (?1)", [identity]).unwrap();
    store.execute("INSERT INTO head VALUES (?1, ?2)", (cursor, todos.to_string())).unwrap();
    store
}

#[test]
fn its_own_store_is_believed_over_a_stale_state_file_and_never_written() {
    let project = with_todos(&[], &[item(' ', "Fell the oak", "fell", "")]);
    // While it is open, its rows are only in its log.
    let _open = add_store(&project, "sqlite:feed", 9);
    let theirs = "../home/.loopx/authority ../home/.loopx/goals";
    let before = snapshot(&project, theirs);
    let reply = project.ok("import --execute");
    assert_eq!(snapshot(&project, theirs), before);
    assert_eq!(reply["goals.0.commands.0.command"], "test 'a,  b'");
    assert_eq!(project.todo("todo_unchecked")["status"], "blocked");
    assert!(!can_take(&project, "fell"));
    project.ok("approve todo_ask");
    assert!(can_take(&project, "fell"));
}

#[test]
fn a_store_of_another_project_or_an_older_day_is_left_aside() {
    for (identity, cursor) in [("sqlite:other", 9), ("sqlite:feed", 6)] {
        let project = with_todos(&[], &[item(' ', "Fell the oak", "fell", "")]);
        add_store(&project, identity, cursor);
        let reply = project.ok("import");
        assert!(reply["goals.0.todos"] == 1 && notes(&reply).contains("state file alone"), "{reply:?}");
    }
}

#[test]
fn what_cannot_be_read_is_refused_before_anything_changes() {
    let cases = [
        (json!({ "state_file": "gone.md" }), "is missing"),
        (json!({ "state_file": "../outside.md" }), "outside the project"),
        (json!({ "id": "../g" }), "not a goal id"),
        (json!({ "guards": 7 }), "is damaged"),
    ];
    for (more, cause) in cases {
        let project = saved(&[("first", json!({}), document("", "", "")), ("g", more, String::new())]);
        project.refused("import --execute", cause);
        project.refused("status", "`loopx import`");
    }
    let guarded = item(' ', "Fell the oak", "fell", "required_decision_scopes=production:action:fell");
    for (from, to) in
        [("the oak", "the\noak"), (" required", "\n  required"), ("oak\n", "oak"), ("- [ ]", "```\n- [ ]")]
    {
        with_todos(&[], &[guarded.replace(from, to)]).refused("import --execute", "these facts of a todo");
    }
    Project::local().refused("import", "name its file");
    Project::local().started(&[]).refused("import --execute", "name its file");
}

#[test]
fn an_import_that_is_killed_at_any_time_is_finished_by_the_next() {
    let items: String = (0..200).map(|n| item(' ', &format!("Plant {n}"), &format!("n{n}"), "")).collect();
    let goals = ["a", "b", "c"].map(|id| (id, json!({}), document("", &items, "")));
    let outcome = |project: &Project| (tables(project), snapshot(project, ".loopx/goals .loopx/before-import"));
    let whole = saved(&goals);
    let began = std::time::Instant::now();
    whole.ok("import --execute");
    let (took, mut random) = (began.elapsed(), fastrand::Rng::with_seed(8));
    for _ in 0..8 {
        let project = saved(&goals);
        let mut import = project.command("import --execute").stdout(std::process::Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::mul_f64(took, random.f64()));
        import.kill().and_then(|()| import.wait()).unwrap();
        let between = project.attempt("todo list --goal-id c --limit 999");
        assert!(between.list("todos").len() == 200 || between.stdout.contains("`loopx import`"), "{between:?}");
        project.ok("import --execute");
        // A kill can leave the draft of a file behind.
        project.shell("find .loopx -name '.tmp*' -delete");
        assert!(outcome(&project) == outcome(&whole));
    }
}
