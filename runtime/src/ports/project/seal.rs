//! The owner's settings are not a turn's to change.
//!
//! While turns run, the store holds the registry as it was before them, and that text binds. An edit of the file is
//! set aside, as it always is in a shared project, until the owner accepts it. A seal changes only inside a write
//! transaction.

use std::path::PathBuf;

use loopx_generated::SHOW_REGISTRY_EDIT;
use serde::Serialize;

use super::Project;
use crate::model::{AgentId, AtPath, GoalId, Registry, Result, clip, flat};
use crate::ports::{Seal, files};

/// An edit of the registry that binds nothing yet.
#[derive(Serialize)]
pub struct UnconfirmedEdit {
    pub path: PathBuf,
    command: String,
}

impl Project {
    pub fn seal_registry(&self, goal: &GoalId, agent: &AgentId) -> Result<()> {
        if self.store.address().is_some() {
            return Ok(());
        }
        let mut seal = match self.store.seal()? {
            Some(seal) => seal,
            None => {
                let registry = files::read_text(&self.registry_path).cannot("read", &self.registry_path)?;
                Seal { registry, lanes: Default::default() }
            }
        };
        seal.lanes.insert((goal.to_owned(), agent.to_owned()));
        self.store.put_seal(&seal)
    }

    /// Sets an edit aside, and lifts the seal once its last turn has `ended` or died.
    pub fn review_seal(&self, ended: Option<(&GoalId, &AgentId)>) -> Result<()> {
        let Some(seal) = self.store.seal()? else { return Ok(()) };
        let text = files::read_text(&self.registry_path).ok();
        if text.as_ref() != Some(&seal.registry) {
            let edited = text.and_then(|text| Registry::parse(&text, &self.registry_path).ok());
            if edited.as_ref() != Some(&*self.registry()?) && self.registry_path.exists() {
                self.set_edit_aside("was edited during a turn")?;
            }
            files::replace(&self.registry_path, &seal.registry)?;
        }
        let mut left = Seal { lanes: Default::default(), ..seal.clone() };
        for (goal, agent) in &seal.lanes {
            if ended != Some((goal, agent)) && self.store.lane_is_taken(goal, agent)? {
                left.lanes.insert((goal.clone(), agent.clone()));
            }
        }
        if left == seal { Ok(()) } else { self.store.put_seal(&left) }
    }

    pub(super) fn set_edit_aside(&self, why: &str) -> Result<()> {
        let (binding, edited) = (self.registry()?, self.saved_registry().ok().flatten());
        let keys: Vec<_> = edited.iter().flat_map(|it| binding.differences(it)).map(|it| it.key).collect();
        let keys = if keys.is_empty() { String::new() } else { format!(" ({})", clip(&keys.join(", "), 200)) };
        files::set_aside(&self.registry_path)?;
        files::replace(&self.edit_base(), &binding.to_text(self.store.now()?)?)?;
        let edit = self.unconfirmed_edit().map(|edit| edit.line()).unwrap_or_default();
        self.context.warn(format!("{}{keys} {why}. {}", self.registry_path.display(), edit.trim_end()));
        Ok(())
    }

    /// The registry as it bound when the edit was set aside.
    pub fn edit_base(&self) -> PathBuf {
        self.registry_path.with_added_extension("unedited")
    }

    pub fn unconfirmed_edit(&self) -> Option<UnconfirmedEdit> {
        let path = Some(files::edited(&self.registry_path)).filter(|path| path.exists())?;
        Some(UnconfirmedEdit { path, command: SHOW_REGISTRY_EDIT.fill(&self.about().project()) })
    }
}

impl UnconfirmedEdit {
    pub fn line(&self) -> String {
        let path = flat(&self.path.to_string_lossy());
        format!("An edit of the registry binds nothing, and is kept in {path}; review it with `{}`\n", self.command)
    }
}
