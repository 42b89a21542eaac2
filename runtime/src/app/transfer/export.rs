//! Writing a goal out as one snapshot.

use std::io::{BufWriter, ErrorKind, Write};
use std::path::Path;

use loopx_generated::EXPORT_LINE_MAX_BYTES;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::arrival::Counts;
use super::format::{End, GoalLine, Header, Line, VERSION, each_row};
use crate::model::{AtPath, Error, GoalEntry, GoalId, GoalState, Result, refuse};
use crate::ports::{Project, files};
use crate::rules::Stored;

/// Returns the goal's id and what it held. `name` is what errors call `out`.
pub fn write(project: &Project, goal: Option<&str>, out: impl Write, name: &Path) -> Result<(GoalId, Counts)> {
    // Not through a board, which would lay the present time over the stored rows.
    let tx = project.store.begin(false)?;
    let registry = project.registry()?;
    let goal = registry.goal(goal)?;
    let tx = tx.of_goal(&goal.id);
    // A hold belongs to a process of this store.
    let counters = GoalState { holds: Default::default(), ..tx.goal_state()? };
    let path = project.state_file(goal);
    let readable = project.owns_state_file(&registry, goal) && path.is_file();
    let state_file = readable.then(|| files::read_text(&path).cannot("read", &path)).transpose()?;
    let relative = goal.state_file.strip_prefix(project.root_of(goal)).unwrap_or(&goal.state_file).to_owned();

    let mut lines = Lines { out: BufWriter::with_capacity(1 << 16, out), name, digest: Sha256::new(), count: 0 };
    lines.put(&Header { loopx_export: VERSION, exported_at: Some(project.store.now()?) })?;
    lines.put(&GoalLine { goal: GoalEntry { state_file: relative, ..goal.clone() }, state_file, counters })?;
    let mut counts = Counts { agents: goal.agents().len(), ..Counts::default() };
    each_row(&tx, |row| {
        counts.add(&row);
        lines.put(&row)
    })?;
    let sha256 = Some(format!("{:x}", lines.digest.clone().finalize()));
    lines.put(&Line::End(End { lines: lines.count, sha256 }))?;
    written(lines.out.flush(), name)?;
    Ok((goal.id.clone(), counts))
}

struct Lines<'a, W: Write> {
    out: BufWriter<W>,
    name: &'a Path,
    digest: Sha256,
    count: u64,
}

impl<W: Write> Lines<'_, W> {
    fn put(&mut self, line: &impl Serialize) -> Result<()> {
        let mut bytes = serde_json::to_vec(line).cannot("write", self.name)?;
        self.count += 1;
        if bytes.len() as i64 > EXPORT_LINE_MAX_BYTES {
            refuse!("line {} would be longer than {EXPORT_LINE_MAX_BYTES} bytes; shorten the state file", self.count);
        }
        self.digest.update(&bytes);
        bytes.push(b'\n');
        written(self.out.write_all(&bytes), self.name)
    }
}

fn written(result: std::io::Result<()>, name: &Path) -> Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Error::interrupted()),
        other => other.cannot("write", name),
    }
}

/// By its first bytes.
pub fn is_export(start: &[u8]) -> bool {
    serde_json::Deserializer::from_slice(start).into_iter::<Header>().next().is_some_and(|header| header.is_ok())
}
