//! The prior work on an issue, and what inspecting it showed.

use std::collections::BTreeMap;

use loopx_generated::{
    ClosingPull, IssueStatus, MentioningPull, PreflightInput, PriorWork, PullState, Resolution, ResolutionInput,
    ResolutionKind, ResolutionOutcome,
};
use serde::Serialize;

use super::reference::{Issue, Numbered};
use crate::model::{Result, refuse};

pub struct Evidence<'i> {
    issue: &'i Issue,
    pub issue_closed: bool,
    /// Mentions from places that the login may not see. Nobody here could inspect them, so they hold nothing up.
    pub hidden_mentions: usize,
    pulls: BTreeMap<Numbered, Pull>,
    /// Each maintainer's comment by its address, with its revision.
    comments: BTreeMap<String, String>,
    outcomes: BTreeMap<(ResolutionKind, String), ResolutionOutcome>,
}

pub struct Pull {
    pub state: PullState,
    pub revision: String,
    /// It says that it closes the issue, and does not only mention it.
    pub closes: bool,
}

/// A row that waits for its resolution.
#[derive(Clone, Serialize)]
pub struct Unresolved {
    pub kind: ResolutionKind,
    pub r#ref: String,
    pub revision: String,
}

impl<'i> Evidence<'i> {
    pub fn new(issue: &'i Issue) -> Self {
        let (pulls, comments, outcomes) = Default::default();
        Evidence { issue, issue_closed: false, hidden_mentions: 0, pulls, comments, outcomes }
    }

    pub fn from_input(issue: &'i Issue, input: PreflightInput) -> Result<Self> {
        let mut evidence = Evidence::new(issue);
        let (closing, mentions, comments) =
            (input.numeric_pr_evidence, input.semantic_pr_evidence, input.maintainer_comment_evidence);
        evidence.check_subject("numeric_pr_evidence", &closing.repo, &closing.issue_ref)?;
        evidence.check_subject("semantic_pr_evidence", &mentions.repo, &mentions.issue_ref)?;
        evidence.check_subject("maintainer_comment_evidence", &comments.repo, &comments.issue_ref)?;
        if let Some(state) = input.domain_state {
            evidence.check_subject("domain_state", &issue.id.repo, &state.issue_ref)?;
            evidence.issue_closed = state.status == IssueStatus::Closed;
        }
        for ClosingPull { repo, pr_ref, state, revision, closing_issue_refs } in closing.rows {
            evidence.add_row(&repo, &pr_ref, &closing_issue_refs, Pull { state, revision, closes: true })?;
        }
        for MentioningPull { repo, pr_ref, state, revision, related_issue_refs, .. } in mentions.rows {
            evidence.add_row(&repo, &pr_ref, &related_issue_refs, Pull { state, revision, closes: false })?;
        }
        comments.rows.into_iter().try_for_each(|comment| evidence.add_comment(comment.r#ref, comment.revision))?;
        input.candidate_resolution.map(|resolutions| evidence.resolve(resolutions)).transpose()?;
        Ok(evidence)
    }

    fn check_subject(&self, part: &str, repo: &str, issue_ref: &str) -> Result<()> {
        if !self.issue.is_named(repo, issue_ref) {
            refuse!("{part} is about another issue; its repo and issue_ref must name {}", self.issue.id);
        }
        Ok(())
    }

    fn add_row(&mut self, repo: &str, pr_ref: &str, issue_refs: &[String], pull: Pull) -> Result<()> {
        let issues: Option<Vec<_>> = issue_refs.iter().map(|text| Numbered::parse(text, &self.issue.id.repo)).collect();
        match (Numbered::parse(pr_ref, repo), issues) {
            (Some(id), Some(issues)) if issues.contains(&self.issue.id) => self.add_pull(id, pull),
            (Some(_), Some(_)) => Ok(()),
            _ => refuse!(
                "a row of the evidence needs its repo as OWNER/REPO, and each ref as #NUMBER or OWNER/REPO#NUMBER"
            ),
        }
    }

    pub fn add_pull(&mut self, id: Numbered, mut pull: Pull) -> Result<()> {
        if let Some(known) = self.pulls.get(&id) {
            if (known.state, &known.revision) != (pull.state, &pull.revision) {
                refuse!("the evidence has two states or revisions of {id}; collect it again");
            }
            pull.closes |= known.closes;
        }
        self.pulls.insert(id, pull);
        Ok(())
    }

    pub fn add_comment(&mut self, address: String, revision: String) -> Result<()> {
        if self.comments.insert(address.clone(), revision.clone()).is_some_and(|known| known != revision) {
            refuse!("the evidence has two revisions of {address}; collect it again");
        }
        Ok(())
    }

    pub fn resolve(&mut self, input: ResolutionInput) -> Result<()> {
        self.check_subject("the resolution", &input.repo, &input.issue_ref)?;
        for Resolution { kind, r#ref: named, revision, outcome } in input.rows {
            let pull = Numbered::parse(&named, &self.issue.id.repo).and_then(|id| self.pulls.get_key_value(&id));
            let row = match kind {
                ResolutionKind::MaintainerComment => self.comments.get(&named).map(|current| (named.clone(), current)),
                _ => pull
                    .filter(|(_, pull)| kind != ResolutionKind::ClosedPr || pull.state == PullState::Closed)
                    .map(|(id, pull)| (id.seen_from(self.issue), &pull.revision)),
            };
            let Some((name, current)) = row else {
                refuse!("the evidence has no {named} that a {kind} could resolve; remove that resolution");
            };
            if *current != revision {
                refuse!("{name} was resolved at {revision} but is now at {current}; inspect it again");
            }
            if self.outcomes.insert((kind, name), outcome).is_some_and(|known| known != outcome) {
                refuse!("{named} has two different {kind} resolutions; keep one");
            }
        }
        Ok(())
    }

    fn outcome(&self, kind: ResolutionKind, name: &str) -> Option<ResolutionOutcome> {
        self.outcomes.get(&(kind, name.to_owned())).copied()
    }

    fn named_pulls(&self) -> impl Iterator<Item = (String, &Pull)> {
        self.pulls.iter().map(|(id, pull)| (id.seen_from(self.issue), pull))
    }

    pub fn implementations(&self) -> impl Iterator<Item = (String, &Pull)> {
        self.named_pulls().filter(|(name, pull)| {
            pull.closes || self.outcome(ResolutionKind::PrRevision, name) == Some(ResolutionOutcome::Implementation)
        })
    }

    pub fn unresolved(&self, kind: ResolutionKind) -> Vec<Unresolved> {
        let revised = |(name, pull): (String, &Pull)| (name, pull.revision.clone());
        let rows: Vec<_> = match kind {
            ResolutionKind::MaintainerComment => self.comments.clone().into_iter().collect(),
            ResolutionKind::PrRevision => self.named_pulls().filter(|(_, pull)| !pull.closes).map(revised).collect(),
            ResolutionKind::ClosedPr => {
                self.implementations().filter(|(_, pull)| pull.state == PullState::Closed).map(revised).collect()
            }
        };
        let open = rows.into_iter().filter(|(name, _)| self.outcome(kind, name).is_none());
        open.map(|(name, revision)| Unresolved { kind, r#ref: name, revision }).collect()
    }

    pub fn facts(&self, has_evidence: bool) -> PriorWork {
        let resolved = |wanted| self.outcomes.values().any(|&outcome| outcome == wanted);
        let implemented = |state| self.implementations().any(|(_, pull)| pull.state == state);
        let waits = |kind| !self.unresolved(kind).is_empty();
        PriorWork {
            is_pull: self.issue.is_pull,
            has_evidence,
            issue_closed: self.issue_closed,
            resolved_skip: resolved(ResolutionOutcome::Skip),
            resolved_comment_only: resolved(ResolutionOutcome::CommentOnly),
            implementation_merged: implemented(PullState::Merged),
            implementation_open: implemented(PullState::Open),
            closed_unresolved: waits(ResolutionKind::ClosedPr),
            mention_unresolved: waits(ResolutionKind::PrRevision),
            comment_unresolved: waits(ResolutionKind::MaintainerComment),
        }
    }
}
