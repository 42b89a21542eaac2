//! Reading the route's JSON inputs.

use std::fs::File;
use std::io::Read;

use loopx_generated::EVIDENCE_MAX_BYTES;
use loopx_generated::support::{self, Record};

use crate::model::{Mask, Result, clip, failure, one_line, refuse, without_bom};
use crate::ports::Context;

/// `given` is a path, `-` for standard input, or the JSON itself.
pub fn read<T: Record>(context: &Context, flag: &str, given: &str) -> Result<T> {
    const BREACHES_SHOWN: usize = 8;
    let unreadable = |error| failure!(Refused, "cannot read {flag} {}: {error}", clip(given, 200));
    let source: Box<dyn Read> = match given {
        "-" => context.caller.input(),
        _ if without_bom(given).trim_start().starts_with('{') => Box::new(given.as_bytes()),
        path => Box::new(File::open(context.path(path)).map_err(unreadable)?),
    };
    let mut text = String::new();
    source.take(EVIDENCE_MAX_BYTES as u64 + 1).read_to_string(&mut text).map_err(unreadable)?;
    if text.len() as i64 > EVIDENCE_MAX_BYTES {
        refuse!("{flag} is larger than {EVIDENCE_MAX_BYTES} bytes; give references and revisions, not contents");
    }
    let json = serde_json::from_str(without_bom(&text));
    let json = json.map_err(|error| failure!(Refused, "{flag} is not JSON: {error}"))?;
    support::from_json(json, &|text| context.is_private(text)).map_err(|breaches| {
        let shown: Vec<_> = breaches.iter().take(BREACHES_SHOWN).map(ToString::to_string).collect();
        failure!(Refused, "{flag}: {}", shown.join("; "))
    })
}

/// A label goes into todos and receipts, which are public.
pub fn label(context: &Context, flag: &str, given: Option<&str>) -> Result<Option<String>> {
    if given.is_some_and(|text| context.is_private(text)) {
        refuse!("{flag} seems to hold a local path or a secret; name things from the repository's root");
    }
    Ok(given.map(one_line))
}
