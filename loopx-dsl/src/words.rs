//! Parts of the model, written again in the spec's own words.

use crate::model::*;

impl Spec {
    pub(crate) fn term_text(&self, term: &Term) -> String {
        let root = self.root_name(term.root);
        let columns = term.columns.iter().map(|&(of, column)| &self[of].columns[column.0].name);
        std::iter::once(root).chain(columns).map(|name| name.text.as_str()).collect::<Vec<_>>().join(".")
    }

    pub fn condition_text(&self, condition: &Condition) -> String {
        let within = |inner: &Condition| match self.condition_text(inner) {
            text if tightness(inner) <= tightness(condition) && tightness(inner) < NOT => format!("({text})"),
            text => text,
        };
        let joined = |parts: &[Condition], word| parts.iter().map(within).collect::<Vec<_>>().join(word);
        match condition {
            Condition::Always(value) => value.to_string(),
            Condition::Holds(term) => self.term_text(term),
            Condition::Refused(decision) => format!("{}.refused", self[*decision].name.text),
            Condition::OneOf(term, of, variants) => {
                let names: Vec<_> = variants.iter().map(|&v| self.variant(*of, v).name.text.as_str()).collect();
                match names[..] {
                    [only] => format!("{} == {only}", self.term_text(term)),
                    _ => format!("{} in [{}]", self.term_text(term), names.join(", ")),
                }
            }
            Condition::Not(inner) => match &**inner {
                Condition::OneOf(term, of, variants) if variants.len() == 1 => {
                    format!("{} != {}", self.term_text(term), self.variant(*of, variants[0]).name.text)
                }
                _ => format!("not {}", within(inner)),
            },
            Condition::And(parts) => joined(parts, " and "),
            Condition::Or(parts) => joined(parts, " or "),
            Condition::Implies(premise, conclusion) => format!("{} implies {}", within(premise), within(conclusion)),
        }
    }

    pub fn outcome_text(&self, decision: &Decision, outcome: &Outcome) -> String {
        match (outcome, &decision.result) {
            (Outcome::Bool(value), _) => value.to_string(),
            (Outcome::Variant(variant), Type::Enum(of)) => self.variant(*of, *variant).name.text.clone(),
            (Outcome::Variant(_), _) => unreachable!("only a decision that gives an enum has variants"),
            (Outcome::Term(term), _) => self.term_text(term),
            (Outcome::Refuse(why), _) => format!("refuse {why:?}"),
        }
    }

    pub fn type_text(&self, ty: &Type) -> String {
        match ty {
            Type::Bool => "bool".into(),
            Type::Int => "int".into(),
            Type::Decimal => "decimal".into(),
            Type::Text => "text".into(),
            Type::Duration => "duration".into(),
            Type::Time => "time".into(),
            Type::Path => "path".into(),
            Type::Enum(of) => self[*of].name.text.clone(),
            Type::Record(of) => self[*of].name.text.clone(),
            Type::List(item) => format!("[{}]", self.type_text(item)),
            Type::Checked(Meaning::Template(params)) => format!("text({})", self[*params].name.text),
            Type::Checked(Meaning::Pattern(_)) => "pattern".into(),
            Type::Checked(Meaning::Command) => "command".into(),
            Type::Checked(Meaning::Setting) => "setting".into(),
            Type::Checked(Meaning::Field(_)) => "field".into(),
            Type::Checked(Meaning::State(_)) => "state".into(),
        }
    }

    /// `todo.priority`
    pub fn origin_text(&self, origin: &Origin) -> String {
        let (source, at, window) = match *origin {
            Origin::Setting(setting) => return format!("setting.{}", self[setting].name.text),
            Origin::Reading(source, at, window) => (source, at, window),
        };
        let window = match window {
            None => String::new(),
            Some(Window::Const(constant)) => format!("({})", self[constant].name.text),
            Some(Window::Setting(setting)) => format!("({})", self[setting].name.text),
        };
        format!("{}.{}{window}", self[source].name.text, self[source].readings[at].name.text)
    }

    /// A single value as a person types it: text without quotes, a variant by any of its names.
    pub fn parse_value(&self, text: &str, ty: &Type) -> Option<Value> {
        match (ty, number(text)) {
            (Type::Bool, _) => text.to_lowercase().parse().ok().map(Value::Bool),
            (Type::Text | Type::Path, _) => Some(Value::Text(text.to_owned())),
            (&Type::Enum(of), _) => {
                let variants = || self[of].variants.iter();
                let on_wire = |variant: &Variant| variant.wire == text || variant.aliases.iter().any(|it| it == text);
                let at =
                    variants().position(|variant| variant.name.text == text).or_else(|| variants().position(on_wire));
                at.map(|at| Value::Variant(of, VariantId(at)))
            }
            (Type::Decimal, Some((_, Value::Int(whole)))) => Some(Value::Decimal(whole as f64)),
            (_, number) => number.filter(|(found, _)| found == ty).map(|(_, value)| value),
        }
    }

    /// The file that a text was taken from.
    pub fn quoted_file(&self, text: &str) -> Option<&str> {
        self.quoted_files.get(text).filter(|_| !text.is_empty()).map(|&file| self[file].name.as_str())
    }

    /// Every value of `bool` or an enum, in order.
    pub fn value_texts(&self, ty: &Type) -> Vec<String> {
        self.domain(ty).iter().map(|value| self.value_text(value)).collect()
    }

    pub fn value_text(&self, value: &Value) -> String {
        match value {
            Value::Bool(value) => value.to_string(),
            Value::Int(value) => value.to_string(),
            Value::Decimal(value) => format!("{value:?}"),
            Value::Text(text) => match self.quoted_file(text) {
                Some(name) => format!("file {name:?}"),
                None => format!("{text:?}"),
            },
            Value::Duration { millis } => {
                let fits = |(_, size): &&(&str, u64)| millis % size == 0 && millis >= size;
                let (unit, size) = DURATION_UNITS.iter().find(fits).unwrap_or(&("s", 1000));
                format!("{}{unit}", millis / size)
            }
            Value::Variant(of, variant) => self.variant(*of, *variant).name.text.clone(),
            Value::List(items) => {
                format!("[{}]", items.iter().map(|item| self.value_text(item)).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// Each unit with its length in milliseconds, the longest first.
const DURATION_UNITS: [(&str, u64); 5] = [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];

/// An `int`, `decimal` or `duration` literal.
pub(crate) fn number(text: &str) -> Option<(Type, Value)> {
    let plain = text.replace('_', "");
    let (digits, unit) = plain.split_at(plain.find(char::is_alphabetic).unwrap_or(plain.len()));
    match unit {
        "" if digits.contains('.') => {
            digits.parse().ok().filter(|size: &f64| size.is_finite()).map(|size| (Type::Decimal, Value::Decimal(size)))
        }
        "" => digits.parse().ok().map(|size| (Type::Int, Value::Int(size))),
        _ => DURATION_UNITS.iter().find(|(known, _)| *known == unit).and_then(|(_, millis)| {
            Some((Type::Duration, Value::Duration { millis: digits.parse::<u64>().ok()?.checked_mul(*millis)? }))
        }),
    }
}

const NOT: u8 = 3;

fn tightness(condition: &Condition) -> u8 {
    match condition {
        Condition::Implies(..) => 0,
        Condition::Or(_) => 1,
        Condition::And(_) => 2,
        _ => NOT,
    }
}
