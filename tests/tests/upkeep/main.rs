//! `export`, `import` and `doctor`.

mod export;
mod goals;
