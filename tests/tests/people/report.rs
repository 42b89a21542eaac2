use std::path::PathBuf;

use loopx_tests::{Project, Reply, quote};
use serde_json::json;

use crate::{store, turn};

const MARKUP: &str = r#"<script>document.title = "ran"</script><img src=x> & "Fix" </li>"#;

/// Five turns of several kinds, and private text in each place that holds some.
fn five_turns() -> Project {
    let project = Project::with_agents(&["a"]).with_git();
    for text in ["[P0] Write the index page", MARKUP, "Write the news page", "[P2] Proofread the FAQ"] {
        project.add(&quote(text));
    }
    let usage = |usd: f64| json!({ "input_tokens": 41_200, "output_tokens": 3_400, "cost_usd": usd });
    let done = |summary: &str, usd| json!({ "result_kind": "validated_completion", "summary": summary, "usage": usage(usd), "work_evidence": ["site/index.md"] });
    turn(
        &project,
        "sleep 0.4; echo PRIVATE-LOG >&2",
        "sleep 0.1",
        done("Wrote the index, with links to all pages", 0.42),
    );
    turn(&project, "sleep 0.2", "echo private-output | tr a-z A-Z; sleep 0.1; false", done("Not yet", 0.31));
    turn(&project, "sleep 0.3", "sleep 0.2", done(MARKUP, 0.77));
    let question = "May the news page name the launch date?";
    turn(
        &project,
        "sleep 0.1",
        "true",
        json!({ "result_kind": "user_action_required", "question": question, "usage": usage(0.05) }),
    );
    let gate = project.ok("todo list --role user").text("todos.0.todo_id");
    project.ok(&format!("approve {gate} --answer PRIVATE-ANSWER"));
    turn(&project, "sleep 0.5", "true", json!({ "summary": "Drafted the news", "usage": usage(0.58) }));
    project.add("'May we publish under /docs?' --task-class user_gate --global-gate");
    project.add("'Deploy with token=PRIVATE-SECRET'");
    project
}

/// The same turns again and again, as if over the weeks before.
fn ten_thousand_turns() -> Project {
    let project = five_turns();
    let time = "strftime('%Y-%m-%dT%H:%M:%SZ', second, 'unixepoch')";
    let copies = format!(
        "CREATE TEMP TABLE copies AS WITH RECURSIVE c(n, second) AS (
           SELECT 9995, unixepoch() - 60 UNION ALL
           SELECT n - 1, second - 40 - n * n % 211 - 30000 * (n * n % 977 < 2) FROM c WHERE n > 1) SELECT * FROM c;
         UPDATE turns SET seq = seq + 9995, doc = json_set(doc, '$.seq', seq + 9995);
         INSERT INTO turns SELECT goal, n, n, agent, 'copy' || n, unsettled,
           json_set(doc, '$.seq', n, '$.started_at', {time}, '$.updated_at', {time})
           FROM copies JOIN turns ON seq = 9996 + substr('0202420412043', 1 + n * n % 1009 % 13, 1);
         INSERT INTO runs (goal, at, kind, unspent, spent_before, doc)
           SELECT goal, second * 1000000, kind, 0, 0, json_set(doc, '$.generated_at', {time})
           FROM copies, (SELECT * FROM runs WHERE kind = 'spend' LIMIT 1) WHERE n * n % 1009 % 13 NOT IN (8, 12);
         UPDATE goals SET doc = json_set(doc, '$.turns', 10000, '$.runs', (SELECT count(*) FROM runs),
           '$.usage.charged.microdollars', (SELECT sum(doc ->> '$.attempts[0].charged.microdollars') FROM turns));"
    );
    store(&project).execute_batch(&copies).unwrap();
    project
}

fn report(project: &Project) -> (PathBuf, String) {
    let path = PathBuf::from(project.ok("report").text("path"));
    (path.clone(), std::fs::read_to_string(path).unwrap())
}

#[test]
fn a_report_tells_the_story_and_nothing_private() {
    let project = five_turns();
    let (_, page) = report(&project);
    let told = ["Ship the docs site", "$2.13", "3 delivered", "1 failed", "host execute", "approved", "site/index.md"];
    for fact in told.iter().chain(&["May we publish under /docs?", "the validator passed", "&lt;script&gt;"]) {
        assert!(page.contains(fact), "{fact}");
    }
    for unwanted in ["PRIVATE", "<script", "<img", "://", project.dir.to_str().unwrap()] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
    assert_eq!(project.shell("git status --porcelain").stdout, "");
}

#[test]
fn a_long_history_is_counted_whole_in_a_small_file() {
    let (_, page) = report(&ten_thousand_turns());
    let counts = regex_lite::Regex::new(r"</i>([\d,]+) (delivered|no delivery|failed)<").unwrap();
    let charted: i64 = counts.captures_iter(&page).map(|it| it[1].replace(',', "").parse::<i64>().unwrap()).sum();
    assert_eq!(charted, 10_000);
    assert!(page.contains("300 of 10,000 are listed") && page.len() < 500_000, "{}", page.len());
}

#[test]
fn a_goal_with_no_past_has_a_report_too() {
    let project = Project::with_agents(&[]);
    project.ok("report -o out/g.html");
    assert!(std::fs::read_to_string(project.dir.join("out/g.html")).unwrap().contains("Ship the docs site"));
    project.refused("report -o out", "is not a report");
}

/// With `SCREENSHOTS` set to a folder, it leaves the pages and their pictures there.
#[test]
#[ignore = "needs Chromium; .ci/people runs it"]
fn chromium_draws_it_within_the_window_and_runs_nothing() {
    for (name, project) in [("five", five_turns()), ("many", ten_thousand_turns())] {
        let (path, page) = report(&project);
        let chromium = |flags: &[String], path: &PathBuf| {
            let mut command = project.program("chromium");
            command.args(["--headless", "--disable-gpu", "--disable-background-networking", "--hide-scrollbars"]);
            command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
            let reply = Reply::of(command.args(flags).arg(path));
            assert_eq!(reply.code, Some(0), "{reply:?}");
            reply.stdout
        };
        // Without the page's policy, a script that had got in would run, as this probe does.
        let probe = "<script>const all = (it) => [...document.querySelectorAll(it)], root = document.documentElement;
            document.title = [document.title, root.scrollWidth <= root.clientWidth, all('script, img').length,
              all('svg').filter((it) => it.getBBox().height > 0 && it.clientWidth > 200).length,
              all('section > .turns .phases').every((it) => it.firstChild.clientWidth > 0)].join()</script>";
        let probed = project.outside("probed.html");
        std::fs::write(&probed, page.replace("Content-Security-Policy", "none") + probe).unwrap();
        for width in [500, 1200] {
            let dom = chromium(&["--dump-dom".into(), format!("--window-size={width},900")], &probed);
            assert!(
                dom.contains("<title>g · LoopX,true,1,3,true</title>"),
                "{:?}",
                dom.lines().find(|it| it.contains("<title>"))
            );
        }
        let folder = std::env::var_os("SCREENSHOTS").map_or_else(|| project.home.clone(), PathBuf::from);
        std::fs::copy(&path, folder.join(format!("{name}.html"))).unwrap();
        let picture = |(scheme, number): (&str, u8)| {
            let file = folder.join(format!("{name}-{scheme}.png"));
            let scheme = format!("--blink-settings=preferredColorScheme={number}");
            chromium(&[format!("--screenshot={}", file.display()), "--window-size=1200,2400".into(), scheme], &path);
            std::fs::read(file).unwrap()
        };
        let [dark, light] = [("dark", 0), ("light", 1)].map(picture);
        assert!(dark != light);
    }
}
