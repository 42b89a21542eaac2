//! The two kinds of scope: what a gate decides, and where a turn may write.

use std::path::Path;
use std::str::FromStr;

use glob::{MatchOptions, Pattern};
use loopx_generated::support::UnknownName;
use loopx_generated::{Granularity, ScopeKind};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{Error, Result, failure, refuse};

#[derive(Clone, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr, derive_more::Display)]
#[display("{kind}:{granularity}:{key}")]
pub struct DecisionScope {
    pub kind: ScopeKind,
    pub granularity: Granularity,
    pub key: String,
}

impl DecisionScope {
    pub const ANY_KEY: &str = "*";

    /// Whether a gate with this scope decides for a todo that requires `required`.
    pub fn covers(&self, required: &DecisionScope) -> bool {
        self.kind == required.kind
            && (self.key == required.key || self.key == Self::ANY_KEY)
            && self.granularity.breadth() >= required.granularity.breadth()
    }
}

impl FromStr for DecisionScope {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts: Vec<_> = text.splitn(3, ':').map(str::trim).collect();
        let wrong = |why: String| failure!(Refused, "the decision scope `{text}`: {why}");
        match parts[..] {
            [kind, granularity, key] if !key.is_empty() => Ok(DecisionScope {
                kind: kind.parse().map_err(|why: UnknownName| wrong(why.to_string()))?,
                granularity: granularity.parse().map_err(|why: UnknownName| wrong(why.to_string()))?,
                key: key.to_lowercase(),
            }),
            _ => Err(wrong("write it as kind:granularity:key, such as direction:action:publish".into())),
        }
    }
}

/// The folders, files and globs that turns may change. With none, the whole workspace is open.
#[derive(Clone, Copy, Debug)]
pub struct WriteScope<'a>(pub &'a [String]);

impl WriteScope<'_> {
    /// An entry as it is stored: relative to the project, with `/` between its parts.
    pub fn entry(typed: &str) -> Result<String> {
        let slashed = typed.trim().replace('\\', "/");
        let parts: Vec<_> = slashed.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if slashed.starts_with(['/', '~']) || parts.contains(&"..") {
            refuse!("the write scope `{typed}` leaves the project; give a path inside it, such as docs or src/*.rs");
        }
        Ok(if parts.is_empty() { ".".to_owned() } else { parts.join("/") })
    }

    pub fn allows(&self, path: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let within = |entry: &String| {
            let entry = entry.trim_start_matches("./").trim_end_matches("/**").trim_end_matches('/');
            let pattern = Pattern::new(entry).ok();
            let names = |part: &Path| {
                part == Path::new(entry) || pattern.as_ref().is_some_and(|glob| glob.matches_path_with(part, options))
            };
            entry == "." || Path::new(path).ancestors().filter(|part| !part.as_os_str().is_empty()).any(names)
        };
        self.0.is_empty() || !path.starts_with("../") && self.0.iter().any(within)
    }
}
