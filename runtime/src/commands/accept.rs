//! `accept`: the owner's word on what changed during a turn.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use loopx_generated::cli::{AcceptChanges, AcceptRegistry, Globals};
use serde::Serialize;

use crate::error::{AtPath, refuse};
use crate::output::Reply;
use crate::project::edits::Difference;
use crate::project::registry::Registry;
use crate::project::{Project, files};
use crate::text::flat;
use crate::{Error, Result};

#[derive(Serialize)]
pub struct AcceptedChanges {
    goal_id: String,
    paths: BTreeSet<String>,
}

pub fn changes(globals: &Globals, args: AcceptChanges) -> Result<AcceptedChanges> {
    let project = Project::open(globals)?;
    let (goal, idle) = project.read(args.of_goal.goal_id.as_deref(), |board| {
        let is_idle = |agent: &&String| board.running.iter().all(|(holder, _)| holder != *agent);
        Ok((board.goal.clone(), board.goal.agents().iter().filter(is_idle).cloned().collect::<Vec<_>>()))
    })?;
    let mut paths = project.write(Some(&goal.id), |board| {
        let left = goal.agents().iter().map(|agent| board.change_agent(agent, |it| std::mem::take(&mut it.strays)));
        let paths: BTreeSet<_> = left.collect::<Result<Vec<_>>>()?.into_iter().flat_map(|it| it.into_keys()).collect();
        // It lifts a stop for no progress, as any change of the owner's does.
        board.state.outside_changes += i64::from(!paths.is_empty());
        Ok(paths)
    })?;
    for agent in &idle {
        let watch = project.watch(&goal.id, agent, project.workspace(&goal));
        if watch.opened()?.is_some() {
            paths.extend(watch.look()?.1.into_iter().filter(|path| !goal.write_scope().allows(path)));
            watch.close()?;
        }
    }
    Ok(AcceptedChanges { goal_id: goal.id, paths })
}

impl Reply for AcceptedChanges {
    fn markdown(&self) -> String {
        if self.paths.is_empty() {
            return "No turn has left a change outside the write scope.".to_owned();
        }
        self.paths.iter().fold("These stay as they are:".to_owned(), |text, path| text + "\n- " + &flat(path))
    }
}

#[derive(Serialize)]
pub struct AcceptedEdit {
    edit: PathBuf,
    differences: Vec<Difference>,
    written: bool,
    #[serde(skip)]
    accepting: String,
}

pub fn registry(globals: &Globals, args: AcceptRegistry) -> Result<AcceptedEdit> {
    let (project, execute) = (Project::open(globals)?, args.preview.execute);
    // The turn that runs now may not have set the edit aside yet.
    project.change_registry(true, |_| Ok(()))?;
    let Some(edit) = project.unconfirmed_edit().map(|edit| edit.path) else {
        refuse!("no edit of the registry waits for you; `loopx configure-goal` changes a goal's settings");
    };
    let read = |path: &Path| Registry::parse(&files::read_text(path).cannot("read", path)?, path);
    let (edited, base) = (read(&edit)?, project.edit_base());
    let differences = project.change_registry(execute, |registry| {
        let before = registry.clone();
        registry
            .take_edit(&if base.exists() { read(&base)? } else { before.clone() }, &edited)
            .map_err(|why| Error::Refused(format!("the edit no longer fits ({why}); delete {}", edit.display())))?;
        Ok(before.differences(registry))
    })?;
    if execute {
        std::fs::remove_file(&edit).cannot("remove", &edit)?;
    }
    Ok(AcceptedEdit {
        edit,
        differences,
        written: execute,
        accepting: project.phrases().fill("{loopx} accept registry --execute"),
    })
}

impl Reply for AcceptedEdit {
    fn markdown(&self) -> String {
        let line =
            |Difference { key, from, to }: &Difference| format!("- {}\n", flat(&format!("{key}: {from} -> {to}")));
        let lines: String = self.differences.iter().map(line).collect();
        if self.written {
            return format!("The edit binds now.\n{lines}");
        }
        let (edit, accepting) = (self.edit.display(), &self.accepting);
        format!("The edit would change:\n{lines}\nIf it is yours, run `{accepting}`. If not, delete {edit}")
    }
}
