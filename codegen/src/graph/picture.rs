//! What a diagram shows, before it has a format or a layout.

/// A machine, lifecycle, decision or diagram.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub name: String,
    pub caption: String,
    pub style: Style,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// The states of a machine that are proved to take place at most once.
    pub milestones: Vec<String>,
    pub rules: Vec<RuleRow>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    Machine,
    Lifecycle,
    #[default]
    Decision,
    Flow,
    Values,
}

/// What became of a part between two specs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mark {
    #[default]
    Same,
    Added,
    Removed,
    Changed,
}

impl Mark {
    pub fn word(self) -> &'static str {
        match self {
            Mark::Same => "",
            Mark::Added => "added",
            Mark::Removed => "removed",
            Mark::Changed => "changed",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// With its place in the order, from 1.
    Phase(usize),
    #[default]
    Step,
    Final,
    Failure,
    /// A lifecycle's state, or a decision.
    Main,
    /// Stands for several states.
    Any,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Unique in its picture, or in its column.
    pub title: String,
    /// The decision that it is a value of.
    pub column: String,
    pub shape: Shape,
    pub is_start: bool,
    /// A run is suspended there until its question is answered.
    pub waits: bool,
    pub lines: Vec<String>,
    pub exits: Vec<Exit>,
    /// For a final, one for each milestone.
    pub happened: Vec<Happened>,
    pub mark: Mark,
}

impl Node {
    pub fn numbered_title(&self) -> String {
        if let Shape::Phase(number) = self.shape { format!("{number}. {}", self.title) } else { self.title.clone() }
    }
}

/// A failure that ends a run in a state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exit {
    pub name: Option<String>,
    pub outcome: String,
    /// The state that a retry enters, unless it is the one that failed.
    pub retry: Option<String>,
    pub cleanup: Option<String>,
    pub unasked_retries: i64,
    /// One for each milestone.
    pub happened: Vec<Happened>,
    pub mark: Mark,
}

impl Exit {
    pub fn details(&self) -> Vec<String> {
        let details = [
            self.name.clone(),
            self.cleanup.as_ref().map(|state| format!("after {state}")),
            self.retry.as_ref().map(|state| format!("retry from {state}")),
            (self.unasked_retries > 0).then(|| format!("retried unasked, up to {}×", self.unasked_retries)),
        ];
        details.into_iter().flatten().collect()
    }
}

/// Whether a milestone's effect has taken place when a run ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happened {
    Yes,
    OnSomePaths,
    No,
    /// It is what failed.
    Failed,
}

impl Happened {
    pub const ALL: [Self; 4] = [Self::Yes, Self::OnSomePaths, Self::No, Self::Failed];

    pub fn words(self) -> &'static str {
        match self {
            Self::Yes => "done",
            Self::OnSomePaths => "on some paths",
            Self::No => "not done",
            Self::Failed => "failed",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edge {
    /// Positions among the nodes.
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub is_dashed: bool,
    pub mark: Mark,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleRow {
    pub name: String,
    pub condition: String,
    /// The value, or the reason for refusing.
    pub outcome: String,
    pub refuses: bool,
    pub mark: Mark,
}

impl RuleRow {
    /// As it is written, after its sign in a diff.
    pub fn diff_line(&self) -> String {
        let sign = match self.mark {
            Mark::Added => '+',
            Mark::Removed => '-',
            Mark::Same | Mark::Changed => ' ',
        };
        let outcome = if self.refuses { format!("refuse {:?}", self.outcome) } else { self.outcome.clone() };
        format!("{sign} {}: {} => {outcome}", self.name, self.condition)
    }
}

impl Picture {
    /// The rules with their numbers. One that was removed has none.
    pub fn numbered_rules(&self) -> impl Iterator<Item = (Option<usize>, &RuleRow)> {
        self.rules.iter().scan(0, |number, rule| {
            *number += usize::from(rule.mark != Mark::Removed);
            Some(((rule.mark != Mark::Removed).then_some(*number), rule))
        })
    }

    /// The same as plain nodes and edges, for the formats that know nothing else.
    pub fn flattened(&self) -> (Vec<Node>, Vec<Edge>) {
        if self.style == Style::Decision {
            return self.rule_chain();
        }
        let (mut nodes, mut edges) = (self.nodes.clone(), self.edges.clone());
        for (from, node) in self.nodes.iter().enumerate() {
            if self.style == Style::Values {
                nodes[from].title = format!("{} = {}", node.column, node.title);
            }
            nodes[from].lines.extend(self.milestones.contains(&node.title).then(|| "at most once".into()));
            nodes[from].lines.extend(self.happened_lines(&node.happened));
            for exit in &node.exits {
                let (at, mark) = (nodes.len(), exit.mark);
                edges.push(Edge { from, to: at, label: "fails".into(), is_dashed: true, mark });
                let (title, lines) =
                    (exit.outcome.clone(), [exit.details(), self.happened_lines(&exit.happened)].concat());
                nodes.push(Node { title, shape: Shape::Failure, lines, mark, ..Node::default() });
            }
        }
        (nodes, edges)
    }

    fn happened_lines(&self, happened: &[Happened]) -> Vec<String> {
        let line = |wanted: Happened| {
            let names = self.milestones.iter().zip(happened).filter(|(_, it)| **it == wanted);
            let names: Vec<_> = names.map(|(name, _)| name.as_str()).collect();
            (!names.is_empty()).then(|| format!("{}: {}", wanted.words(), names.join(", ")))
        };
        [Happened::Yes, Happened::OnSomePaths].into_iter().filter_map(line).collect()
    }

    fn rule_chain(&self) -> (Vec<Node>, Vec<Edge>) {
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for (number, rule) in self.numbered_rules() {
            let (at, mark) = (nodes.len(), rule.mark);
            let title = number.map_or(rule.name.clone(), |number| format!("{number}. {}", rule.name));
            nodes.push(Node { title, is_start: at == 0, lines: vec![rule.condition.clone()], mark, ..Node::default() });
            let (title, shape, lines) = match rule.refuses {
                true => ("refuse".into(), Shape::Failure, vec![rule.outcome.clone()]),
                false => (rule.outcome.clone(), Shape::Main, Vec::new()),
            };
            nodes.push(Node { title, shape, lines, mark, ..Node::default() });
            edges.extend((at > 0).then(|| Edge { from: at - 2, to: at, label: "no".into(), ..Edge::default() }));
            edges.push(Edge { from: at, to: at + 1, label: "yes".into(), mark, ..Edge::default() });
        }
        (nodes, edges)
    }
}
