//! How well a repository's own sources ground a fix.

use std::collections::BTreeSet;

use loopx_generated::{
    Aspect, ContextFacts, ContextSource, ContextStatus, Freshness, GROUNDING_ASPECTS, RepositoryContext, SourceFacts,
};
use serde::Serialize;

use super::input;
use crate::model::{Result, refuse};
use crate::ports::Context;

const FLAG: &str = "--repository-context-json";

#[derive(Serialize)]
pub struct Grounding {
    context_status: ContextStatus,
    repository_revision: Option<String>,
    ungrounded_aspects: Vec<Aspect>,
}

pub fn read(context: &Context, given: Option<&str>) -> Result<Option<RepositoryContext>> {
    let Some(given) = given else { return Ok(None) };
    let read: RepositoryContext = input::read(context, FLAG, given)?;
    let mut ids = BTreeSet::new();
    for ContextSource { source_id, reference, freshness, .. } in &read.sources {
        if !ids.insert(source_id) {
            refuse!("{FLAG}: two sources have the id `{source_id}`");
        }
        if !reference.starts_with("https://") && !is_inside_repository(reference) {
            refuse!("{FLAG}: the reference of `{source_id}` must be a path inside the repository, or an https address");
        }
        if *freshness == Freshness::Current && read.repository_revision.is_none() {
            refuse!("{FLAG}: `{source_id}` is current, so give the repository_revision at which it was read");
        }
    }
    Ok(Some(read))
}

fn is_inside_repository(path: &str) -> bool {
    !path.starts_with(['/', '\\', '~']) && !path.contains(":/") && path.split(['/', '\\']).all(|part| part != "..")
}

impl Grounding {
    pub fn of(context: Option<&RepositoryContext>) -> Grounding {
        let sources = context.iter().flat_map(|context| &context.sources);
        let solid = sources.filter(|it| SourceFacts { trust: it.trust, freshness: it.freshness }.grounds().value);
        let grounded: BTreeSet<_> = solid.flat_map(|source| &source.supports).collect();
        let missing: Vec<_> = GROUNDING_ASPECTS.iter().copied().filter(|aspect| !grounded.contains(aspect)).collect();
        let facts = ContextFacts {
            provided: context.is_some(),
            all_grounded: missing.is_empty(),
            some_grounded: missing.len() < GROUNDING_ASPECTS.len(),
        };
        Grounding {
            context_status: facts.context_status().value,
            repository_revision: context.and_then(|context| context.repository_revision.clone()),
            ungrounded_aspects: missing,
        }
    }
}
