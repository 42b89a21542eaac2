//! `loopxc eval`: one decision for the facts on the command line.

use std::path::PathBuf;

use anyhow::Result;
use loopx_dsl::eval::{Clash, Evaluation, Facts, Verdict, numbers_behind};
use loopx_dsl::model::*;
use loopx_dsl::suggestion;
use serde::Serialize;

use crate::diagnostics::sound;
use crate::terminal::{Format, Usage, inert, say};

#[derive(clap::Args)]
pub struct Eval {
    /// The spec's folder (`spec` if left out), then FACT=VALUE for each fact that the decision reads
    #[arg(value_name = "[DIR] FACT=VALUE")]
    words: Vec<String>,
    /// The decision or lifecycle
    #[arg(long)]
    name: String,
    /// Take each fact that is left out as false, 0 or its first variant
    #[arg(long)]
    defaults: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Answer<'a> {
    /// A variant's name or a `bool`; null if the rule refuses or none matches.
    value: serde_json::Value,
    rule: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refused: Option<&'a str>,
    skipped: Vec<Skipped<'a>>,
    /// The other decisions that it reads.
    uses: Vec<Used<'a>>,
}

#[derive(Serialize)]
struct Skipped<'a> {
    rule: &'a str,
    because: Vec<String>,
}

#[derive(Serialize)]
struct Used<'a> {
    decision: &'a str,
    value: serde_json::Value,
    rule: Option<&'a str>,
}

impl Eval {
    /// Returns whether a rule matches.
    pub fn run(self) -> Result<bool> {
        let (dir, words) = match self.words.split_first() {
            Some((dir, rest)) if !dir.contains('=') || std::path::Path::new(dir).is_dir() => (PathBuf::from(dir), rest),
            _ => (PathBuf::from("spec"), &self.words[..]),
        };
        let compiled = loopx_dsl::resolve(crate::sources::read(&dir)?);
        let Some(spec) = sound(&compiled, &dir) else { return Ok(false) };
        let decisions = spec.decisions.iter().map(|decision| decision.name.text.as_str());
        let id = DecisionId(find(&self.name, "a decision", decisions.collect())?);
        let mut facts = read_facts(spec, spec[id].facts, words)?;
        let numbers_behind =
            |facts: &Facts| numbers_behind(spec, spec[id].facts, facts).map_err(|it| clash(spec, facts, it));
        let numbers = numbers_behind(&facts)?;
        if self.defaults {
            facts.extend(numbers);
        }
        let evaluation = loop {
            match Evaluation::new(spec, &facts, [Root::Decision(id)]) {
                Ok(evaluation) => break evaluation,
                Err(missing) if self.defaults => {
                    facts.extend(missing.into_iter().map(|fact| (fact, blank(spec, fact))))
                }
                Err(missing) => return Err(ask_for(spec, &missing).into()),
            }
        };
        numbers_behind(&facts)?;
        let answer = answer(spec, &evaluation, id);
        say(&if self.format == Format::Json {
            serde_json::to_string_pretty(&answer)?
        } else {
            answer.text(spec, &evaluation, id)
        })?;
        Ok(answer.rule.is_some())
    }
}

fn find(name: &str, what: &str, known: Vec<&str>) -> Result<usize, Usage> {
    known.iter().position(|known| *known == name).ok_or_else(|| unknown(name, what, known))
}

fn unknown(name: &str, what: &str, known: Vec<&str>) -> Usage {
    let help = suggestion(name, known).map(|help| format!("; {help}")).unwrap_or_default();
    Usage(format!("`{name}` is not {what}{help}"))
}

fn read_facts(spec: &Spec, set: FactSetId, words: &[String]) -> Result<Facts, Usage> {
    let (known, mut facts) = (spec.facts_within(set), Facts::new());
    for word in words {
        let (name, text) = word.split_once('=').ok_or_else(|| Usage(format!("expected FACT=VALUE, found `{word}`")))?;
        let names = known.iter().map(|&fact| spec[fact].name.text.as_str()).collect();
        let fact = known[find(name, &format!("a fact of `{}`", spec[set].name.text), names)?];
        if let FactKind::Defined(condition) = &spec[fact].kind {
            return Err(Usage(format!("`{name}` is short for `{}`; give those facts", spec.condition_text(condition))));
        }
        let value = spec.parse_value(text, spec.fact_type(fact)).ok_or_else(|| {
            let values = spec.value_texts(spec.fact_type(fact));
            let what = if values.is_empty() { "a whole number".to_owned() } else { format!("a value of `{name}`") };
            unknown(text, &what, values.iter().map(String::as_str).collect())
        })?;
        if facts.insert(fact, value).is_some() {
            return Err(Usage(format!("`{name}` is given twice")));
        }
    }
    Ok(facts)
}

fn clash(spec: &Spec, facts: &Facts, clash: Clash) -> anyhow::Error {
    let words = clash.facts.iter().map(|fact| format!("{}={}", spec[*fact].name.text, spec.value_text(&facts[fact])));
    let words = words.collect::<Vec<_>>().join(" ");
    let sentences: Vec<_> = clash.assumptions.iter().map(|claim| format!("{:?}", claim.name.text)).collect();
    match sentences.len() {
        0 => anyhow::anyhow!("no numbers give these facts together: {words}"),
        _ => anyhow::anyhow!("these facts break the assumption {}: {words}", sentences.join(" or ")),
    }
}

fn blank(spec: &Spec, fact: FactId) -> Value {
    spec.domain(spec.fact_type(fact)).into_iter().next().unwrap_or(Value::Int(0))
}

fn ask_for(spec: &Spec, missing: &[FactId]) -> Usage {
    let words = missing.iter().map(|&fact| format!("{}={}", spec[fact].name.text, spec.value_text(&blank(spec, fact))));
    Usage(format!("facts are missing; give them, or let --defaults add: {}", words.collect::<Vec<_>>().join(" ")))
}

fn answer<'a>(spec: &'a Spec, evaluation: &'a Evaluation, id: DecisionId) -> Answer<'a> {
    let used = |id: DecisionId| {
        let decided = evaluation.decided(id);
        let value = match &decided.verdict {
            Verdict::Value(Value::Bool(value)) => (*value).into(),
            Verdict::Value(value) => spec.value_text(value).into(),
            Verdict::Refused(_) | Verdict::Gap => serde_json::Value::Null,
        };
        Used { decision: &spec[id].name.text, value, rule: decided.rule.map(|at| &*spec[id].rules[at].name.text) }
    };
    let others = spec.needs(spec.reads(Root::Decision(id))).into_iter();
    let Used { value, rule, .. } = used(id);
    Answer {
        value,
        rule,
        refused: if let Verdict::Refused(why) = &evaluation.decided(id).verdict { Some(why) } else { None },
        skipped: evaluation
            .skipped(id)
            .into_iter()
            .map(|(rule, because)| Skipped { rule: &rule.name.text, because })
            .collect(),
        uses: others.filter_map(|root| if let Root::Decision(id) = root { Some(used(id)) } else { None }).collect(),
    }
}

impl Answer<'_> {
    fn text(&self, spec: &Spec, evaluation: &Evaluation, id: DecisionId) -> String {
        let line = |name: &str, value: &serde_json::Value, rule: Option<&str>| match (rule, value) {
            (None, _) => format!("{name}: no rule matches"),
            (Some(rule), serde_json::Value::Null) => format!("{name} refuses, by rule `{rule}`"),
            (Some(rule), _) => format!("{name} = {}, by rule `{rule}`", value.to_string().trim_matches('"')),
        };
        let mut lines = vec![line(&spec[id].name.text, &self.value, self.rule)];
        if let Some(rule) = evaluation.decided(id).rule.map(|at| &spec[id].rules[at]) {
            let (file, number) = spec.place(rule.name.span);
            lines[0] += &inert(&format!(" ({file}:{number})"));
        }
        lines.extend(self.refused.map(|why| format!("  {}", inert(why))));
        if !self.skipped.is_empty() {
            lines.push("\nEarlier rules do not match, because:".to_owned());
        }
        let width = self.skipped.iter().map(|skipped| skipped.rule.len()).max().unwrap_or(0).min(40);
        lines.extend(self.skipped.iter().map(|it| format!("  {:width$}  {}", it.rule, it.because.join(", "))));
        if !self.uses.is_empty() {
            lines.push("\nIt reads:".to_owned());
        }
        lines.extend(self.uses.iter().map(|used| format!("  {}", line(used.decision, &used.value, used.rule))));
        lines.join("\n")
    }
}
