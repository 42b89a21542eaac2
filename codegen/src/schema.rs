//! A JSON Schema for each record.
//!
//! Conditions between fields are told in descriptions. Model APIs refuse a schema that has `allOf` at its top.

use std::collections::HashMap;

use heck::ToSnakeCase;
use loopx_dsl::model::*;
use serde_json::{Map, Value as Json, json};

use crate::output::{File, Origin};

/// For each record, relative to the generated crate.
pub fn file_names(spec: &Spec) -> Vec<String> {
    let mut namesakes = HashMap::new();
    let name = |record: &Record| {
        let stem = record.name.text.to_snake_case();
        let earlier = *namesakes.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(0);
        format!("schemas/{stem}{}.json", "_".repeat(earlier))
    };
    spec.records.iter().map(name).collect()
}

pub fn generate(spec: &Spec, origin: &Origin) -> Vec<File> {
    let file = |(of, name): (&Record, String)| {
        let mut schema = Map::new();
        schema.insert("$comment".into(), origin.notice().into());
        schema.insert("title".into(), of.name.text.clone().into());
        schema.extend(record(spec, of));
        File::new(format!("generated/{name}"), format!("{:#}\n", Json::Object(schema)))
    };
    spec.records.iter().zip(file_names(spec)).map(file).collect()
}

fn object<const N: usize>(entries: [(&str, Option<Json>); N]) -> Map<String, Json> {
    entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

fn description(doc: &str, notes: impl IntoIterator<Item = String>) -> Option<Json> {
    let words = doc.split_whitespace().map(String::from).chain(notes).collect::<Vec<_>>();
    (!words.is_empty()).then(|| words.join(" ").into())
}

fn record(spec: &Spec, record: &Record) -> Map<String, Json> {
    let rules = record.requirements.iter().map(|claim| format!("Rule: {}.", claim.name.text));
    let size = record.max_bytes.map(|max| format!("At most {max} bytes of JSON."));
    let required = record.fields.iter().filter(|field| !field.optional && field.default.is_none());
    let properties = record.fields.iter().map(|it| (it.name.text.clone(), Json::Object(field(spec, it))));
    object([
        ("description", description(&record.name.doc, rules.chain(size))),
        ("type", Some("object".into())),
        ("properties", Some(properties.collect())),
        ("required", Some(required.map(|field| field.name.text.as_str()).collect())),
        ("additionalProperties", Some(record.open.into())),
    ])
}

fn field(spec: &Spec, field: &Field) -> Map<String, Json> {
    let when = |words, condition: &Condition| format!("{words} {}.", spec.condition_text(condition));
    let notes = [
        field.required_when.as_ref().map(|condition| when("Required when", condition)),
        field.only_when.as_ref().map(|condition| when("Allowed only when", condition)),
        field.limits.total.map(|total| format!("At most {total} characters in all.")),
    ];
    let notes = meanings(spec, field).into_iter().chain(notes.into_iter().flatten());
    let mut schema = typed(spec, &field.ty, &field.limits, &field.item_limits);
    schema.extend(object([
        ("description", description(&field.name.doc, notes)),
        ("default", field.default.as_ref().map(|default| json(spec, default))),
    ]));
    if field.optional || field.default.is_some() {
        match &mut schema["type"] {
            Json::Array(types) => types.push("null".into()),
            only => *only = json!([only, "null"]),
        }
        if let Some(Json::Array(allowed)) = schema.get_mut("enum") {
            allowed.push(Json::Null);
        }
    }
    schema
}

/// What each documented variant that the field allows stands for.
fn meanings(spec: &Spec, field: &Field) -> Vec<String> {
    let Type::Enum(of) = field.ty else { return Vec::new() };
    let documented = allowed(&spec[of], &field.limits).filter(|variant| !variant.name.doc.is_empty());
    documented.map(|variant| format!("`{}`: {}", variant.wire, variant.name.doc.replace('\n', " "))).collect()
}

fn allowed<'a>(of: &'a Enum, limits: &'a Limits) -> impl Iterator<Item = &'a Variant> {
    let is_allowed = |index| limits.variants.as_ref().is_none_or(|some| some.contains(&VariantId(index)));
    of.variants.iter().enumerate().filter(move |(index, _)| is_allowed(*index)).map(|(_, variant)| variant)
}

fn typed(spec: &Spec, ty: &Type, limits: &Limits, item_limits: &Limits) -> Map<String, Json> {
    let bounded = |name: Json, min: &str, max: &str| {
        let bound = |value: &Option<Value>| value.as_ref().map(|value| json(spec, value));
        object([("type", Some(name)), (min, bound(&limits.min)), (max, bound(&limits.max))])
    };
    let (mut schema, more) = match ty {
        Type::Bool => return object([("type", Some("boolean".into()))]),
        Type::Int => return bounded("integer".into(), "minimum", "maximum"),
        Type::Decimal => return bounded("number".into(), "minimum", "maximum"),
        Type::Duration => return bounded(json!(["number", "string"]), "minimum", "maximum"),
        Type::Time => return object([("type", Some("string".into())), ("format", Some("date-time".into()))]),
        Type::Record(of) => return record(spec, &spec[*of]),
        Type::Enum(of) => {
            let names = allowed(&spec[*of], limits).map(|variant| variant.wire.as_str());
            return object([("type", Some("string".into())), ("enum", Some(names.collect()))]);
        }
        Type::Text | Type::Path | Type::Checked(_) => {
            let pattern = limits.matches.as_ref().map(|pattern| format!("^(?:{pattern})$").into());
            let more = object([("enum", limits.is.as_ref().map(|text| json!([text]))), ("pattern", pattern)]);
            (bounded("string".into(), "minLength", "maxLength"), more)
        }
        Type::List(item) => {
            let own = if matches!(**item, Type::List(_)) { &Limits::default() } else { item_limits };
            let items = typed(spec, item, own, item_limits);
            (bounded("array".into(), "minItems", "maxItems"), object([("items", Some(items.into()))]))
        }
    };
    schema.extend(more);
    schema
}

fn json(spec: &Spec, value: &Value) -> Json {
    match value {
        Value::Bool(value) => json!(value),
        Value::Int(value) => json!(value),
        Value::Decimal(value) => json!(value),
        Value::Text(text) => json!(text),
        Value::Duration { millis } if millis % 1000 == 0 => json!(millis / 1000),
        Value::Duration { millis } => json!(*millis as f64 / 1000.0),
        Value::Variant(of, variant) => json!(spec.variant(*of, *variant).wire),
        Value::List(items) => items.iter().map(|item| json(spec, item)).collect(),
    }
}
