//! Which store a call means. A project stays with the engine that it was made on, and nothing falls back.

use crate::model::Result;
use crate::ports::{Address, Context, STORE_VARIABLE};

pub const LOCAL: &str = "sqlite";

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
