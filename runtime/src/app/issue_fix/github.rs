//! Collecting an issue's prior work through `gh`. It asks for no titles or bodies, and gives all pages or nothing.
//!
//! The paging is done here because Debian's `gh` has no `--slurp`.

use std::ops::ControlFlow;

use loopx_generated::{EVIDENCE_MAX_BYTES, GH_MAX_PAGES, GH_TIMEOUT, IssueStatus, MAINTAINER_ASSOCIATIONS, PullState};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::evidence::{Evidence, Pull};
use super::reference::{Issue, Numbered};
use crate::model::{Error, Result, failure, one_line, refuse, tail};
use crate::ports::{Context, Exit, Input, Surroundings};

/// `gh` exits so when it has no token.
const NO_LOGIN: i32 = 4;

/// One of an issue's paged lists.
struct Connection {
    field: &'static str,
    filter: &'static str,
    selection: &'static str,
}

const CLOSING: Connection = Connection {
    field: "closedByPullRequestsReferences",
    filter: ",includeClosedPrs:true",
    selection: "url state headRefOid",
};
const MENTIONS: Connection = Connection {
    field: "timelineItems",
    filter: ",itemTypes:[CROSS_REFERENCED_EVENT]",
    selection: "... on CrossReferencedEvent{source{__typename ... on PullRequest{url state headRefOid}}}",
};
const COMMENTS: Connection = Connection { field: "comments", filter: "", selection: "url updatedAt authorAssociation" };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    nodes: Vec<T>,
    page_info: PageInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullNode {
    url: String,
    state: PullState,
    head_ref_oid: String,
}

#[derive(Deserialize)]
struct Mention {
    source: Option<Source>,
}

#[derive(Deserialize)]
#[serde(tag = "__typename")]
enum Source {
    PullRequest(PullNode),
    Issue,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Comment {
    url: String,
    updated_at: String,
    author_association: String,
}

pub fn collect<'i>(context: &Context, issue: &'i Issue) -> Result<Evidence<'i>> {
    let mut evidence = Evidence::new(issue);
    let closing: Vec<PullNode> = CLOSING.read(context, issue, &mut evidence)?;
    // GitHub gives null in place of what the login may not see.
    let mentions: Vec<Option<Mention>> = MENTIONS.read(context, issue, &mut evidence)?;
    let sources: Vec<_> = mentions.into_iter().map(|mention| mention?.source).collect();
    evidence.hidden_mentions = sources.iter().filter(|source| source.is_none()).count();
    let mentions = sources.into_iter().flatten().filter_map(|source| match source {
        Source::PullRequest(node) => Some((node, false)),
        Source::Issue => None,
    });
    for (node, closes) in closing.into_iter().map(|node| (node, true)).chain(mentions) {
        let id =
            Numbered::parse(&node.url, &issue.id.repo).ok_or_else(|| incomplete("a pull request has no address"))?;
        evidence.add_pull(id, Pull { state: node.state, revision: node.head_ref_oid, closes })?;
    }
    for comment in COMMENTS.read::<Comment>(context, issue, &mut evidence)? {
        if MAINTAINER_ASSOCIATIONS.contains(&comment.author_association.as_str()) {
            evidence.add_comment(comment.url, comment.updated_at)?;
        }
    }
    Ok(evidence)
}

fn incomplete(why: impl std::fmt::Display) -> Error {
    failure!(
        Refused,
        "the evidence is incomplete, so nothing was decided: {why}; evidence from elsewhere goes in --candidate-preflight-json"
    )
}

impl Connection {
    fn read<T: DeserializeOwned>(&self, context: &Context, issue: &Issue, evidence: &mut Evidence) -> Result<Vec<T>> {
        let Connection { field, filter, selection } = self;
        let query = format!(
            "query($owner:String!,$name:String!,$number:Int!,$after:String){{repository(owner:$owner,name:$name){{\
             issue(number:$number){{url state {field}(first:100,after:$after{filter}){{\
             nodes{{{selection}}} pageInfo{{hasNextPage endCursor}}}}}}}}}}"
        );
        let (mut nodes, mut after) = (Vec::new(), None);
        for _ in 0..GH_MAX_PAGES {
            let found = ask(context, issue, &query, after.as_deref())?;
            let unreadable = |error| incomplete(format!("GitHub's {field} cannot be read ({error})"));
            // `gh` asks the host that GH_HOST names, and GitHub follows a repository that was renamed.
            if let Some(url) = found["url"].as_str().filter(|url| Issue::from_url(url).ok().as_ref() != Some(issue)) {
                refuse!("gh answered about {url}; if the issue has moved give that --url, and else unset GH_HOST");
            }
            evidence.issue_closed |=
                IssueStatus::deserialize(&found["state"]).map_err(unreadable)? == IssueStatus::Closed;
            let page = Page::deserialize(&found[field]).map_err(unreadable)?;
            nodes.extend(page.nodes);
            match page.page_info {
                PageInfo { has_next_page: false, .. } => return Ok(nodes),
                PageInfo { end_cursor: next @ Some(_), .. } if next != after => after = next,
                _ => return Err(incomplete(format!("GitHub's {field} has more pages and no way to them"))),
            }
        }
        Err(incomplete(format!("its {field} has more than {GH_MAX_PAGES} pages")))
    }
}

/// The `issue` of one answer.
fn ask(context: &Context, issue: &Issue, query: &str, after: Option<&str>) -> Result<Value> {
    let (owner, name) = issue.id.repo.split_once('/').unwrap_or_default();
    let here = Surroundings::of(context);
    if here.find("gh").is_none() {
        refuse!("`gh` is not installed; install GitHub's CLI, or give --candidate-preflight-json");
    }
    let mut command = here.command(&["gh".to_owned()]);
    // These would colour the JSON.
    command.env_remove("CLICOLOR_FORCE").env_remove("GH_FORCE_TTY");
    command.args(["api", "graphql", "-i", "-F", &format!("number={}", issue.id.number)]);
    // With -F, a repository named 123 would be sent as a number.
    for (key, value) in
        [("query", query), ("owner", owner), ("name", name)].into_iter().chain(after.map(|it| ("after", it)))
    {
        command.args(["-f", &format!("{key}={value}")]);
    }
    let mut stdout = Vec::new();
    let mut listen = |bytes: &[u8], _: &mut Input| {
        stdout.extend(bytes);
        if stdout.len() as i64 > EVIDENCE_MAX_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let finished = here.run(command, Input::default(), Some(GH_TIMEOUT), &mut listen);
    let finished = finished.map_err(|error| incomplete(format!("gh did not start ({error})")))?;
    let stdout = String::from_utf8_lossy(&stdout);
    let mut answer = Answer::parse(&stdout);
    match finished.exit {
        Exit::Interrupted => Err(Error::interrupted()),
        Exit::Exited(NO_LOGIN) => Err(incomplete("gh is not logged in; run `gh auth login`")),
        Exit::TimedOut => Err(incomplete(format!("gh did not answer within {} s; try again", GH_TIMEOUT.as_secs()))),
        Exit::Exited(code) if answer.is_whole(code) => Ok(answer.body["data"]["repository"]["issue"].take()),
        _ => Err(incomplete(answer.trouble(issue, &finished.output))),
    }
}

/// What `gh api -i` prints: a status line and headers, then the body.
struct Answer<'a> {
    head: &'a str,
    body: Value,
}

impl<'a> Answer<'a> {
    fn parse(text: &'a str) -> Self {
        let head_lines = text.split_inclusive('\n').take_while(|line| !line.starts_with('{'));
        let (head, body) = text.split_at(head_lines.map(str::len).sum());
        Answer { head, body: serde_json::from_str(body).unwrap_or_default() }
    }

    fn header(&self, wanted: &str) -> Option<i64> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(':'));
        headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted))?.1.trim().parse().ok()
    }

    fn errors(&self) -> &[Value] {
        self.body["errors"].as_array().map_or(&[], Vec::as_slice)
    }

    /// Whether it lacks nothing but single mentions that are hidden from the login, for which `gh` exits with 1.
    fn is_whole(&self, exit_code: i32) -> bool {
        let hides_a_mention = |error: &Value| {
            ["FORBIDDEN", "NOT_FOUND"].iter().any(|kind| error["type"] == *kind)
                && error["path"][2] == MENTIONS.field
                && error["path"][4].is_number()
        };
        self.body["data"]["repository"]["issue"].is_object()
            && (exit_code == 0) == self.errors().is_empty()
            && self.errors().iter().all(hides_a_mention)
    }

    fn trouble(&self, issue: &Issue, output: &str) -> String {
        let has = |kind: &str| self.errors().iter().any(|error| error["type"] == kind);
        let message = self.errors().first().unwrap_or(&self.body)["message"].as_str();
        let is_spent = self.header("x-ratelimit-remaining") == Some(0);
        let reset =
            self.header("x-ratelimit-reset").filter(|_| is_spent).and_then(|at| jiff::Timestamp::from_second(at).ok());
        let is_limited = has("RATE_LIMITED") || is_spent || message.is_some_and(|text| text.contains("rate limit"));
        match (self.header("retry-after"), reset) {
            _ if has("NOT_FOUND") => format!("{} was not found; check --url, and that your login can see it", issue.id),
            _ if self.head.split_whitespace().nth(1) == Some("401") => {
                "GitHub refused gh's token; run `gh auth login`".into()
            }
            (Some(seconds), _) => format!("GitHub's rate limit is reached; try again in {seconds} s"),
            (_, Some(time)) => format!("GitHub's rate limit is reached; try again at {time}"),
            _ if is_limited => "GitHub's rate limit is reached; try again in a minute".into(),
            _ => format!("gh failed: {}", one_line(tail(message.unwrap_or(output), 300))),
        }
    }
}
