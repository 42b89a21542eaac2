//! The protocol, generated from `spec/`.
