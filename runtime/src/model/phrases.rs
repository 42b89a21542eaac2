//! Fills the `{placeholders}` of the spec's messages and commands, so that each printed command runs as it stands.

use loopx_generated::support::{Decided, Refusal};

use super::{AgentId, Error, Result, TodoId, failure, quoted, shell_line};

#[derive(Clone, Debug)]
pub struct Phrases {
    values: Vec<(&'static str, String)>,
}

impl Phrases {
    /// `global_args` are the flags without which another call would not find the same project.
    pub fn new(global_args: &[String]) -> Self {
        let program = format!("loopx {}", shell_line(global_args));
        Phrases { values: vec![("loopx", program.trim_end().to_owned())] }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.values.push((name, value.to_string()));
        self
    }

    /// `{name}` becomes the flag once for each value, or nothing.
    pub fn flag(self, name: &'static str, flag: &str, values: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let words: Vec<_> = values.into_iter().map(|value| format!("{flag} {}", quoted(value.as_ref()))).collect();
        self.with(name, words.join(" "))
    }

    /// Gives `{goal}`, and `{who}` without an agent.
    pub fn goal(self, goal: &str) -> Self {
        self.flag("goal", "--goal-id", [goal]).flag("who", "--goal-id", [goal])
    }

    pub fn agent(self, agent: &AgentId) -> Self {
        let who = format!("{} --agent-id {}", self.fill("{goal}"), quoted(agent));
        self.with("who", who)
    }

    /// Gives `{todo}`, the flag, and `{todo_id}`.
    pub fn todo(self, id: Option<&TodoId>) -> Self {
        self.flag("todo", "--todo-id", id).with("todo_id", id.map(TodoId::to_string).unwrap_or_default())
    }

    /// Gives `{capabilities}`.
    pub fn capabilities(self, names: &[String]) -> Self {
        self.flag("capabilities", "--available-capability", names)
    }

    /// One pass, so that braces in a value stay text. An empty value takes the space before it along.
    pub fn fill(&self, template: &str) -> String {
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let known = piece.split_once('}').and_then(|(name, rest)| {
                self.values.iter().rev().find(|(known, _)| *known == name).map(|(_, value)| (value.as_str(), rest))
            });
            match known {
                Some((value, rest)) => {
                    if value.is_empty() && text.ends_with(' ') {
                        text.pop();
                    }
                    text.extend([value, rest]);
                }
                None => text.extend(["{", piece]),
            }
        }
        text
    }

    /// A whole command line that prints JSON, from the words after the program's name.
    pub fn json_command(&self, template: &str) -> String {
        self.fill(&format!("{{loopx}} --format json {template}"))
    }

    /// The refusal of an agent that the goal of these phrases has not registered.
    pub fn unregistered(self, agent: &AgentId) -> Error {
        let command = self.registering(agent);
        failure!(Refused, "the agent `{agent}` is not registered; register it with `{command}`")
    }

    pub fn registering(self, agent: &AgentId) -> String {
        self.agent(agent).fill("{loopx} register-agent {who} --execute")
    }

    /// A decision's value, or its refusal in these words.
    pub fn obey<T>(&self, decided: Result<Decided<T>, Refusal>) -> Result<T> {
        let refused =
            |Refusal { why, rule }| Error { rule: Some(Box::new(rule)), ..failure!(Refused, "{}", self.fill(why)) };
        decided.map(|decided| decided.value).map_err(refused)
    }
}
