//! Reading an export line by line. Each refusal names its line.

use std::collections::HashSet;
use std::fmt::Display;
use std::fs::File;
use std::hash::{BuildHasher, Hash};
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

use jiff::Timestamp;
use loopx_generated::EXPORT_LINE_MAX_BYTES;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::format::{End, GoalLine, Header, Line, VERSION};
use crate::model::{AgentId, AtPath, Error, GoalId, Result, clip, failure, is_safe_name, without_bom};

pub struct Reader<'a> {
    input: BufReader<&'a File>,
    name: &'a Path,
    text: String,
    /// The line in the file, where blank ones count.
    number: u64,
    lines: u64,
    digest: Sha256,
    /// Hashes of the keys so far, so that a preview refuses the doubles that the store would.
    keys: HashSet<u64>,
    last_run: Option<Timestamp>,
}

impl<'a> Reader<'a> {
    /// Reads the first two lines.
    pub fn start(mut file: &'a File, name: &'a Path) -> Result<(Reader<'a>, GoalLine)> {
        file.rewind().cannot("read", name)?;
        let (input, (text, digest, keys)) = (BufReader::with_capacity(1 << 16, file), Default::default());
        let mut reader = Reader { input, name, text, number: 0, lines: 0, digest, keys, last_run: None };
        let header = if reader.advance()? { reader.parse::<Header>().ok() } else { None };
        match header.map(|header| header.loopx_export) {
            Some(1..=VERSION) => reader.count(),
            Some(newer) if newer > VERSION => {
                let why =
                    format!("it has version {newer}, from a newer loopx (this one reads {VERSION}); upgrade loopx");
                return Err(reader.refusal(why));
            }
            _ => return Err(reader.refusal("this is not an export; make one with `loopx export --output goal.jsonl`")),
        }
        let head: GoalLine = reader.next()?;
        reader.count();
        GoalId::checked(&head.goal.id).map_err(|why| reader.refusal(why))?;
        Ok((reader, head))
    }

    /// None after the end line, when the whole file has been found sound.
    pub fn row(&mut self) -> Result<Option<Line>> {
        let row = self.next()?;
        match &row {
            Line::End(end) => return self.finish(end).map(|()| None),
            Line::Agent { id, .. } => {
                self.require(AgentId::checked(id).is_ok_and(|stored| stored == *id), "the agent's id is not one")?;
                self.once(("agent", id))?;
            }
            Line::Receipt { name, .. } => {
                self.require(!name.is_empty(), "the receipt has no name")?;
                self.once(("receipt", name))?;
            }
            Line::Todo(todo) => {
                self.require(is_safe_name(&todo.id), "the todo's id is not one")?;
                self.once(("todo", &todo.id))?;
            }
            Line::Run(row) => {
                let later = self.last_run.is_none_or(|last| last.as_microsecond() < row.generated_at.as_microsecond());
                self.require(later, "this run is not later than the one before it")?;
                self.last_run = Some(row.generated_at);
                if let Some(instance) = &row.turn_instance_id {
                    self.once((row.kind as u8, &row.agent_id, instance))?;
                }
            }
            Line::Turn { journal, effects } => {
                self.require(effects.iter().all(|state| is_safe_name(state)), "an effect's name is not one")?;
                effects.iter().try_for_each(|state| self.once(("effect", journal.seq, state)))?;
                self.once(("turn", journal.seq))?;
                self.once(("key", &journal.key))?;
                self.once(("instance", &journal.plan.agent, &journal.plan.instance))?;
            }
        }
        self.count();
        Ok(Some(row))
    }

    fn finish(&mut self, end: &End) -> Result<()> {
        if end.lines != self.lines {
            return Err(
                self.damage(format!("{} lines were exported before it, and {} are here", end.lines, self.lines))
            );
        }
        if end.sha256.as_ref().is_some_and(|sum| *sum != format!("{:x}", self.digest.clone().finalize())) {
            return Err(self.refusal(
                "the lines above were changed after the export; export the goal again or, if you edited them on \
                 purpose, take `sha256` out of this line",
            ));
        }
        let more = self.advance()?;
        self.require(!more, "there is more after the end line, and a file holds one goal")
    }

    fn next<T: DeserializeOwned>(&mut self) -> Result<T> {
        let more = self.advance()?;
        self.require(more, "the file is cut short, for its end line is missing")?;
        self.parse().map_err(|error| {
            if error.is_eof() {
                return self.damage("the line is cut short");
            }
            let problem = error.to_string().replace(" at line 1 column", " at column");
            self.damage(format!("the line is damaged ({})", clip(&problem, 300)))
        })
    }

    /// Moves to the next line that is not blank, if there is one.
    fn advance(&mut self) -> Result<bool> {
        loop {
            let mut bytes = std::mem::take(&mut self.text).into_bytes();
            bytes.clear();
            self.number += 1;
            let room = EXPORT_LINE_MAX_BYTES as u64 + "\r\n".len() as u64;
            let read = self.input.by_ref().take(room + 1).read_until(b'\n', &mut bytes).cannot("read", self.name)?;
            if read as u64 > room {
                return Err(self.damage(format!("the line is longer than {EXPORT_LINE_MAX_BYTES} bytes")));
            }
            self.text = String::from_utf8(bytes).map_err(|_| {
                self.refusal("the line is not UTF-8; save the file as UTF-8, or export it again with --output")
            })?;
            if read == 0 || !self.content().is_empty() {
                return Ok(read > 0);
            }
        }
    }

    fn content(&self) -> &str {
        without_bom(&self.text).trim()
    }

    fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.content())
    }

    fn count(&mut self) {
        self.lines += 1;
        self.digest.update(without_bom(&self.text).trim());
    }

    fn once(&mut self, key: impl Hash) -> Result<()> {
        let new = self.keys.insert(self.keys.hasher().hash_one(key));
        self.require(new, "it repeats an earlier line's id")
    }

    fn require(&self, holds: bool, problem: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.damage(problem)) }
    }

    fn damage(&self, problem: impl Display) -> Error {
        self.refusal(format!("{problem}; export the goal again"))
    }

    fn refusal(&self, why: impl Display) -> Error {
        failure!(Refused, "{}, line {}: {why}", self.name.display(), self.number)
    }
}
