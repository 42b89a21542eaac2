//! The picture of a decision: its rules in order and, for a lifecycle, the moves that they make.

use std::collections::BTreeSet;

use loopx_dsl::model::*;

use super::picture::{Edge, Node, Picture, RuleRow, Shape, Style};

pub fn picture(spec: &Spec, decision: &Decision) -> Picture {
    let facts = &spec[decision.facts].name.text;
    let mut picture = Picture {
        name: decision.name.text.clone(),
        caption: format!("{facts} → {}; the first rule that matches wins", spec.type_text(&decision.result)),
        rules: decision.rules.iter().map(|rule| row(spec, decision, rule)).collect(),
        ..Picture::default()
    };
    if let (Some(lifecycle), &Type::Enum(states)) = (decision.lifecycle, &decision.result) {
        let (state, event) = (&spec[lifecycle.state].name.text, &spec[lifecycle.event].name.text);
        picture.caption = format!("{facts}: moves {state} on {event}; the first rule that matches wins");
        picture.style = Style::Lifecycle;
        add_moves(&mut picture, spec, decision, lifecycle, states);
    }
    picture
}

fn variant_names(spec: &Spec, fact: FactId, variants: impl IntoIterator<Item = VariantId>) -> String {
    let &Type::Enum(of) = spec.fact_type(fact) else { return String::new() };
    variants.into_iter().map(|variant| spec.variant(of, variant).name.text.as_str()).collect::<Vec<_>>().join(", ")
}

/// `on claim when free`
fn trigger(spec: &Spec, lifecycle: Lifecycle, Transition { on, guard, .. }: &Transition) -> String {
    let events = (!on.is_empty()).then(|| format!("on {}", variant_names(spec, lifecycle.event, on.iter().copied())));
    let guard = (*guard != Condition::Always(true)).then(|| format!("when {}", spec.condition_text(guard)));
    events.into_iter().chain(guard).collect::<Vec<_>>().join(" ")
}

fn or_otherwise(text: String) -> String {
    if text.is_empty() { "otherwise".into() } else { text }
}

fn stays(decision: &Decision, rule: &Rule) -> bool {
    decision.lifecycle.is_some_and(|lifecycle| rule.outcome == Outcome::Term(Term::of(Root::Fact(lifecycle.state))))
}

fn row(spec: &Spec, decision: &Decision, rule: &Rule) -> RuleRow {
    let condition = match (&rule.transition, decision.lifecycle) {
        (Some(transition), Some(lifecycle)) => {
            let from = variant_names(spec, lifecycle.state, transition.from.iter().copied());
            format!("{from} {}", trigger(spec, lifecycle, transition)).trim().to_owned()
        }
        _ if rule.condition == Condition::Always(true) => String::new(),
        _ => spec.condition_text(&rule.condition),
    };
    let outcome = match &rule.outcome {
        Outcome::Refuse(why) => why.clone(),
        _ if stays(decision, rule) => "stay".into(),
        other => spec.outcome_text(decision, other),
    };
    let (name, refuses) = (rule.name.text.clone(), matches!(rule.outcome, Outcome::Refuse(_)));
    RuleRow { name, condition: or_otherwise(condition), outcome, refuses, ..RuleRow::default() }
}

fn add_moves(picture: &mut Picture, spec: &Spec, decision: &Decision, lifecycle: Lifecycle, states: EnumId) {
    let all = |fact| match spec.fact_type(fact) {
        Type::Enum(of) => (0..spec[*of].variants.len()).map(VariantId).collect(),
        _ => Vec::new(),
    };
    let (all_states, all_events) = (all(lifecycle.state), all(lifecycle.event));
    for (index, state) in spec[states].variants.iter().enumerate() {
        picture.nodes.push(Node {
            title: state.name.text.clone(),
            shape: Shape::Main,
            is_start: index == 0,
            ..Node::default()
        });
    }
    // The pairs of a state and an event that an earlier rule takes, whatever the other facts.
    let mut taken = BTreeSet::new();
    let everything = Transition { from: Vec::new(), on: Vec::new(), guard: Condition::Always(true) };
    for (index, rule) in decision.rules.iter().enumerate() {
        let transition = rule.transition.as_ref().unwrap_or(&everything);
        let from = if transition.from.is_empty() { &all_states } else { &transition.from };
        let on = if transition.on.is_empty() { &all_events } else { &transition.on };
        let is_left = |&state: &VariantId| on.iter().any(|&event| !taken.contains(&(state, event)));
        let (left, hidden): (Vec<_>, Vec<_>) = from.iter().copied().partition(is_left);
        if transition.guard == Condition::Always(true) {
            taken.extend(from.iter().flat_map(|&state| on.iter().map(move |&event| (state, event))));
        }
        let sources = match variant_names(spec, lifecycle.state, hidden) {
            _ if !transition.from.is_empty() || left.len() < 2 => left.iter().map(|state| state.0).collect(),
            but if but.is_empty() => vec![stand_in(picture, "any state".into())],
            but => vec![stand_in(picture, format!("any state but {but}"))],
        };
        let target = match &rule.outcome {
            Outcome::Variant(state) => Ok(state.0),
            Outcome::Refuse(_) => Err("refuses"),
            _ if stays(decision, rule) => Err("stays"),
            other => Ok(stand_in(picture, spec.outcome_text(decision, other))),
        };
        for from in sources {
            match target {
                Ok(to) => {
                    let trigger = match trigger(spec, lifecycle, transition) {
                        none if none.is_empty() && !transition.from.is_empty() => "on any event".into(),
                        trigger => or_otherwise(trigger),
                    };
                    let label = format!("{}. {trigger}", index + 1);
                    picture.edges.push(Edge { from, to, label, ..Edge::default() });
                }
                Err(verb) => note(&mut picture.nodes[from].lines, verb, &rule.name.text),
            }
        }
    }
}

fn stand_in(picture: &mut Picture, title: String) -> usize {
    picture.nodes.iter().position(|node| node.title == title).unwrap_or_else(|| {
        picture.nodes.push(Node { title, shape: Shape::Any, ..Node::default() });
        picture.nodes.len() - 1
    })
}

/// A rule that makes no move is named inside its state.
fn note(lines: &mut Vec<String>, verb: &str, rule: &str) {
    match lines.iter_mut().find(|line| line.starts_with(verb)) {
        Some(line) => *line += &format!(", {rule}"),
        None => lines.push(format!("{verb}: {rule}")),
    }
}
