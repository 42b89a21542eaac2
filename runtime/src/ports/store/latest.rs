//! The row that a transaction last read or wrote. One step of a turn asks for the same todo and agent several times,
//! and a shared store would answer each over the network while the project's write lock is held.

use std::cell::RefCell;

use crate::model::Result;

pub struct Latest<T>(RefCell<Option<(String, T)>>);

impl<T: Clone> Latest<T> {
    pub fn none() -> Self {
        Latest(RefCell::new(None))
    }

    pub fn get_or_read(&self, key: &str, read: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some((_, row)) = self.0.borrow().as_ref().filter(|(known, _)| known == key) {
            return Ok(row.clone());
        }
        let row = read()?;
        self.0.replace(Some((key.to_owned(), row.clone())));
        Ok(row)
    }

    /// To be called for every write of a row.
    pub fn written(&self, key: &str, row: impl FnOnce() -> T) {
        if let Some((_, known)) = self.0.borrow_mut().as_mut().filter(|(known, _)| known == key) {
            *known = row();
        }
    }

    pub fn forget(&self) {
        self.0.take();
    }
}
