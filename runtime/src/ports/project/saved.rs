//! Reading the registry. Every transaction does, so its text is parsed again only when it has changed.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use loopx_generated::PREVIEW_IMPORT;

use crate::model::{About, AtPath, Registry, Result, refuse};
use crate::ports::{Context, files, locate};

/// The text that was last read, and what it says.
#[derive(Default)]
pub(super) struct SavedRegistry(RefCell<Option<(String, Rc<Registry>)>>);

impl SavedRegistry {
    /// None if there is no such file.
    pub fn read(&self, context: &Context, path: &Path) -> Result<Option<Rc<Registry>>> {
        let text = files::if_present(files::read_text(path)).cannot("read the registry", path)?;
        text.map(|text| self.parse(&text, |text| parse_file(context, text, path))).transpose()
    }

    pub fn parse(&self, text: &str, parse: impl FnOnce(&str) -> Result<Registry>) -> Result<Rc<Registry>> {
        let mut last = self.0.borrow_mut();
        if let Some((_, registry)) = last.as_ref().filter(|(known, _)| known == text) {
            return Ok(registry.clone());
        }
        Ok(last.insert((text.to_owned(), Rc::new(parse(text)?))).1.clone())
    }
}

fn parse_file(context: &Context, text: &str, path: &Path) -> Result<Registry> {
    let registry = Registry::parse(text, path);
    let ours = registry.as_ref().is_ok_and(|registry| registry.project_id.is_some());
    if !ours && Registry::saved_by_peer(text).is_some() {
        let here = locate::find(&context.folder, context.home.as_deref());
        let named = ["--registry".to_owned(), path.to_string_lossy().into_owned()];
        let is_found = here.is_some_and(|found| locate::registry_in(&found.root) == path);
        let import = PREVIEW_IMPORT.fill(&About::new(if is_found { &[] } else { &named }).project());
        refuse!("{} was saved by LoopX 2.1.1; see what would come along with `{import}`", path.display());
    }
    registry
}
