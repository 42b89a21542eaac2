//! DeepSeek Harness: JSON-RPC on standard input and output, one message a line.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use loopx_generated::{DSH_MODEL, DSH_PROVIDER, PROMPT_SCHEMA};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::adapter::{Adapter, Heard, Reading};
use super::job::Job;
use super::{result, schema};
use crate::model::{digest, given, time};
use crate::ports::Input;

const INITIALIZE: &str = "initialize";
const RESUME: &str = "session/resume";
const PROMPT: &str = "session/prompt";
const WAIT: &str = "session/wait";
const SHUTDOWN: &str = "shutdown";

pub struct Dsh<'a> {
    job: &'a Job<'a>,
    resume: Option<&'a str>,
    prompt: String,
    /// The methods called so far. A call's id is its place, counted from 1.
    calls: Vec<&'static str>,
    began: Instant,
    has_subagents: bool,
    turn_ended: bool,
    /// The result at the last turn's end. A subagent's late report starts another turn, which need not repeat it.
    concluded: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Message {
    Notice(Notice),
    Reply { id: usize, error: Option<Fault> },
}

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
enum Notice {
    #[serde(rename = "session.event")]
    Event { session_id: String, event: Event },
    #[serde(rename = "session.status")]
    Status { session_id: String, status: String },
    #[serde(rename = "subagent.started")]
    Delegated {},
}

#[derive(Deserialize)]
#[serde(tag = "type", content = "data")]
enum Event {
    #[serde(rename = "assistant/message")]
    Said { message: Said, usage: Option<Tokens> },
    #[serde(rename = "turn/end")]
    Ended { reason: Reason },
}

#[derive(Deserialize)]
struct Said {
    content: Vec<Block>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Block {
    Text {
        text: String,
    },
    ToolCall,
    #[serde(other)]
    Other,
}

/// Of one request. The input excludes what was read from the cache or written to it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tokens {
    input_tokens: i64,
    cache_write_tokens: i64,
    output_tokens: i64,
}

#[derive(Deserialize)]
struct Reason {
    kind: String,
    error: Option<Fault>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fault {
    /// A name in a turn's end, and a number in a reply.
    #[serde(default)]
    code: Value,
    status: Option<u16>,
    provider_retry_after_ms: Option<f64>,
}

impl Fault {
    fn retry_after(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.provider_retry_after_ms? / 1000.0).ok()
    }

    fn fields(&self) -> String {
        let status = self.status.map(|status| format!(" status {status}"));
        format!("{}{}", self.code.as_str().unwrap_or_default(), status.unwrap_or_default())
    }
}

impl Adapter for Dsh<'_> {
    fn open(&mut self, prompt: String) -> Input {
        self.prompt = prompt + &PROMPT_SCHEMA.fill(&given!(AboutSchema { schema: schema::strict() }));
        let model = self.job.settings.model.as_deref().unwrap_or(DSH_MODEL);
        let cwd = self.job.surroundings.folder.to_string_lossy();
        let mut input = Input::default();
        self.call(&mut input, INITIALIZE, json!({ "cwd": cwd, "provider": DSH_PROVIDER, "model": model }));
        input
    }

    fn hear(&mut self, line: &[u8], heard: &mut Heard, input: &mut Input) -> ControlFlow<()> {
        let is_ours = |id: &String| heard.conversation.as_ref() == Some(id);
        match serde_json::from_slice(line) {
            Ok(Message::Reply { id, error }) => match (self.calls.get(id.wrapping_sub(1)).copied(), error) {
                (Some(INITIALIZE), None) if self.resume.is_some() => {
                    self.call(input, RESUME, json!({ "sessionId": self.resume }));
                }
                (Some(RESUME), None) => self.ask(self.resume, heard, input),
                // Older versions cannot resume at all.
                (Some(INITIALIZE), None) | (Some(RESUME), Some(_)) => self.ask(None, heard, input),
                (Some(INITIALIZE | PROMPT), Some(fault)) => {
                    heard.error = Some(fault.fields());
                    return ControlFlow::Break(());
                }
                // Older versions cannot wait, and answer with an error.
                (Some(WAIT), _) => self.call(input, SHUTDOWN, json!({})),
                (Some(SHUTDOWN), _) => return ControlFlow::Break(()),
                _ => {}
            },
            Ok(Message::Notice(Notice::Event { session_id, event })) => match event {
                Event::Said { message, usage } => self.note(message, usage, is_ours(&session_id), heard),
                Event::Ended { reason } if is_ours(&session_id) => self.conclude(reason, heard),
                Event::Ended { .. } => {}
            },
            Ok(Message::Notice(Notice::Status { session_id, status })) => {
                if is_ours(&session_id) && status == "idle" && self.turn_ended && self.calls.last() == Some(&PROMPT) {
                    match self.has_subagents {
                        // They may still be at work, and their reports will wake the agent.
                        true => self.call(input, WAIT, json!({ "sessionId": session_id })),
                        false => self.call(input, SHUTDOWN, json!({})),
                    }
                }
            }
            Ok(Message::Notice(Notice::Delegated {})) => self.has_subagents = true,
            Err(_) => {}
        }
        heard.concluded = self.calls.last() == Some(&SHUTDOWN);
        ControlFlow::Continue(())
    }
}

impl<'a> Dsh<'a> {
    pub fn new(job: &'a Job<'a>, resume: Option<&'a str>) -> Dsh<'a> {
        let resume = resume.filter(|session| session.starts_with(&session_prefix(job)));
        let (prompt, calls, has_subagents, turn_ended, concluded) = Default::default();
        Dsh { job, resume, prompt, calls, began: Instant::now(), has_subagents, turn_ended, concluded }
    }

    fn call(&mut self, input: &mut Input, method: &'static str, params: Value) {
        self.calls.push(method);
        let call = json!({ "jsonrpc": "2.0", "id": self.calls.len(), "method": method, "params": params });
        input.send(format!("{call}\n"));
        input.keep_open = method != SHUTDOWN;
    }

    fn ask(&mut self, resumed: Option<&str>, heard: &mut Heard, input: &mut Input) {
        let session =
            resumed.map_or_else(|| format!("{}{:016x}", session_prefix(self.job), fastrand::u64(..)), str::to_owned);
        let params = json!({ "sessionId": session, "contentBlocks": [{ "type": "text", "text": self.prompt }] });
        self.call(input, PROMPT, params);
        heard.conversation = Some(session);
    }

    fn conclude(&mut self, Reason { kind, error }: Reason, heard: &mut Heard) {
        (self.turn_ended, self.concluded) = (true, heard.result.clone());
        let pause = error.as_ref().and_then(Fault::retry_after);
        heard.retry_at = pause.map(|pause| time::after(self.job.now, pause.saturating_add(self.began.elapsed())));
        heard.error = (kind != "completed").then(|| error.map_or(kind, |fault| fault.fields()));
    }

    /// Counts a subagent's message too, but takes no result from it.
    fn note(&self, said: Said, usage: Option<Tokens>, is_ours: bool, heard: &mut Heard) {
        heard.answered = true;
        if let Some(usage) = usage {
            let sum = heard.reading.get_or_insert(Reading { tokens_are_own: true, ..Reading::default() });
            sum.input = sum.input.saturating_add(usage.input_tokens).saturating_add(usage.cache_write_tokens);
            sum.output = sum.output.saturating_add(usage.output_tokens);
        }
        heard.calls_tool = said.content.iter().any(|block| matches!(block, Block::ToolCall));
        if is_ours {
            let text = |block| if let Block::Text { text } = block { Some(text) } else { None };
            let text: String = said.content.into_iter().filter_map(text).collect();
            heard.result = result::find(&text).or_else(|| self.concluded.clone());
        }
    }
}

/// A session keeps the sandbox and the folder that it began with, so its id says which those were.
fn session_prefix(job: &Job) -> String {
    format!("loopx-{}-", digest(&[job.settings.host_access().as_str(), &job.surroundings.folder.to_string_lossy()]))
}
