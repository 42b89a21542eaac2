//! Reading the registry. Every transaction does, so its text is parsed again only when it has changed.

use std::cell::RefCell;
use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;

use super::registry::Registry;
use super::{files, upkeep};
use crate::Result;
use crate::error::AtPath;

/// The text that was last read, and what it says.
#[derive(Default)]
pub(super) struct SavedRegistry(RefCell<Option<(String, Rc<Registry>)>>);

impl SavedRegistry {
    /// None if there is no such file.
    pub fn read(&self, path: &Path) -> Result<Option<Rc<Registry>>> {
        match files::read_text(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => self.parse(&read.cannot("read the registry", path)?, |text| parse_file(text, path)).map(Some),
        }
    }

    pub fn parse(&self, text: &str, parse: impl FnOnce(&str) -> Result<Registry>) -> Result<Rc<Registry>> {
        let mut last = self.0.borrow_mut();
        if let Some((_, registry)) = last.as_ref().filter(|(known, _)| known == text) {
            return Ok(registry.clone());
        }
        Ok(last.insert((text.to_owned(), Rc::new(parse(text)?))).1.clone())
    }
}

/// For a file that is read once.
pub(super) fn read_registry(path: &Path) -> Result<Option<Registry>> {
    let registry = SavedRegistry::default().read(path)?;
    Ok(registry.map(Rc::unwrap_or_clone))
}

fn parse_file(text: &str, path: &Path) -> Result<Registry> {
    let registry = Registry::parse(text, path);
    let ours = registry.as_ref().is_ok_and(|registry| registry.project_id.is_some());
    if !ours && Registry::saved_by_peer(text).is_some() {
        return Err(upkeep::not_taken_over(path));
    }
    registry
}
