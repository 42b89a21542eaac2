//! `generic-cli`: any program that reads the request on standard input and prints the result.

use std::ops::ControlFlow;

use loopx_generated::{HostFailure, RESULT_MAX_BYTES, Settings, Usage};
use serde_json::{Map, Value};

use super::job::{Job, Mishap, Report};
use crate::model::without_bom;
use crate::ports::{Exit, Input};

pub fn program(settings: &Settings) -> Result<&str, String> {
    let first = settings.host_command_json.iter().flatten().next();
    first
        .map(String::as_str)
        .ok_or_else(|| r#"generic-cli needs its command, such as --host-command-json '["./host.sh"]'"#.to_owned())
}

pub fn invoke(job: &Job) -> std::io::Result<Report> {
    let command = job.surroundings.command(job.settings.host_command_json.as_deref().unwrap_or_default());
    let request = serde_json::to_string(job.request)? + "\n";
    let (mut printed, max_bytes) = (Vec::new(), RESULT_MAX_BYTES as usize);
    // The line end after the object is not part of it.
    let too_long = |printed: &[u8]| printed.trim_ascii_end().len() > max_bytes || printed.len() > 2 * max_bytes;
    let finished = job.surroundings.run(command, Input::of(request), job.timeout, &mut |bytes, input| {
        printed.extend_from_slice(bytes);
        if too_long(&printed) {
            return ControlFlow::Break(());
        }
        if bytes.trim_ascii_end().ends_with(b"}") && one_object(&printed).is_ok() {
            input.wrap_up();
        }
        ControlFlow::Continue(())
    })?;
    let object = one_object(&printed);
    // A host that loopx had to end has not failed, if its whole result was there by then.
    let exit = if finished.exit.is_cut_short() && object.is_ok() { Exit::Stopped } else { finished.exit };
    // An attempt is charged for what it reports, whatever becomes of its result.
    let usage = object.as_ref().ok().and_then(|object| Usage::from_json(object.get("usage")?.clone(), &|_| false).ok());
    let answer = match (Mishap::of_exit(exit, job), object) {
        _ if too_long(&printed) => {
            Err(Mishap::new(HostFailure::Unknown, format!("the host printed more than {max_bytes} bytes")))
        }
        (Some(mishap), _) => Err(mishap),
        (None, object) => object
            .map_err(|why| Mishap::new(HostFailure::Unknown, format!("the host did not print one JSON object: {why}"))),
    };
    Ok(Report { answer, left_out: Vec::new(), usage, conversation: None, log: finished.output })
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
