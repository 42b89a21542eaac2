//! Facts that generated code reads, so that the runtime need not supply them.

use super::{ConstId, Name, SettingId, SourceId, Type};

/// What the runtime can tell of something, whether or not a fact asks.
#[derive(Clone, Debug)]
pub struct FactSource {
    pub name: Name,
    pub readings: Vec<Reading>,
}

#[derive(Clone, Debug)]
pub struct Reading {
    pub name: Name,
    /// It is about a span of time that ends now.
    pub has_window: bool,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supplier {
    Settings,
    Source(SourceId),
}

#[derive(Clone, Debug)]
pub enum Origin {
    Setting(SettingId),
    /// By its position in its source.
    Reading(SourceId, usize, Option<Window>),
}

#[derive(Clone, Copy, Debug)]
pub enum Window {
    Const(ConstId),
    Setting(SettingId),
}
