//! A goal's registry entry, from the spelling of LoopX 2.1.1 into ours.

use loopx_generated::{SLOTS_PER_HOUR, WaitingOn};
use serde_json::{Map, Value, json};

use crate::model::{AgentId, GoalEntry, GoalStatus, to_value};

/// Keys that every new goal has, and whose loss changes nothing.
const INERT: [&str; 8] = [
    "domain",
    "role",
    "next_probe",
    "creation_operation_id",
    "storage_target",
    "agent_model",
    "spawn_policy",
    "objective",
];

pub fn convert(saved: Value, notes: &mut Vec<String>) -> serde_json::Result<GoalEntry> {
    let mut saved: Map<String, Value> = serde_json::from_value(saved)?;
    saved.retain(|_, value| !value.is_null());
    let mut take = |key: &str| saved.shift_remove(key).unwrap_or_default();
    let (status, waiting_on, compute) = (take("status"), take("waiting_on"), take("compute_quota"));
    let (activation, projected) = (take("activation"), take("activation_state"));
    if let Some(Value::Array(agents)) = saved.get_mut("coordination").and_then(|it| it.get_mut("registered_agents")) {
        let named = |agent: &Value| {
            let id = [agent, &agent["id"], &agent["agent_id"], &agent["name"]].into_iter().find_map(Value::as_str);
            AgentId::checked(id?).ok().map(|id| to_value(&id))
        };
        *agents = agents.iter().filter_map(named).collect();
    }
    let mut goal: GoalEntry = serde_json::from_value(saved.into())?;
    if goal.display_name.is_empty() {
        goal.display_name = goal.id.to_string();
    }

    let word = |value: &Value| value.as_str().map(|word| word.trim().to_lowercase());
    if word(&projected).or(word(&activation["state"])).is_some_and(|state| state != "active") {
        (goal.status, goal.stop_reason) = (GoalStatus::Stopped, activation["reason"].as_str().map(str::to_owned));
    } else if let Some(status) = word(&status).filter(|status| !status.starts_with("active")) {
        stop(&mut goal, format!("its status was `{status}`"), notes);
    }
    let modes = goal.coordination.unknown.get("agent_work_modes").and_then(Value::as_object);
    if let Some((agent, _)) = modes.into_iter().flatten().find(|(_, mode)| **mode != json!("active")) {
        let why = format!("{agent} was only allowed to monitor, and here every agent may deliver");
        stop(&mut goal, why, notes);
    }
    goal.waiting_on = match word(&waiting_on).as_deref() {
        None | Some("" | "codex") => None,
        Some(other) => Some(other.parse().unwrap_or(WaitingOn::UserOrController)),
    };
    goal.quota.compute = goal.quota.compute.or(compute.as_f64());
    keep_slot_limit(&mut goal, notes);

    let keys = goal.unknown.keys().chain(goal.coordination.unknown.keys()).chain(goal.quota.unknown.keys());
    let idle: Vec<_> = keys.map(String::as_str).filter(|key| !INERT.contains(key)).collect();
    if !idle.is_empty() {
        notes.push(format!("These stay in the registry but have no effect: {}.", idle.join(", ")));
    }
    Ok(goal)
}

fn stop(goal: &mut GoalEntry, why: String, notes: &mut Vec<String>) {
    if goal.status == GoalStatus::Active {
        notes.push(format!("The goal comes stopped, because {why}."));
        (goal.status, goal.stop_reason) = (GoalStatus::Stopped, Some(why));
    }
}

/// LoopX 2.1.1 has two more ways to lower a quota. They become a share that allows no more.
fn keep_slot_limit(goal: &mut GoalEntry, notes: &mut Vec<String>) {
    let quota = &mut goal.quota;
    let mut take = |key: &str| quota.unknown.shift_remove(key).and_then(|value| value.as_f64());
    let (allowed, slot_minutes) = (take("allowed_slots"), take("slot_minutes").unwrap_or(1.0).max(1.0));
    let allowed = allowed.unwrap_or(quota.slots() as f64 / slot_minutes).max(0.0).round();
    if allowed < quota.slots() as f64 {
        quota.compute = Some((allowed * 100.0 / (quota.window_hours() * SLOTS_PER_HOUR as f64)).floor() / 100.0);
        notes.push(format!(
            "Its limit of {allowed} slots became compute {}, or {} slots.",
            quota.compute(),
            quota.slots()
        ));
    }
}
