//! One typed reply, in any of the three formats.

use std::fmt::Write;

use loopx_generated::Format;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::screen::{PLAIN, Screen};
use crate::model::{Code, Error, Result, flat, json_line, printable, steers, to_value};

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

    pub fn failure(format: Format, Error { code, rule, message }: &Error) -> Output {
        let mut output = Output { exit_code: if *code == Code::Usage { 2 } else { 1 }, ..Output::default() };
        if format == Format::Markdown || *code == Code::Usage {
            output.stderr = format!("error: {}\n", flat(message));
        } else {
            output.stdout = data(format, false, json!({ "error": message, "error_code": code, "refused_by": rule }));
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

/// A message without the addresses among the process's arguments, which it may quote, made flat, if they were misplaced.
pub fn without_addresses(message: &str) -> String {
    std::env::args_os().fold(message.to_owned(), |message, word| {
        let word = flat(&word.to_string_lossy());
        let login = word.split_once("://").filter(|(_, rest)| rest.contains('@'));
        match login.or(word.split_once("password=")) {
            Some((_, secret)) if !secret.is_empty() => message.replace(secret, "…"),
            _ => message,
        }
    })
}
