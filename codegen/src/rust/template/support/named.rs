//! Enums that are read and written by name.

use std::fmt;

/// An enum with wire names.
pub trait Named: Copy + PartialEq + 'static {
    const VARIANTS: &'static [Self];
    /// Further spellings, which are read and never written.
    const ALIASES: &'static [(&'static str, Self)];

    fn wire_name(self) -> &'static str;
}

/// A text that is none of an enum's names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName {
    pub names: Vec<&'static str>,
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "must be one of {}", self.names.join(", "))
    }
}

impl std::error::Error for UnknownName {}

/// Letter case matters only between names that differ in nothing else.
pub fn parse_name<T: Named>(text: &str) -> Result<T, UnknownName> {
    let spellings = || T::VARIANTS.iter().map(|&value| (value.wire_name(), value)).chain(T::ALIASES.iter().copied());
    spellings()
        .find(|(name, _)| *name == text)
        .or_else(|| spellings().find(|(name, _)| name.to_lowercase() == text.trim().to_lowercase()))
        .map(|(_, value)| value)
        .ok_or_else(|| UnknownName { names: T::VARIANTS.iter().map(|value| value.wire_name()).collect() })
}

/// Gives an enum that has `ALL` and `as_str` every trait that reads or writes its names.
macro_rules! named {
    ($name:ident $(, $alias:literal => $variant:ident)*) => {
        impl $crate::support::Named for $name {
            const VARIANTS: &'static [Self] = Self::ALL;
            const ALIASES: &'static [(&'static str, Self)] = &[$(($alias, Self::$variant)),*];

            fn wire_name(self) -> &'static str {
                self.as_str()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::support::UnknownName;

            fn from_str(text: &str) -> Result<Self, $crate::support::UnknownName> {
                $crate::support::parse_name(text)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = <String as serde::Deserialize>::deserialize(deserializer)?;
                $crate::support::parse_name(&text).map_err(serde::de::Error::custom)
            }
        }

        impl clap::ValueEnum for $name {
            fn value_variants<'a>() -> &'a [Self] {
                Self::ALL
            }

            fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
                Some($crate::support::possible_value(*self))
            }
        }
    };
}

pub(crate) use named;

pub fn possible_value<T: Named>(value: T) -> clap::builder::PossibleValue {
    let aliases = T::ALIASES.iter().filter(|(_, of)| *of == value).map(|(alias, _)| *alias);
    clap::builder::PossibleValue::new(value.wire_name()).aliases(aliases)
}
