//! What is wrong with a project, and how to mend it.

mod audit;
mod ledger;
mod repair;
mod skills;

use std::rc::Rc;

use loopx_generated::{DOCTOR_FINDINGS_SHOWN, Host, Settings, SkillSurface};
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::board::Board;
use crate::process::Surroundings;
use crate::project::registry::{GoalEntry, Registry};
use crate::project::{Place, Project};
use crate::state::Journal;
use crate::store::Workload;
use crate::text::one_line;
use crate::{Error, Result, host};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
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
pub struct Finding {
    pub check: Check,
    pub goal_id: Option<String>,
    /// What is wrong, and how to mend it.
    pub message: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Diagnosis {
    /// The checks that could be made.
    pub checked: Vec<Check>,
    pub findings: Vec<Finding>,
    /// Further findings of the same checks.
    pub findings_omitted: usize,
    /// Worth knowing, but not wrong.
    pub notes: Vec<String>,
    pub hosts_on_path: Vec<Host>,
    /// The goals whose derived data was rebuilt.
    pub repaired: Vec<String>,
}

/// `goal` narrows it to one goal. Only `repair` writes.
pub fn examine(place: Place, goal: Option<&str>, repair: bool) -> Result<Diagnosis> {
    let mut diagnosis = Diagnosis::default();
    let here = Surroundings { folder: place.start.clone(), env: Vec::new(), guard: None };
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
    SkillSurface::ALL.iter().for_each(|&surface| diagnosis.examine_skills(surface));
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
        let saved = place.saved_registry().and_then(|saved| saved.ok_or(Error::Fault(lost)));
        self.attempt(Check::Registry, None, saved)?;
        let opened = place.open().and_then(|project| Ok((project.registry()?, project)));
        self.attempt(Check::Store, None, opened).map(|(registry, project)| (project, registry))
    }

    fn examine_store(&mut self, project: &Project, registry: &Registry) -> bool {
        let damage = project.store.tune_for(Workload::WholeGoal).and_then(|()| project.store.damage());
        let stored = damage.and_then(|damage| match damage {
            Some(damage) => Err(Error::Fault(format!(
                "the store is damaged ({}); export each goal that still can be, and import those exports, or earlier \
                 ones, in an empty folder",
                one_line(&damage)
            ))),
            None => project.store.goals(),
        });
        let Some(stored) = self.attempt(Check::Store, None, stored) else { return false };
        for id in stored.iter().filter(|id| registry.goals.iter().all(|goal| goal.id != **id)) {
            let back = project.phrases().goal(id).fill("{loopx} bootstrap {goal} --objective 'Its objective'");
            self.notes.push(format!("The store has a goal `{id}` that the registry has not; `{back}` brings it back."));
        }
        true
    }

    fn examine_entry(&mut self, project: &Project, registry: &Registry, goal: &GoalEntry) {
        self.report(Check::Goal, Some(&goal.id), project.health(registry, goal).into_iter().map(|found| found.message));
        let missing = goal.settings().host.and_then(|named| {
            let why = host::unavailable(named, goal.settings(), &project.surroundings(goal, ""))?;
            let unset = project.phrases().goal(&goal.id).fill("{loopx} configure-goal {goal} --unset host --execute");
            Some(format!("{why}, or forget the host with `{unset}`"))
        });
        self.report(Check::Host, Some(&goal.id), missing);
    }

    fn examine_rows(&mut self, project: &Project, goal: &str, repair: bool) -> Result<()> {
        let look = || project.read(Some(goal), |board| Ok((audit::audit(board)?, open_turns(board)?)));
        let mut found = look();
        if repair && found.as_ref().is_ok_and(|(audit, _)| audit.repairable()) {
            repair::rebuild(project, goal)?;
            self.repaired.push(goal.to_owned());
            found = look();
        }
        if let Some((audit, turns)) = self.attempt(Check::Store, Some(goal), found) {
            // In the order of mending, since the commands for the later ones rely on the counters and marks.
            self.report(Check::Counters, Some(goal), audit.derived);
            self.report(Check::Ledger, Some(goal), audit.at_odds.into_iter().chain(audit.unearned));
            self.report(Check::Turns, Some(goal), turns);
        }
        Ok(())
    }

    /// An error is a finding: it already says what is wrong and how to mend it.
    fn attempt<T>(&mut self, check: Check, goal: Option<&str>, result: Result<T>) -> Option<T> {
        self.report(check, goal, result.as_ref().err().map(Error::to_string));
        result.ok()
    }

    fn report(&mut self, check: Check, goal: Option<&str>, messages: impl IntoIterator<Item = String>) {
        if !self.checked.contains(&check) {
            self.checked.push(check);
        }
        let mut findings =
            messages.into_iter().map(|message| Finding { check, goal_id: goal.map(str::to_owned), message });
        self.findings.extend(findings.by_ref().take(DOCTOR_FINDINGS_SHOWN as usize));
        self.findings_omitted += findings.count();
    }
}

/// The turns that owe something and that no live process is working on.
fn open_turns(board: &Board) -> Result<Vec<String>> {
    let mut messages = Vec::new();
    for journal in board.tx.unsettled_journals()?.into_iter().filter(|journal| !board.is_running(&journal.key)) {
        let (Journal { plan, state, .. }, (settling, command)) = (&journal, board.settling(&journal, usize::MAX)?);
        let (instance, agent, advice) = (&plan.instance, &plan.agent, settling.advice());
        messages.push(format!("the turn {instance} of {agent} stopped at {state}; {advice} with `{command}`"));
    }
    Ok(messages)
}
