//! The owner's settings: `configure-goal`, and stopping and resuming.

use loopx_generated::{GoalOperation, Settings, WaitingOn, cli};
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::model::{
    AuthoritySource, GoalEntry, GoalId, GoalStatus, QuotaSettings, Result, WriteScope, refuse, settings,
};
use crate::ports::{Context, Project};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Configured {
    pub goal_id: GoalId,
    pub changed: bool,
    pub written: bool,
    status: GoalStatus,
    quota: QuotaShown,
    waiting_on: Option<WaitingOn>,
    write_scope: Vec<String>,
    guards: Vec<String>,
    authority_sources: Vec<String>,
    settings: Settings,
    /// None for a change of settings, after which a person wants to see them.
    #[serde(skip)]
    pub operation: Option<GoalOperation>,
}

#[derive(Serialize)]
struct QuotaShown {
    compute: f64,
    window_hours: f64,
    allowed_slots: i64,
}

pub fn configure_goal(context: &Context, args: cli::ConfigureGoal) -> Result<Configured> {
    change_goal(context, &args.of_goal, args.preview.execute, None, |goal| {
        set_quota(&mut goal.quota, args.quota_compute, args.quota_window_hours)?;
        goal.waiting_on = args.waiting_on.or(goal.waiting_on.filter(|_| !args.clear_waiting_on));
        goal.coordination.write_scope.retain(|_| !args.clear_write_scope);
        goal.guards.retain(|_| !args.clear_guards);
        goal.authority_sources.retain(|_| !args.clear_authority_sources);
        extend_boundary(goal, &args.write_scope, &args.guard, &args.authority_source)?;
        if let Some(unknown) =
            args.unset.iter().find(|name| !goal.remove_misspelt(name) && !goal.settings.known.clear(name))
        {
            refuse!("there is no setting `{unknown}`; the settings are: {}", Settings::NAMES.join(", "));
        }
        settings::overlay(&mut goal.settings.known, &args.settings);
        settings::check_caps(goal.settings())
    })
}

pub fn goal_lifecycle(context: &Context, args: cli::GoalLifecycle) -> Result<Configured> {
    operate(context, &args.of_goal, args.operation, args.reason, args.preview.execute)
}

fn operate(
    context: &Context,
    of: &cli::OfGoal,
    to: GoalOperation,
    reason: Option<String>,
    execute: bool,
) -> Result<Configured> {
    let status = if to == GoalOperation::Stop { GoalStatus::Stopped } else { GoalStatus::Active };
    change_goal(context, of, execute, Some(to), |goal| {
        (goal.status, goal.stop_reason) = (status, reason.filter(|_| status == GoalStatus::Stopped));
        Ok(())
    })
}

pub fn stop(context: &Context, args: cli::Stop) -> Result<Configured> {
    operate(context, &args.of_goal, GoalOperation::Stop, args.reason, true)
}

pub fn resume(context: &Context, args: cli::Resume) -> Result<Configured> {
    operate(context, &args.of_goal, GoalOperation::Resume, None, true)
}

fn change_goal(
    context: &Context,
    of: &cli::OfGoal,
    execute: bool,
    operation: Option<GoalOperation>,
    change: impl FnOnce(&mut GoalEntry) -> Result<()>,
) -> Result<Configured> {
    let project = Project::find(context)?;
    let (goal, changed) = project.change_registry(execute, |registry| {
        let goal = registry.goal_mut(of.goal_id.as_deref())?;
        let before = goal.clone();
        change(goal)?;
        Ok((goal.clone(), *goal != before))
    })?;
    if changed && execute {
        // This also indexes the todos again, should the write scope be new.
        project.write(Some(&goal.id), |board| {
            board.state.changes += 1;
            board.state.usage.unmeasured = Default::default();
            Ok(())
        })?;
    }
    Ok(Configured {
        changed,
        written: changed && execute,
        status: goal.status,
        quota: QuotaShown {
            compute: goal.quota.compute(),
            window_hours: goal.quota.window_hours(),
            allowed_slots: goal.quota.slots(),
        },
        waiting_on: goal.waiting_on,
        authority_sources: goal.authority_sources.iter().map(|source| source.path().to_owned()).collect(),
        goal_id: goal.id,
        write_scope: goal.coordination.write_scope,
        guards: goal.guards,
        settings: goal.settings.known,
        operation,
    })
}

fn set_quota(quota: &mut QuotaSettings, compute: Option<f64>, window_hours: Option<f64>) -> Result<()> {
    if compute.is_some_and(|compute| !(0.0..=1.0).contains(&compute)) {
        refuse!("--quota-compute is a share from 0 to 1; for more slots, lengthen --quota-window-hours");
    }
    if window_hours.is_some_and(|hours| hours <= 0.0) {
        refuse!("--quota-window-hours must be more than 0");
    }
    (quota.compute, quota.window_hours) = (compute.or(quota.compute), window_hours.or(quota.window_hours));
    let asked = compute.or(window_hours).is_some() && quota.compute != Some(0.0);
    if asked && quota.slots() == 0 {
        refuse!(
            "that quota rounds to no slots; raise --quota-compute (0.01 at least) or the window, or give 0 to pause"
        );
    }
    quota.compute = quota.compute.map(|_| quota.compute());
    Ok(())
}

pub fn extend_boundary(
    goal: &mut GoalEntry,
    write_scope: &[String],
    guards: &[String],
    sources: &[String],
) -> Result<()> {
    fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
        if !list.contains(&item) {
            list.push(item);
        }
    }
    for entry in write_scope {
        add(&mut goal.coordination.write_scope, WriteScope::entry(entry)?);
    }
    guards.iter().for_each(|guard| add(&mut goal.guards, guard.clone()));
    sources.iter().for_each(|path| add(&mut goal.authority_sources, AuthoritySource::Path(path.clone())));
    Ok(())
}
