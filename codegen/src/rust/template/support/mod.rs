//! What the generated code needs, whatever the spec says.

mod flags;
mod named;
mod record;
mod text;
mod time;
mod verdict;
mod wire;

pub use flags::*;
pub use named::*;
pub use record::*;
pub use text::*;
pub use time::*;
pub use verdict::*;
pub use wire::Limit::*;
pub use wire::*;

/// What to do after a crash inside a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Recover {
    /// Run the effect again.
    Repeat,
    /// Look the effect up, and run it only if it is absent.
    Readback,
    /// Stop with the state's first failure until a retry is requested.
    Ask,
}

/// How an effect ended: with what it gives, or with one of its failures and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome<G = (), F = ()> {
    Done(G),
    Failed(F, String),
}

/// What a probe finds of an effect that may have taken place before a crash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found<G = ()> {
    /// With what it gave.
    Done(G),
    Absent,
    /// With the reason. The run must stop, since to go on might repeat the effect or skip it.
    Unknown(String),
}
