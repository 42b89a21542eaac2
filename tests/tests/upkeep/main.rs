//! `export`, `import` and `doctor`.

mod doctor;
mod export;
mod goals;
mod takeover;
