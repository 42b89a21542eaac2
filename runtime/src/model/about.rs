//! The values for the spec's templates, so that each printed command runs as it stands.

use loopx_generated::{AboutAgent, AboutGoal, AboutProject, AboutRun, AboutTick, AboutTodo, AboutTurn, REGISTER_AGENT};

use super::{AgentId, Error, TodoId, TurnKey, failure, shell_line};

/// A set of the spec's parameters: a text from anything that prints, and a flag from any number of those.
macro_rules! given {
    ($set:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {
        loopx_generated::$set { $($field: loopx_generated::support::Given::given(given!(@ $field $($value)?))),* }
    };
    (@ $field:ident) => { $field };
    (@ $field:ident $value:expr) => { $value };
}
pub(crate) use given;

/// The project, and perhaps the goal and the agent, that a printed command is for.
#[derive(Clone, Debug)]
pub struct About {
    loopx: String,
    goal: Option<String>,
    agent: Option<AgentId>,
}

impl About {
    /// `global_args` are the flags without which another call would not find the same project.
    pub fn new(global_args: &[String]) -> Self {
        let loopx = format!("loopx {}", shell_line(global_args)).trim_end().to_owned();
        About { loopx, goal: None, agent: None }
    }

    pub fn in_json(self) -> Self {
        About { loopx: self.loopx + " --format json", ..self }
    }

    pub fn with_goal(self, goal: &str) -> Self {
        About { goal: Some(goal.to_owned()), ..self }
    }

    pub fn with_agent(self, agent: &AgentId) -> Self {
        About { agent: Some(agent.clone()), ..self }
    }

    pub fn project(&self) -> AboutProject {
        given!(AboutProject { loopx: &self.loopx })
    }

    pub fn goal(&self) -> AboutGoal {
        given!(AboutGoal { about_project: self.project(), goal: &self.goal })
    }

    pub fn agent(&self) -> AboutAgent {
        given!(AboutAgent { about_goal: self.goal(), agent: &self.agent })
    }

    pub fn todo(&self, id: Option<&TodoId>) -> AboutTodo {
        given!(AboutTodo { about_goal: self.goal(), todo: id, todo_id: id.map_or("", |id| id) })
    }

    pub fn tick(&self, instance: &str) -> AboutTick {
        given!(AboutTick { about_agent: self.agent(), turn: [instance], instance })
    }

    pub fn turn(&self, key: &TurnKey) -> AboutTurn {
        given!(AboutTurn { about_agent: self.agent(), turn_key: [key] })
    }

    pub fn run(&self, capabilities: &[String], higher_caps: &str) -> AboutRun {
        given!(AboutRun { about_agent: self.agent(), capabilities, higher_caps })
    }

    /// The refusal of an agent that the goal has not registered.
    pub fn unregistered(self, agent: &AgentId) -> Error {
        let command = REGISTER_AGENT.fill(&self.with_agent(agent).agent());
        failure!(Refused, "the agent `{agent}` is not registered; register it with `{command}`")
    }
}
