//! Pictures as a Mermaid state diagram. Several become its composite states.

use super::picture::{Mark, Node, Picture, Shape, Style};
use super::{Ids, svg};
use crate::text::{plain, wrap};

const COLUMNS: usize = 40;

/// Mermaid refuses a longer text, unless the page that shows it says otherwise.
const MAX_CHARS: usize = 50_000;

pub fn render(pictures: &[Picture]) -> String {
    let whole = diagram(&pictures.iter().collect::<Vec<_>>());
    if whole.len() <= MAX_CHARS || pictures.len() == 1 {
        return whole;
    }
    let others: Vec<_> = pictures.iter().filter(|picture| picture.style != Style::Decision).collect();
    diagram(&others) + "  %% The decisions' rules would pass Mermaid's size limit. Draw each with --name.\n"
}

fn diagram(pictures: &[&Picture]) -> String {
    let mut ids = Ids::default();
    let mut classes = Vec::new();
    let mut lines = Vec::new();
    for picture in pictures {
        if pictures.len() > 1 && picture.style == Style::Decision {
            lines.push(format!("state \"{}\" as {}", listed_rules(picture), ids.claim(&picture.name)));
            continue;
        }
        let own = statements(picture, &mut ids, &mut classes);
        if pictures.len() == 1 {
            lines.extend(own);
        } else if !own.is_empty() {
            lines.push(format!("state \"{}\" as {} {{", escape(&picture.name), ids.claim(&picture.name)));
            lines.extend(own.iter().map(|line| format!("  {line}")));
            lines.push("}".into());
        }
    }
    // Mermaid would wrap the lines again, after a word or two.
    lines.push(r#"%%{init: {"state": {"wrappingWidth": 400}, "flowchart": {"wrappingWidth": 400}}}%%"#.into());
    classes.sort();
    for (index, members) in classes.chunk_by(|a, b| a.0 == b.0).enumerate() {
        let ((fill, line), _) = members[0];
        lines.push(format!("classDef look{index} fill:{fill},stroke:{line},color:#1f2328"));
        lines.push(format!(
            "class {} look{index}",
            members.iter().map(|(_, id)| id.as_str()).collect::<Vec<_>>().join(",")
        ));
    }
    lines.iter().fold("stateDiagram-v2\n".into(), |text: String, line| format!("{text}  {line}\n"))
}

fn statements(
    picture: &Picture,
    ids: &mut Ids,
    classes: &mut Vec<((&'static str, &'static str), String)>,
) -> Vec<String> {
    let (nodes, edges) = picture.flattened();
    let names: Vec<_> = nodes.iter().map(|node| ids.claim(&node.title)).collect();
    let mut lines = Vec::new();
    if matches!(picture.style, Style::Lifecycle | Style::Values) {
        lines.push("direction LR".into());
    }
    for (node, name) in nodes.iter().zip(&names) {
        lines.push(format!("state \"{}\" as {name}", label(node)));
        classes.push((svg::light_colours(node.shape, node.mark), name.clone()));
    }
    for (node, name) in nodes.iter().zip(&names) {
        lines.extend(node.is_start.then(|| format!("[*] --> {name}")));
        lines
            .extend((node.shape == Shape::Final && picture.style == Style::Machine).then(|| format!("{name} --> [*]")));
    }
    for edge in &edges {
        let label = wrapped(&marked(edge.mark, &edge.label));
        let colon = if label.is_empty() { "" } else { ": " };
        lines.push(format!("{} --> {}{colon}{label}", names[edge.from], names[edge.to]));
    }
    lines
}

/// Among other pictures, a decision is one box.
fn listed_rules(picture: &Picture) -> String {
    let rules = picture.rules.iter().map(|rule| {
        let outcome = if rule.refuses { "refuse" } else { &rule.outcome };
        format!("<br/><i>{}</i> {} → {}", escape(&rule.name), escape(&rule.condition), escape(outcome))
    });
    format!("<b>{}</b>{}", escape(&picture.name), rules.collect::<String>())
}

fn marked(mark: Mark, text: &str) -> String {
    if mark == Mark::Same { text.into() } else { format!("({}) {text}", mark.word()).trim_end().into() }
}

fn label(node: &Node) -> String {
    let body = node.lines.iter().filter(|line| !line.is_empty()).map(|line| format!("<br/>{}", wrapped(line)));
    format!("<b>{}</b>{}", escape(&marked(node.mark, &node.numbered_title())), body.collect::<String>())
}

fn wrapped(text: &str) -> String {
    wrap(text, COLUMNS).iter().map(|line| escape(line)).collect::<Vec<_>>().join("<br/>")
}

/// Mermaid reads labels as Markdown and HTML, and takes `direction` for a keyword wherever it stands.
fn escape(text: &str) -> String {
    let chars: Vec<char> = plain(text).chars().collect();
    let is_word = |at: Option<usize>| at.and_then(|at| chars.get(at)).is_some_and(|c| c.is_alphanumeric());
    let follows_keyword =
        |at: usize| chars[at.saturating_sub(9)..at].iter().collect::<String>().eq_ignore_ascii_case("direction");
    let escaped = chars.iter().enumerate().map(|(at, &c)| {
        let is_safe = match c {
            '_' | '.' | '-' => is_word(at.checked_sub(1)) && is_word(Some(at + 1)),
            ' ' => !follows_keyword(at),
            _ => c.is_alphanumeric() || ",=!(·→".contains(c) || c == ')' && !chars[0].is_numeric(),
        };
        if is_safe { c.to_string() } else { format!("#{};", u32::from(c)) }
    });
    escaped.collect()
}
