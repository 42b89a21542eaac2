//! Which store a call means. A project stays with the engine that it was made on, and nothing falls back.

use std::path::Path;

use loopx_generated::cli::Globals;

use super::registry::Registry;
use super::{Place, read_registry};
use crate::Result;
use crate::error::refuse;
use crate::store::Address;

pub const STORE_VARIABLE: &str = "LOOPX_STORE";
const LOCAL: &str = "sqlite";

pub enum Engine {
    Local,
    Shared(Box<Address>),
}

impl Engine {
    /// The one that the call names, if any. A flag that the environment does not repeat is added to `global_args`.
    pub(super) fn named(globals: &Globals, global_args: &mut Vec<String>) -> Result<Option<Engine>> {
        let Some(text) = &globals.store else { return Ok(None) };
        let named = Engine::parse(text)?;
        let usual = std::env::var(STORE_VARIABLE).ok().and_then(|text| Engine::parse(&text).ok());
        match usual.filter(|usual| usual.shown() == named.shown()) {
            // A printed command has no password, and must not hide the one in the variable.
            Some(Engine::Shared(usual)) if !matches!(&named, Engine::Shared(named) if named.spells_password) => {
                return Ok(Some(Engine::Shared(usual)));
            }
            Some(_) => {}
            None => global_args.extend(["--store".to_owned(), named.shown()]),
        }
        Ok(Some(named))
    }

    fn parse(text: &str) -> Result<Engine> {
        if text.trim().eq_ignore_ascii_case(LOCAL) {
            return Ok(Engine::Local);
        }
        Ok(Engine::Shared(Box::new(Address::given(text)?)))
    }

    fn shown(&self) -> String {
        match self {
            Engine::Local => LOCAL.to_owned(),
            Engine::Shared(address) => address.to_string(),
        }
    }
}

impl Place {
    /// A project of the index. Those lie on both engines, so a server that the call names is for the shared ones.
    pub fn indexed(globals: &Globals, registry: &Path) -> Result<Place> {
        let is_local = read_registry(registry)?.is_some_and(|registry| registry.shared.is_none());
        let store = globals.store.clone().map(|named| if is_local { LOCAL.to_owned() } else { named });
        Place::find(&Globals { registry: Some(registry.to_owned()), store, ..globals.clone() }, None)
    }

    /// The server of the project that has this registry, or of a new one. None for SQLite.
    pub(super) fn server(&self, registry: Option<&Registry>) -> Result<Option<Address>> {
        let moving = "to move a goal to the other engine, use `loopx export` here and `loopx import` in a new project";
        match (&self.engine, registry.map(|registry| &registry.shared)) {
            (Some(Engine::Shared(_)), Some(None)) => refuse!(
                "this project is kept in SQLite, not in the store that --store or {STORE_VARIABLE} names; \
                 give `--store {LOCAL}`, or, {moving}"
            ),
            (Some(Engine::Local), Some(Some(_))) => refuse!(
                "this project is kept in a shared store, not in SQLite; leave out --store and {STORE_VARIABLE}, \
                 or, {moving}"
            ),
            (Some(Engine::Shared(address)), _) => Ok(Some(Address::clone(address))),
            (None, Some(Some(shared))) => Address::remembered(&shared.store).map(Some),
            (Some(Engine::Local) | None, _) => Ok(None),
        }
    }
}
