//! Fills the `{placeholders}` of the spec's messages and commands, so that each printed command runs as it stands.

use crate::text::{quoted, shell_line};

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

    pub fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.values.push((name, value.into()));
        self
    }

    /// `{name}` becomes the flag once for each value, or nothing.
    pub fn flag<'v>(self, name: &'static str, flag: &str, values: impl IntoIterator<Item = &'v str>) -> Self {
        let words: Vec<_> = values.into_iter().map(|value| format!("{flag} {}", quoted(value))).collect();
        self.with(name, words.join(" "))
    }

    /// Gives `{goal}`, and `{who}` without an agent.
    pub fn goal(self, goal: &str) -> Self {
        self.flag("goal", "--goal-id", [goal]).flag("who", "--goal-id", [goal])
    }

    pub fn agent(self, agent: &str) -> Self {
        let who = format!("{} --agent-id {}", self.fill("{goal}"), quoted(agent));
        self.with("who", who)
    }

    /// Gives `{todo}`, the flag, and `{todo_id}`.
    pub fn todo(self, id: Option<&str>) -> Self {
        self.flag("todo", "--todo-id", id).with("todo_id", id.unwrap_or_default())
    }

    /// Gives `{capabilities}`.
    pub fn capabilities(self, names: &[String]) -> Self {
        self.flag("capabilities", "--available-capability", names.iter().map(String::as_str))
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
    pub fn unregistered(self, agent: &str) -> crate::Error {
        let command = self.registering(agent);
        crate::Error::Refused(format!("the agent `{agent}` is not registered; register it with `{command}`"))
    }

    pub fn registering(self, agent: &str) -> String {
        self.agent(agent).fill("{loopx} register-agent {who} --execute")
    }

    pub fn refusal(&self, refusal: loopx_generated::support::Refusal) -> crate::Error {
        crate::Error::Refused(self.fill(refusal.why))
    }
}
