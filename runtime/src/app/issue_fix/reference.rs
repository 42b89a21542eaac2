//! The ways in which people and programs name an issue or a pull request.

use std::fmt;

use loopx_generated::{AboutIssue, ISSUE_BRANCH, ISSUE_FIX_PREFIX};

use crate::model::{About, Result, given, refuse};

/// An issue or pull request. The two share one series of numbers in each repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Numbered {
    /// `owner/name` in lower case, as GitHub ignores case.
    pub repo: String,
    pub number: u32,
}

/// What `--url` names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issue {
    pub id: Numbered,
    pub is_pull: bool,
}

impl Numbered {
    /// `7`, `#7`, `issues_7` or `pull_7` in `repo`; `owner/name#7`; or an address.
    pub fn parse(text: &str, repo: &str) -> Option<Numbered> {
        let text = text.trim().to_lowercase();
        if let Some((_, address)) = text.split_once("://") {
            return Some(Issue::at_path(address.split_once('/')?.1)?.id);
        }
        let (repo, number) = match text.split_once('#') {
            Some(("", number)) => (repo, number),
            Some(both) => both,
            None => (repo, ["issues_", "pull_"].iter().find_map(|kind| text.strip_prefix(kind)).unwrap_or(&text)),
        };
        Numbered::new(repo, number)
    }

    fn new(repo: &str, number: &str) -> Option<Numbered> {
        let is_name = |name: &str| {
            name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) && !["", ".", ".."].contains(&name)
        };
        repo.split_once('/').filter(|(owner, name)| is_name(owner) && is_name(name))?;
        Some(Numbered { repo: repo.to_lowercase(), number: number.parse().ok().filter(|&number| number > 0)? })
    }

    /// As it is written in the issue's own repository.
    pub fn seen_from(&self, issue: &Issue) -> String {
        if self.repo == issue.id.repo { format!("#{}", self.number) } else { self.to_string() }
    }
}

impl fmt::Display for Numbered {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}#{}", self.repo, self.number)
    }
}

impl Issue {
    pub fn from_url(url: &str) -> Result<Issue> {
        let url = url.trim().to_lowercase();
        let address = url.strip_prefix("https://").unwrap_or(&url);
        match address.strip_prefix("www.").unwrap_or(address).strip_prefix("github.com/").and_then(Issue::at_path) {
            Some(issue) => Ok(issue),
            None => refuse!("--url is not a GitHub issue; write it as https://github.com/OWNER/REPO/issues/NUMBER"),
        }
    }

    fn at_path(path: &str) -> Option<Issue> {
        let parts: Vec<_> = path.split(['#', '?']).next()?.split('/').collect();
        let [owner, name, kind @ ("issues" | "pull"), number, ..] = parts[..] else { return None };
        Some(Issue { id: Numbered::new(&format!("{owner}/{name}"), number)?, is_pull: kind == "pull" })
    }

    fn kind(&self) -> &'static str {
        if self.is_pull { "pull" } else { "issues" }
    }

    pub fn url(&self) -> String {
        format!("https://github.com/{}/{}/{}", self.id.repo, self.kind(), self.id.number)
    }

    pub fn issue_ref(&self) -> String {
        format!("{}_{}", self.kind(), self.id.number)
    }

    pub fn target_key(&self) -> String {
        format!("{ISSUE_FIX_PREFIX}{}:{}", self.id.repo, self.issue_ref())
    }

    pub fn branch(&self) -> String {
        ISSUE_BRANCH.fill(&given!(AboutNumber { number: self.id.number }))
    }

    pub fn is_named(&self, repo: &str, issue_ref: &str) -> bool {
        repo.eq_ignore_ascii_case(&self.id.repo) && Numbered::parse(issue_ref, repo).as_ref() == Some(&self.id)
    }

    pub fn about(&self, about: &About) -> AboutIssue {
        given!(AboutIssue { about_goal: about.goal(), issue: &self.id, url: [self.url()] })
    }
}
