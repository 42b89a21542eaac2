//! One typed reply, in any of the three formats.

use std::fmt::Write;

use loopx_generated::Format;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::screen::{PLAIN, Screen};
use crate::text::{flat, printable, steers};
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

    /// The same, for a reply that has colours or must fit a width.
    fn on_screen(&self, _: Screen) -> String {
        printable(&self.markdown())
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
                    Format::Markdown => format!("{}\n", reply.on_screen(Screen::of_stdout()).trim_end()),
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
            output.stderr = format!("error: {}\n", flat(&error.to_string()));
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
    let yaml = (format == Format::Yaml).then(|| serde_yaml::to_string(&fields).expect("JSON is YAML"));
    // Its writer has no escape for the marks that reorder a line; JSON has, and is YAML too.
    yaml.filter(|yaml| !yaml.contains(|c| steers(c) && c != '\n')).unwrap_or_else(|| json_line(&fields))
}

/// JSON must escape only the first 32 of the characters that steer a terminal.
fn json_line(value: &impl Serialize) -> String {
    let mut line = serde_json::to_string(value).expect("replies have text keys");
    if line.contains(steers) {
        line = line.chars().map(|c| if steers(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect();
    }
    line + "\n"
}

/// A line on standard error. If that is closed, the command still does its work.
pub fn note(text: &str) {
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{}\n", flat(text)).as_bytes());
}

pub fn to_value(value: &(impl Serialize + ?Sized)) -> Value {
    serde_json::to_value(value).expect("replies have text keys")
}

/// The bytes that a reply takes as JSON, with its `ok` and its newline.
pub fn json_size(reply: &impl Serialize) -> usize {
    json_line(reply).len() + r#""ok":false,"#.len()
}

/// A nested list of the fields that say something.
pub fn outline(value: &Value) -> String {
    let mut text = String::new();
    write_outline(&mut text, value, 0);
    text
}

fn write_outline(text: &mut String, value: &Value, depth: usize) {
    let entries: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (format!(" {}:", flat(key)), value)).collect(),
        Value::Array(items) => {
            let label =
                |n, item: &Value| if item.is_object() || item.is_array() { format!(" {n}.") } else { String::new() };
            (1..).zip(items).map(|(n, item)| (label(n, item), item)).collect()
        }
        _ => Vec::new(),
    };
    let indent = "  ".repeat(depth);
    for (label, value) in entries {
        let _ = match value {
            Value::Null => Ok(()),
            Value::Array(items) if items.is_empty() => Ok(()),
            Value::Object(fields) if fields.is_empty() => Ok(()),
            Value::Array(_) | Value::Object(_) => {
                let _ = writeln!(text, "{indent}-{label}");
                write_outline(text, value, depth + 1);
                Ok(())
            }
            Value::String(words) => writeln!(text, "{indent}-{label} {}", flat(words)),
            scalar => writeln!(text, "{indent}-{label} {scalar}"),
        };
    }
}

/// A table that is neither coloured nor cut, for cells that hold paths or commands.
pub fn table<const N: usize>(heads: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    Screen::ENDLESS.table(heads, rows.into_iter().map(|row| row.map(|text| (PLAIN, text))))
}
