//! `--explain`: the facts, each rule that fired, and why the rules above it did not.

use std::fmt::Write;

use loopx_generated::support::Explanation;
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Serialize)]
pub struct Explained {
    facts: Map<String, Value>,
    decisions: Vec<Explanation>,
}

impl Explained {
    pub fn new(facts: Vec<(&'static str, String)>, decisions: Vec<Explanation>) -> Explained {
        let typed = |text: String| text.parse().unwrap_or(Value::String(text));
        Explained { facts: facts.into_iter().map(|(name, value)| (name.to_owned(), typed(value))).collect(), decisions }
    }

    pub fn markdown(&self) -> String {
        let mut text = format!("\n## Facts\n\n{}", crate::output::outline(&Value::Object(self.facts.clone())));
        for Explanation { decision, value, rule, passed_over } in &self.decisions {
            let _ = write!(text, "\n## {decision} = {value}\n\n");
            for miss in passed_over {
                let _ = writeln!(text, "- not {}: needs `{}`", miss.rule.name, miss.because);
            }
            let _ = writeln!(text, "- **{}** fired ({}:{})", rule.name, rule.file, rule.line);
        }
        text
    }
}
