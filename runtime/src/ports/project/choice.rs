//! Which store a call means. A project stays with the engine that it was made on, and nothing falls back.

use std::path::Path;

use loopx_generated::cli::Globals;

use super::place::Place;
use super::saved::SavedRegistry;
use crate::model::{Registry, Result, refuse};
use crate::ports::{Address, Context, STORE_VARIABLE};

const LOCAL: &str = "sqlite";

pub enum StoreChoice {
    Local,
    Shared(Box<Address>),
}

impl StoreChoice {
    /// The one that the call names, if any. A flag that the environment does not repeat is added to `global_args`.
    pub(super) fn named(context: &Context, global_args: &mut Vec<String>) -> Result<Option<StoreChoice>> {
        let Some(text) = &context.globals.store else { return Ok(None) };
        let named = StoreChoice::parse(context, text)?;
        let usual = context.text_in(STORE_VARIABLE).and_then(|text| StoreChoice::parse(context, &text).ok());
        match usual.filter(|usual| usual.shown() == named.shown()) {
            // A printed command has no password, and must not hide the one in the variable.
            Some(StoreChoice::Shared(usual)) if !matches!(&named, StoreChoice::Shared(named) if named.spells_password) =>
            {
                return Ok(Some(StoreChoice::Shared(usual)));
            }
            Some(_) => {}
            None => global_args.extend(["--store".to_owned(), named.shown()]),
        }
        Ok(Some(named))
    }

    fn parse(context: &Context, text: &str) -> Result<StoreChoice> {
        if text.trim().eq_ignore_ascii_case(LOCAL) {
            return Ok(StoreChoice::Local);
        }
        Ok(StoreChoice::Shared(Box::new(Address::given(context, text)?)))
    }

    fn shown(&self) -> String {
        match self {
            StoreChoice::Local => LOCAL.to_owned(),
            StoreChoice::Shared(address) => address.to_string(),
        }
    }
}

impl Place {
    /// A project of the index. Those lie on both engines, so a server that the call names is for the shared ones.
    pub fn indexed(context: &Context, registry: &Path) -> Result<Place> {
        let is_local =
            SavedRegistry::default().read(context, registry)?.is_some_and(|registry| registry.shared.is_none());
        let store = context.globals.store.clone().map(|named| if is_local { LOCAL.to_owned() } else { named });
        let globals = Globals { registry: Some(registry.to_owned()), store, ..context.globals.clone() };
        Place::find(&Context { globals, ..context.clone() }, None)
    }

    /// The server of the project that has this registry, or of a new one. None for SQLite.
    pub(super) fn server(&self, registry: Option<&Registry>) -> Result<Option<Address>> {
        let moving = "to move a goal to the other choice, use `loopx export` here and `loopx import` in a new project";
        match (&self.choice, registry.map(|registry| &registry.shared)) {
            (Some(StoreChoice::Shared(_)), Some(None)) => refuse!(
                "this project is kept in SQLite, not in the store that --store or {STORE_VARIABLE} names; \
                 give `--store {LOCAL}`, or, {moving}"
            ),
            (Some(StoreChoice::Local), Some(Some(_))) => refuse!(
                "this project is kept in a shared store, not in SQLite; leave out --store and {STORE_VARIABLE}, \
                 or, {moving}"
            ),
            (Some(StoreChoice::Shared(address)), _) => Ok(Some(Address::clone(address))),
            (None, Some(Some(shared))) => Address::remembered(&self.context, &shared.store).map(Some),
            (Some(StoreChoice::Local) | None, _) => Ok(None),
        }
    }
}
