//! `generic-cli`: any program that reads the request on standard input and prints the result.

use std::ops::ControlFlow;

use loopx_generated::{HostFailure, HostResult, Settings, Usage};
use serde_json::{Map, Value};

use super::{Job, Mishap, Report};
use crate::process::{Ending, Input};
use crate::text::without_bom;

pub fn program(settings: &Settings) -> Result<&str, String> {
    let first = settings.host_command_json.iter().flatten().next();
    first
        .map(String::as_str)
        .ok_or_else(|| r#"generic-cli needs its command, such as --host-command-json '["./host.sh"]'"#.to_owned())
}

pub fn invoke(job: &Job) -> std::io::Result<Report> {
    let command = job.surroundings.command(job.settings.host_command_json.as_deref().unwrap_or_default());
    let request = serde_json::to_string(job.request)? + "\n";
    let mut printed = Vec::new();
    let finished = job.surroundings.run(command, Input::of(request), job.timeout, &mut |bytes, _| {
        printed.extend_from_slice(bytes);
        // The line end after the object is not part of it.
        let too_long =
            printed.trim_ascii_end().len() > HostResult::MAX_BYTES || printed.len() > 2 * HostResult::MAX_BYTES;
        if too_long { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let object = one_object(&printed);
    // An attempt is charged for what it reports, whatever becomes of its result.
    let usage = object.as_ref().ok().and_then(|object| Usage::from_json(object.get("usage")?.clone(), &|_| false).ok());
    let answer = match (Mishap::of_ending(finished.ending, job), object) {
        (Some(mishap), _) => Err(mishap),
        _ if finished.ending == Ending::Stopped => Err(Mishap::new(
            HostFailure::Unknown,
            format!("the host printed more than {} bytes", HostResult::MAX_BYTES),
        )),
        (None, object) => object
            .map_err(|why| Mishap::new(HostFailure::Unknown, format!("the host did not print one JSON object: {why}"))),
    };
    Ok(Report { answer, usage, conversation: None, log: finished.output })
}

/// The reason repeats nothing that was printed, which may be private.
fn one_object(printed: &[u8]) -> Result<Map<String, Value>, String> {
    let text = str::from_utf8(printed).map_err(|_| "its output is not UTF-8")?;
    match serde_json::from_str(without_bom(text)) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err("it printed another kind of JSON value".to_owned()),
        Err(error) => Err(error.to_string()),
    }
}
