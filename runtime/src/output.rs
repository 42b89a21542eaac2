//! One typed reply, in any of the three formats.

use std::fmt::Write;

use loopx_generated::Format;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::text::{one_line, printable};
use crate::{Error, Result};

/// What a command answers. It serializes as an object, to which `ok` is added.
pub trait Reply: Serialize {
    fn ok(&self) -> bool {
        true
    }

    fn exit_code(&self) -> u8 {
        u8::from(!self.ok())
    }

    /// The command has already written all that it has to say.
    fn is_printed(&self) -> bool {
        false
    }

    /// The reply for a person.
    fn markdown(&self) -> String {
        outline(&to_value(self))
    }
}

/// What the process prints, and how it exits.
#[derive(Debug, Default)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
}

impl Output {
    pub fn of(format: Format, reply: Result<impl Reply>) -> Output {
        match reply {
            Ok(reply) if reply.is_printed() => Output { exit_code: reply.exit_code(), ..Output::default() },
            Ok(reply) => {
                let stdout = match format {
                    Format::Markdown => format!("{}\n", printable(&reply.markdown()).trim_end()),
                    _ => data(format, reply.ok(), to_value(&reply)),
                };
                Output { stdout, stderr: String::new(), exit_code: reply.exit_code() }
            }
            Err(error) => Output::failure(format, &error),
        }
    }

    fn failure(format: Format, error: &Error) -> Output {
        let mut output = Output { exit_code: error.exit_code(), ..Output::default() };
        if format == Format::Markdown || matches!(error, Error::Usage(_)) {
            output.stderr = format!("error: {}\n", printable(&error.to_string()));
        } else {
            output.stdout = data(format, false, serde_json::json!({ "error": error.to_string() }));
        }
        output
    }
}

fn data(format: Format, ok: bool, reply: Value) -> String {
    let mut fields = Map::from_iter([("ok".to_owned(), ok.into())]);
    if let Value::Object(rest) = reply {
        fields.extend(rest);
    }
    match format {
        Format::Yaml => serde_yaml::to_string(&fields).expect("JSON is YAML"),
        _ => format!("{}\n", Value::Object(fields)),
    }
}

pub fn to_value(value: &(impl Serialize + ?Sized)) -> Value {
    serde_json::to_value(value).expect("replies have text keys")
}

/// The bytes that a reply takes as JSON, with its `ok` and its newline.
pub fn json_size(reply: &impl Serialize) -> usize {
    serde_json::to_vec(reply).expect("replies have text keys").len() + r#""ok":false, "#.len()
}

/// A nested list of the fields that say something.
pub fn outline(value: &Value) -> String {
    let mut text = String::new();
    write_outline(&mut text, value, 0);
    text
}

fn write_outline(text: &mut String, value: &Value, depth: usize) {
    let entries: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (format!("{key}:"), value)).collect(),
        Value::Array(items) => (1..).zip(items).map(|(n, item)| (format!("{n}."), item)).collect(),
        _ => Vec::new(),
    };
    let indent = "  ".repeat(depth);
    for (label, value) in entries {
        let _ = match value {
            Value::Null => Ok(()),
            Value::Array(items) if items.is_empty() => Ok(()),
            Value::Array(_) | Value::Object(_) => {
                let _ = writeln!(text, "{indent}- {label}");
                write_outline(text, value, depth + 1);
                Ok(())
            }
            Value::String(words) => writeln!(text, "{indent}- {label} {words}"),
            scalar => writeln!(text, "{indent}- {label} {scalar}"),
        };
    }
}

/// A Markdown table with aligned columns.
pub fn table<const N: usize>(heads: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let cell = |text: String| one_line(&text).replace('|', "\\|");
    let mut lines = vec![heads.map(str::to_owned)];
    lines.extend(rows.into_iter().map(|row| row.map(cell)));
    let widths: [usize; N] = std::array::from_fn(|i| lines.iter().map(|row| row[i].chars().count()).max().unwrap_or(0));
    lines.insert(1, widths.map(|width| "-".repeat(width)));
    let line = |row: &[String; N]| {
        let cells: Vec<_> = row.iter().zip(widths).map(|(text, width)| format!("{text:width$}")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    lines.iter().map(line).collect()
}
