//! The keys under which the store finds a todo from another.

use loopx_generated::{Reach, ScopeKind};

use super::{DecisionScope, Todo, TodoId, digest};

/// A key that leads from one todo to others without a scan.
#[derive(Clone, Copy, Debug)]
pub enum Link<'a> {
    /// Unfinished todos that say the same.
    Text(&'a Todo),
    /// Unfinished todos that require a scope of this kind and key.
    Requires(ScopeKind, &'a str),
    /// Undecided gates on this kind and key.
    Asks(ScopeKind, &'a str),
    /// Decided gates whose outcome lasts.
    Decided(ScopeKind, &'a str),
    /// Undecided gates that name this todo.
    About(&'a TodoId),
    /// Todos that wait for this one.
    After(&'a TodoId),
}

impl Link<'_> {
    pub fn key(self) -> String {
        match self {
            Link::Text(todo) => {
                let terms = serde_json::to_string(&todo.gate).expect("terms are plain data");
                format!("text:{}", digest(&[todo.class.as_str(), &todo.text(), &terms]))
            }
            Link::Requires(kind, key) => format!("requires:{kind}:{key}"),
            Link::Asks(kind, key) => format!("asks:{kind}:{key}"),
            Link::Decided(kind, key) => format!("decided:{kind}:{key}"),
            Link::About(id) => format!("about:{id}"),
            Link::After(id) => format!("after:{id}"),
        }
    }
}

impl Todo {
    pub fn link_keys(&self) -> Vec<String> {
        let scope = self.gate.as_ref().and_then(|gate| gate.scope.as_ref());
        if self.completion.is_some() {
            let lasting = scope.filter(|scope| scope.granularity.lasting());
            return lasting.map(|scope| Link::Decided(scope.kind, &scope.key).key()).into_iter().collect();
        }
        let mut keys = vec![Link::Text(self).key()];
        for required in self.scopes() {
            keys.extend([&required.key, DecisionScope::ANY_KEY].map(|key| Link::Requires(required.kind, key).key()));
        }
        if let Some(gate) = &self.gate {
            let by_scope = scope.filter(|_| gate.reach != Reach::Todo);
            keys.extend(by_scope.map(|scope| Link::Asks(scope.kind, &scope.key).key()));
            keys.extend(gate.todo_id.as_ref().map(|id| Link::About(id).key()));
        }
        keys.extend(self.awaited().map(|id| Link::After(id).key()));
        keys.sort();
        keys.dedup();
        keys
    }
}
