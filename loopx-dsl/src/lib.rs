//! The spec language: text in, a checked model or diagnostics out.

pub mod model;
mod query;
mod words;
