//! Records: structs that are JSON objects on the wire.

use std::fmt;

use serde::de::{Deserializer, Error, MapAccess, Visitor};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::{Breach, Inspector, Wire};

const MAX_SHOWN_KEY: usize = 40;

pub trait Record: Sized {
    const FIELD_NAMES: &'static [&'static str];
    /// Whether unknown fields are ignored.
    const IS_OPEN: bool;

    fn read_fields(fields: &mut Fields) -> Self;

    fn enforce_fields(&mut self, at: &mut Inspector);
}

/// The fields of a JSON object that have not been read yet.
pub struct Fields<'a, 'b> {
    unread: Map<String, Value>,
    at: &'a mut Inspector<'b>,
}

impl Fields<'_, '_> {
    pub fn optional<T: Wire>(&mut self, name: &str) -> Option<T> {
        let value = self.unread.remove(name)?;
        self.at.in_field(name, |at| Option::read(value, at))
    }

    /// The values of a flag that repeats. A lone one needs no brackets.
    pub fn one_or_many<T: Wire>(&mut self, name: &str) -> Option<Vec<T>> {
        match self.unread.get(name)? {
            Value::Array(_) => self.optional(name),
            _ => self.optional(name).map(|only| vec![only]),
        }
    }

    pub fn required<T: Wire>(&mut self, name: &str) -> T {
        self.optional(name).unwrap_or_else(|| {
            self.at.require(name, false, "is required");
            T::read(Value::Null, &mut Inspector::new(&|_| false))
        })
    }
}

/// Writes what [`Fields::one_or_many`] reads.
pub fn as_one_or_many<T: Serialize, S: Serializer>(values: &Option<Vec<T>>, to: S) -> Result<S::Ok, S::Error> {
    match values.as_deref() {
        Some([only]) => only.serialize(to),
        all => all.serialize(to),
    }
}

pub fn read_record<T: Record>(value: Value, at: &mut Inspector) -> T {
    let Value::Object(unread) = value else {
        at.breach("must be a JSON object");
        return T::read_fields(&mut Fields { unread: Map::new(), at: &mut Inspector::new(&|_| false) });
    };
    let mut fields = Fields { unread, at };
    let record = T::read_fields(&mut fields);
    if !T::IS_OPEN {
        fields.unread.keys().for_each(|key| refuse_unknown(key, fields.at));
    }
    record
}

/// A key is the sender's text too, so it is shown only if it is plainly a name.
fn refuse_unknown(key: &str, at: &mut Inspector) {
    let plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-');
    if plain && (1..=MAX_SHOWN_KEY).contains(&key.len()) && !(at.is_private)(key) {
        at.require(key, false, "is not a known field");
    } else {
        at.breach("has a field that is not known");
    }
}

pub fn check(record: &mut impl Record, is_private: &dyn Fn(&str) -> bool) -> Result<(), Vec<Breach>> {
    let mut at = Inspector::new(is_private);
    record.enforce_fields(&mut at);
    at.finish(())
}

pub fn from_json<T: Record>(value: Value, is_private: &dyn Fn(&str) -> bool) -> Result<T, Vec<Breach>> {
    let mut at = Inspector::new(is_private);
    let record = read_record(value, &mut at);
    let mut record = at.finish(record)?;
    check(&mut record, is_private).map(|()| record)
}

pub(super) fn sentence(breaches: &[Breach]) -> String {
    breaches.iter().map(Breach::to_string).collect::<Vec<_>>().join("; ")
}

/// Asks for a struct and not for any value, so that a flattened record takes its own keys and no others.
pub fn deserialize<'de, T: Record, D: Deserializer<'de>>(name: &'static str, from: D) -> Result<T, D::Error> {
    struct Object;

    impl<'de> Visitor<'de> for Object {
        type Value = Map<String, Value>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut fields = Map::new();
            while let Some((key, value)) = entries.next_entry::<String, Value>()? {
                if fields.insert(key.clone(), value).is_some() {
                    return Err(A::Error::custom(format!("`{key}` is given twice")));
                }
            }
            Ok(fields)
        }
    }

    let mut at = Inspector::new(&|_| false);
    let record = read_record(from.deserialize_struct(name, T::FIELD_NAMES, Object)?.into(), &mut at);
    at.finish(record).map_err(|breaches| D::Error::custom(sentence(&breaches)))
}

/// Lets a [`Record`] be deserialized, and be the type of a field.
macro_rules! record {
    ($name:ident) => {
        impl $crate::support::Wire for $name {
            fn read(value: serde_json::Value, at: &mut $crate::support::Inspector) -> Self {
                $crate::support::read_record(value, at)
            }

            fn enforce(&mut self, _: &[$crate::support::Limit], at: &mut $crate::support::Inspector) {
                $crate::support::Record::enforce_fields(self, at);
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::support::deserialize(stringify!($name), deserializer)
            }
        }
    };
}

pub(crate) use record;
