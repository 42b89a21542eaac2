//! What is wrong with a project, and how to mend it.

pub mod ledger;
mod rows;

use std::rc::Rc;

use loopx_generated::{
    DOCTOR_FINDINGS_SHOWN, FORGET_HOST, FileStatus, Host, RESTORE_GOAL, Settings, SkillSurface, cli,
};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::start::skills::{self, Operation};
use crate::model::{Code, Error, GoalEntry, GoalId, Journal, Registry, Result, failure, one_line};
use crate::ports::{Context, Place, Project, Surroundings, Workload, host};
use crate::rules::turn::recovery;
use crate::rules::{Access, Board};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Examination {
    Registry,
    Store,
    /// The entry and the state file.
    Goal,
    /// What is derived from the rows.
    Counters,
    Ledger,
    Turns,
    Host,
    Skills,
}

#[skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct Symptom {
    pub check: Examination,
    pub goal_id: Option<GoalId>,
    /// What is wrong, and how to mend it.
    pub message: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Diagnosis {
    /// The checks that could be made.
    pub checked: Vec<Examination>,
    pub findings: Vec<Symptom>,
    /// Further findings of the same checks.
    pub findings_omitted: usize,
    /// Worth knowing, but not wrong.
    pub notes: Vec<String>,
    pub hosts_on_path: Vec<Host>,
    /// The goals whose derived data was rebuilt.
    pub repaired: Vec<GoalId>,
}

/// Only `--repair` writes.
pub fn doctor(context: &Context, args: cli::Doctor) -> Result<Diagnosis> {
    let (place, here) = (Place::find(context, None)?, Surroundings::of(context));
    let (goal, repair, mut diagnosis) = (args.of_goal.goal_id.as_deref(), args.repair, Diagnosis::default());
    let on_path = |&host: &Host| host::unavailable(host, &Settings::default(), &here).is_none();
    diagnosis.hosts_on_path = Host::ALL.iter().copied().filter(on_path).collect();
    if let Some((project, registry)) = diagnosis.open(place) {
        let goals = match goal {
            Some(_) => std::slice::from_ref(registry.goal(goal)?),
            None => &registry.goals,
        };
        let store_is_sound = diagnosis.examine_store(&project, &registry);
        for goal in goals {
            diagnosis.examine_entry(&project, &registry, goal);
            if store_is_sound {
                diagnosis.examine_rows(&project, &goal.id, repair)?;
            }
        }
    }
    SkillSurface::ALL.iter().for_each(|&surface| diagnosis.examine_skills(context, surface));
    Ok(diagnosis)
}

impl Diagnosis {
    fn open(&mut self, place: Place) -> Option<(Project, Rc<Registry>)> {
        if !place.is_connected() && !place.has_local_store() && place.holder() == Some(&place.start) {
            self.notes.push("No project is here, so only this machine was checked.".to_owned());
            return None;
        }
        let path = place.registry_path.display();
        let lost = format!("the registry {path} is missing; restore it, or import the goals' exports again");
        let saved = place.saved_registry().and_then(|saved| saved.ok_or(failure!(Fault, "{lost}")));
        self.attempt(Examination::Registry, None, saved)?;
        let opened = place.open().and_then(|project| Ok((project.registry()?, project)));
        self.attempt(Examination::Store, None, opened).map(|(registry, project)| (project, registry))
    }

    fn examine_store(&mut self, project: &Project, registry: &Registry) -> bool {
        let damage = project.store.tune_for(Workload::WholeGoal).and_then(|()| project.store.damage());
        let stored = damage.and_then(|damage| match damage {
            Some(damage) => Err(failure!(
                Fault,
                "the store is damaged ({}); export each goal that still can be, and import those exports, or earlier \
                 ones, in an empty folder",
                one_line(&damage)
            )),
            None => project.store.goals(),
        });
        let Some(stored) = self.attempt(Examination::Store, None, stored) else { return false };
        for id in stored.iter().filter(|id| registry.goals.iter().all(|goal| goal.id != **id)) {
            let back = RESTORE_GOAL.fill(&project.about().with_goal(id).goal());
            self.notes.push(format!("The store has a goal `{id}` that the registry has not; `{back}` brings it back."));
        }
        true
    }

    fn examine_entry(&mut self, project: &Project, registry: &Registry, goal: &GoalEntry) {
        self.report(
            Examination::Goal,
            Some(&goal.id),
            project.health(registry, goal).into_iter().map(|found| found.message),
        );
        let missing = goal.settings().host.and_then(|named| {
            let why = host::unavailable(named, goal.settings(), &project.surroundings(goal, ""))?;
            let unset = FORGET_HOST.fill(&project.about().with_goal(&goal.id).goal());
            Some(format!("{why}, or forget the host with `{unset}`"))
        });
        self.report(Examination::Host, Some(&goal.id), missing);
    }

    fn examine_rows(&mut self, project: &Project, goal: &GoalId, repair: bool) -> Result<()> {
        let look = || {
            project.transact_on_rows(Some(goal), Access::Read, |board, rows| {
                Ok((rows::audit(board, rows)?, open_turns(board)?))
            })
        };
        let mut found = look();
        if repair && found.as_ref().is_ok_and(|(audit, _)| !audit.derived.is_empty() || !audit.at_odds.is_empty()) {
            rows::rebuild(project, goal)?;
            self.repaired.push(goal.to_owned());
            found = look();
        }
        if let Some((audit, turns)) = self.attempt(Examination::Store, Some(goal), found) {
            // In the order of mending, since the commands for the later ones rely on the counters and marks.
            self.report(Examination::Counters, Some(goal), audit.derived);
            self.report(Examination::Ledger, Some(goal), audit.at_odds.into_iter().chain(audit.unearned));
            self.report(Examination::Turns, Some(goal), turns);
        }
        Ok(())
    }

    /// An error is a finding: it already says what is wrong and how to mend it.
    fn attempt<T>(&mut self, check: Examination, goal: Option<&GoalId>, result: Result<T>) -> Option<T> {
        self.report(check, goal, result.as_ref().err().map(Error::to_string));
        result.ok()
    }

    fn report(&mut self, check: Examination, goal: Option<&GoalId>, messages: impl IntoIterator<Item = String>) {
        if !self.checked.contains(&check) {
            self.checked.push(check);
        }
        let mut findings = messages.into_iter().map(|message| Symptom { check, goal_id: goal.cloned(), message });
        self.findings.extend(findings.by_ref().take(DOCTOR_FINDINGS_SHOWN as usize));
        self.findings_omitted += findings.count();
    }
}

/// The turns that owe something and that no live process is working on.
fn open_turns(board: &Board) -> Result<Vec<String>> {
    let mut messages = Vec::new();
    for journal in
        board.stored().unsettled_journals()?.into_iter().filter(|journal| recovery::is_broken_off(board, journal))
    {
        let (Journal { plan, state, .. }, (settling, command)) =
            (&journal, recovery::settling(board, &journal, usize::MAX)?);
        let (instance, agent, advice) = (&plan.instance, &plan.agent, settling.advice());
        messages.push(format!("the turn {instance} of {agent} stopped at {state}; {advice} with `{command}`"));
    }
    Ok(messages)
}

impl Diagnosis {
    pub(super) fn examine_skills(&mut self, context: &Context, surface: SkillSurface) {
        let files = match skills::apply(context, surface, Operation::Install { with_bridge: false }, true) {
            // It has no folder on this machine.
            Err(error) if error.code == Code::Refused => Vec::new(),
            looked => self.attempt(Examination::Skills, None, looked).unwrap_or_default(),
        };
        let those = |status: FileStatus, state: &str| {
            let mut paths = files.iter().filter(|file| file.status == status).map(|file| file.path.display());
            Some(match (paths.next()?, paths.count()) {
                (first, 0) => format!("{first} is {state}"),
                (first, more) => format!("{first} and {more} more are {state}"),
            })
        };
        self.notes.extend(those(FileStatus::SkippedUserFile, "your own, which loopx leaves alone."));
        // Not to install them at all is a choice.
        if files.iter().any(|file| matches!(file.status, FileStatus::Unchanged | FileStatus::Updated)) {
            let problems = [those(FileStatus::Updated, "out of date or edited"), those(FileStatus::Created, "missing")];
            let mend = format!("install the skills again with `loopx slash-commands --install --surface {surface}`");
            self.report(
                Examination::Skills,
                None,
                problems.into_iter().flatten().map(|problem| format!("{problem}; {mend}")),
            );
        }
    }
}
