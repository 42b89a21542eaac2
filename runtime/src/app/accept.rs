//! `accept`: the owner's word on what changed during a turn.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use loopx_generated::{ACCEPT_REGISTRY_EDIT, cli};
use serde::Serialize;

use crate::model::{AgentId, AtPath, Difference, GoalId, Registry, Result, failure, refuse};
use crate::ports::{Context, Project, files};

#[derive(Serialize)]
pub struct AcceptedChanges {
    goal_id: GoalId,
    pub paths: BTreeSet<String>,
}

pub fn changes(context: &Context, args: cli::AcceptChanges) -> Result<AcceptedChanges> {
    let project = Project::find(context)?;
    let (goal, idle) = project.read(args.of_goal.goal_id.as_deref(), |board| {
        let is_idle = |agent: &&AgentId| !board.running.has_agent(agent);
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
        let watch = project.watch(&goal.id, Some(agent), project.workspace(&goal));
        if watch.opened()?.is_some() {
            paths.extend(watch.look()?.1.into_iter().filter(|path| !goal.write_scope().allows(path)));
            watch.close()?;
        }
    }
    Ok(AcceptedChanges { goal_id: goal.id, paths })
}

#[derive(Serialize)]
pub struct AcceptedEdit {
    pub edit: PathBuf,
    pub differences: Vec<Difference>,
    pub written: bool,
    #[serde(skip)]
    pub accepting: String,
}

pub fn registry(context: &Context, args: cli::AcceptRegistry) -> Result<AcceptedEdit> {
    let (project, execute) = (Project::find(context)?, args.preview.execute);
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
            .map_err(|why| failure!(Refused, "the edit no longer fits ({why}); delete {}", edit.display()))?;
        Ok(before.differences(registry))
    })?;
    if execute {
        std::fs::remove_file(&edit).cannot("remove", &edit)?;
    }
    Ok(AcceptedEdit {
        edit,
        differences,
        written: execute,
        accepting: ACCEPT_REGISTRY_EDIT.fill(&project.about().project()),
    })
}
