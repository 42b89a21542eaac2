//! Ids. Each has a type of its own, so that none is taken for another.

use loopx_generated::{AGENT_ID_MAX_CHARS, GOAL_ID_MAX_CHARS};
use serde::{Deserialize, Serialize};

use super::{Result, refuse};

macro_rules! id {
    ($($(#[$about:meta])* $name:ident,)*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(derive_more::Display, derive_more::Deref, derive_more::AsRef, derive_more::From, derive_more::FromStr)]
        #[deref(forward)]
        #[as_ref(str)]
        #[from(String, &str)]
        pub struct $name(String);
    )*};
}

id! {
    GoalId,
    AgentId,
    TodoId,
    /// A governed turn, by a hash of what it was planned as.
    TurnKey,
    /// A turn or a tick among those of its agent. The caller may choose it.
    InstanceId,
}

impl GoalId {
    /// It names a folder, so it can hold nothing that a path would misread.
    pub fn checked(id: &str) -> Result<GoalId> {
        if !is_word(id, GOAL_ID_MAX_CHARS, "._-") {
            refuse!(
                "`{id}` is not a goal id, and could escape its folder; use up to {GOAL_ID_MAX_CHARS} \
                 letters, digits, `.`, `_` and `-`"
            );
        }
        Ok(id.into())
    }
}

impl AgentId {
    /// As it is stored.
    pub fn checked(typed: &str) -> Result<AgentId> {
        let id = typed.split_whitespace().collect::<Vec<_>>().join("-").to_lowercase();
        if !is_word(&id, AGENT_ID_MAX_CHARS, "_.:@-") || id.starts_with(|c: char| c.is_ascii_digit()) {
            let more = AGENT_ID_MAX_CHARS - 1;
            refuse!("`{typed}` is not an agent id; use a letter, then up to {more} of a-z 0-9 _ . : @ -");
        }
        Ok(id.into())
    }
}

impl TodoId {
    pub const PREFIX: &str = "todo_";

    pub fn random() -> TodoId {
        format!("{}{:012x}", Self::PREFIX, fastrand::u64(..1 << 48)).into()
    }
}

/// Whether an id from outside can stand in a printed command as it is.
pub fn is_safe_name(name: &str) -> bool {
    is_word(name, 128, "_-")
}

fn is_word(text: &str, max_chars: i64, marks: &str) -> bool {
    text.len() as i64 <= max_chars
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}
