//! `--fetch-candidate-evidence`. The same cases run with a stand-in `gh`, and with the real one against a local server.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;

use loopx_tests::Project;
use serde_json::{Value, json};

use crate::{URL, verdict};

const FIELDS: [&str; 3] = ["closedByPullRequestsReferences", "timelineItems", "comments"];

/// Prints the answer that is kept for the query's list and cursor.
const STAND_IN: &str = r#"#!/bin/sh
[ -n "$GH_TOKEN" ] || exit 4
for word; do
  case $word in
    query=*body*) exit 2 ;;
    query=*closedByPullRequestsReferences*) field=closedByPullRequestsReferences ;;
    query=*timelineItems*) field=timelineItems ;;
    query=*) field=comments ;;
    after=*) after=${word#after=} ;;
  esac
done
cat "$HOME/$field-$after"
! grep -q '"errors"\|"message"' "$HOME/$field-$after"
"#;

fn answer(project: &Project, field: &str, after: &str, head: &str, body: &Value) {
    let length = body.to_string().len();
    let text = format!("HTTP/1.1 {head}\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n\r\n{body}");
    fs::write(project.home.join(format!("{field}-{after}")), text).unwrap();
}

fn page(project: &Project, field: &str, after: &str, nodes: Value, next: Option<&str>) {
    let list = json!({"nodes": nodes, "pageInfo": {"hasNextPage": next.is_some(), "endCursor": next}});
    let issue = json!({"url": URL, "state": "OPEN", field: list});
    answer(project, field, after, "200 OK", &json!({"data": {"repository": {"issue": issue}}}));
}

fn pull(repo: &str, state: &str) -> Value {
    json!({"__typename": "PullRequest", "url": format!("https://github.com/{repo}/pull/9"), "number": 9, "state": state, "headRefOid": "abc"})
}

fn collects_all_or_nothing(mut project: Project) {
    let fetch = format!("issue-fix workflow-plan --url {URL} --goal-id g --fetch-candidate-evidence");
    let [closing, mentions, comments] = FIELDS;
    project.refused(&fetch, "gh auth login");
    // For this host gh speaks plain HTTP. With it set, gh would ask even without a token.
    project.env.extend([("GH_TOKEN".into(), "dummy".into()), ("GH_HOST".into(), "github.localhost".into())]);
    let project = &project;
    FIELDS.iter().for_each(|field| page(project, field, "", json!([]), None));
    assert_eq!(verdict(&project.ok(&fetch)), "proceed");

    page(project, closing, "", json!([pull("acme/widgets", "CLOSED")]), None);
    let first = json!([{"source": {"__typename": "Issue"}}, {"source": pull("acme/widgets", "CLOSED")}]);
    page(project, mentions, "", first, Some("two"));
    page(project, mentions, "two", json!([{"source": pull("fork/widgets", "OPEN")}]), None);
    let paged = project.ok(&fetch);
    assert_eq!(
        [&paged["resolution_template.rows.0.ref"], &paged["resolution_template.rows.1.ref"]],
        ["fork/widgets#9", "#9"]
    );

    let comment = |id: u8, by: &str| json!({"url": format!("{URL}#issuecomment-{id}"), "updatedAt": "2026-01-01T00:00:00Z", "authorAssociation": by});
    page(project, comments, "", json!([comment(1, "NONE"), comment(2, "MEMBER")]), None);
    let commented = project.ok(&fetch);
    assert!(commented.stdout.contains("issuecomment-2") && !commented.stdout.contains("issuecomment-1"));

    let list = json!({"nodes": [null], "pageInfo": {"hasNextPage": false}});
    let issue = json!({"url": URL, "state": "OPEN", mentions: list});
    let hidden = json!({"type": "FORBIDDEN", "message": "No", "path": ["repository", "issue", mentions, "nodes", 0]});
    answer(project, mentions, "two", "200 OK", &json!({"data": {"repository": {"issue": issue}}, "errors": [hidden]}));
    assert_eq!(project.ok(&fetch)["candidate_preflight.decision.hidden_cross_references"], 1);

    let spent = "200 OK\r\nX-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: 1800000000";
    let not_found =
        json!({"data": {"repository": {"issue": null}}, "errors": [{"type": "NOT_FOUND", "message": "None"}]});
    let failures = [
        (spent, json!({"errors": [{"type": "RATE_LIMITED", "message": "Spent"}]}), "try again at 2027-01-15T08:00:00Z"),
        ("403 Forbidden\r\nRetry-After: 30", json!({"message": "Slow down"}), "try again in 30 s"),
        ("200 OK", not_found, "acme/widgets#7 was not found"),
        ("401 Unauthorized", json!({"message": "Bad credentials"}), "gh auth login"),
        ("200 OK", json!({"data": {"repository": {"issue": {"state": "OPEN"}}}}), "incomplete"),
        ("200 OK", json!({"data": {"repository": {"issue": {"url": URL.replace("acme", "new")}}}}), "has moved"),
    ];
    for (head, body, cause) in failures {
        answer(project, mentions, "two", head, &body);
        project.refused(&fetch, cause);
    }
    page(project, mentions, "two", json!([]), Some("two"));
    project.refused(&fetch, "no way to them");
    let feasibility =
        format!("issue-fix feasibility --url {URL} --goal-id g --reproduction-status planned --scope-class bounded");
    project.refused(&feasibility, "comment_unread");
}

#[test]
fn with_a_stand_in() {
    let mut project = Project::with_agents(&[]);
    fs::write(project.home.join("stand-in"), STAND_IN).unwrap();
    project.shell("mkdir ~/bin && cp ~/stand-in ~/bin/gh && chmod +x ~/bin/gh");
    project.env.push(("PATH".into(), format!("{}/bin:{}", project.home.display(), std::env::var("PATH").unwrap())));
    collects_all_or_nothing(project);
}

#[test]
#[ignore = "needs gh; .ci/issue-fix runs it"]
fn with_the_real_gh() {
    let (mut project, server) = (Project::with_agents(&[]), TcpListener::bind("127.0.0.1:0").unwrap());
    // Whatever gh sends goes to this server.
    let proxy = format!("http://{}", server.local_addr().unwrap());
    let env = [("HTTP_PROXY", proxy.as_str()), ("HTTPS_PROXY", &proxy), ("GH_NO_UPDATE_NOTIFIER", "1")];
    project.env.extend(env.map(|(name, value)| (name.to_owned(), value.to_owned())));
    let home = project.home.clone();
    std::thread::spawn(move || server.incoming().for_each(|stream| serve(&stream.unwrap(), &home)));
    collects_all_or_nothing(project);
}

fn serve(mut stream: &TcpStream, answers: &Path) {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap().parse().unwrap();
    let request: Value = serde_json::from_reader(reader.take(length)).unwrap();
    let (query, variables) = (request["query"].as_str().unwrap(), &request["variables"]);
    assert!(variables["number"] == 7 && variables["name"] == "widgets" && !query.contains("body"), "{request}");
    let field = FIELDS.iter().find(|field| query.contains(*field)).unwrap();
    let name = format!("{field}-{}", variables["after"].as_str().unwrap_or_default());
    stream.write_all(&fs::read(answers.join(name)).unwrap()).unwrap();
}
