//! Keeping secrets and home folders out of text that is stored, exported or told to a host.

use std::borrow::Cow;

use serde_json::Value;

use super::{clip, command_line, flat};

pub trait Mask {
    /// A secret or another's home folder becomes `***`, and the user's own `~`. The text never grows.
    fn mask<'t>(&self, text: &'t str) -> Cow<'t, str>;

    fn mask_in_place(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.mask(text) {
            *text = masked;
        }
    }

    /// Masks every text of a value, and of the JSON that a text holds, whose escapes could hide a secret.
    fn mask_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                if let Ok(inner @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) {
                    let mut masked = inner.clone();
                    self.mask_json(&mut masked);
                    if masked != inner {
                        *text = masked.to_string();
                    }
                }
                self.mask_in_place(text);
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_json(field)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn is_private(&self, text: &str) -> bool {
        self.mask(text) != text
    }

    /// A command line, as public state may show it.
    fn public_name(&self, argv: &[String]) -> String {
        flat(&clip(&self.mask(&command_line(argv)), 240))
    }
}
