//! What decisions give, and why.

use std::fmt::{self, Display};

use serde::Serialize;

use super::{Params, Template};

/// A rule and its place in the spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Rule {
    pub decision: &'static str,
    pub name: &'static str,
    pub file: &'static str,
    pub line: u32,
}

impl Rule {
    pub fn gives<T>(self, value: T) -> Decided<T> {
        Decided { value, rule: self }
    }

    pub fn refuses<W>(self, why: W) -> Refusal<W> {
        Refusal { why, rule: self }
    }
}

/// A decision's value and the rule that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Decided<T> {
    pub value: T,
    pub rule: Rule,
}

/// A rule that refused to give a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Refusal<W = &'static str> {
    pub why: W,
    pub rule: Rule,
}

impl<P: Params> Refusal<Template<P>> {
    pub fn fill(self, params: &P) -> Refusal<String> {
        self.rule.refuses(self.why.fill(params))
    }

    /// As the spec has it, for an explanation.
    pub fn unfilled(self) -> Refusal {
        self.rule.refuses(self.why.unfilled())
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.why)
    }
}

impl std::error::Error for Refusal {}

/// Facts that the spec assumes never to occur. Nothing that was proved holds for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Broken {
    pub assumption: &'static str,
}

impl Display for Broken {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the facts break the assumption \"{}\"", self.assumption)
    }
}

impl std::error::Error for Broken {}

pub fn assume(assumption: &'static str, holds: bool) -> Result<(), Broken> {
    if holds { Ok(()) } else { Err(Broken { assumption }) }
}

/// A decision's outcome, and why no earlier rule matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Explanation {
    pub decision: &'static str,
    /// The wire name, `true` or `false`; or `refused: ` and the reason.
    pub value: String,
    pub rule: Rule,
    pub passed_over: Vec<Miss>,
}

/// A rule that did not match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Miss {
    pub rule: Rule,
    /// The first part of its condition that is false, in the spec's words.
    pub because: &'static str,
}

/// Code that is the same for every set of facts, whichever sets the spec has.
pub trait FactSetVisitor {
    fn visit<T: serde::de::DeserializeOwned>(
        &mut self,
        name: &'static str,
        facts: fn(&T) -> Vec<(&'static str, String)>,
        explain: fn(&T) -> Vec<Explanation>,
    );
}

/// A rule's name, its line, and each part of its condition with whether it holds.
pub type Tested<'a> = (&'static str, u32, &'a [(&'static str, bool)]);

impl Explanation {
    pub fn new(outcome: Result<Decided<impl Display>, Refusal>, rules: &[Tested]) -> Self {
        let (value, rule) = match outcome {
            Ok(decided) => (decided.value.to_string(), decided.rule),
            Err(refusal) => (format!("refused: {refusal}"), refusal.rule),
        };
        let miss = |&(name, line, parts): &Tested| {
            let &(because, _) = parts.iter().find(|(_, holds)| !holds)?;
            Some(Miss { rule: Rule { name, line, ..rule }, because })
        };
        Self { decision: rule.decision, value, rule, passed_over: rules.iter().map_while(miss).collect() }
    }
}
