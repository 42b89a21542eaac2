//! Writebacks, spends and voids. A governed turn and a cooperative tick both come through here.

use jiff::Timestamp;
use loopx_generated::{
    ABANDON_CLASSIFICATION, CLOCK_TOLERANCE, DeliveryOutcome, Entry, FOCUS_WAIT_CLASSIFICATION, Floor, Replan,
    SHOW_HISTORY, SPEND_CLASSIFICATION, Spend, Standing, VOID_CLASSIFICATION, Writeback,
};

use super::{Access, Board, coverage, standing, todos, window};
use crate::model::{
    AgentId, InstanceId, LedgerRow, Result, RowKind, Todo, TodoId, TodoRef, TurnKey, count_on, refuse, time,
};

pub struct SpendRequest<'a> {
    pub agent: &'a AgentId,
    pub instance: Option<&'a InstanceId>,
    pub todo_id: Option<&'a TodoId>,
    pub slots: i64,
}

/// Whether a call that repeats a turn names another todo than the turn had.
fn is_for_another(recorded: &LedgerRow, named: Option<&TodoId>) -> bool {
    named.is_some() && named != recorded.todo_id.as_ref()
}

pub fn append(board: &mut Board, mut row: LedgerRow) -> Result<LedgerRow> {
    row.generated_at = board.state.stamp(board.now);
    if time::between(board.now, row.generated_at) > CLOCK_TOLERANCE {
        (row.clock, board.state.misdated_until) = (Some(board.now), Some(row.generated_at));
    }
    board.state.runs += 1;
    board.store.append_row(&row, board.state.slots_spent)?;
    Ok(row)
}

pub fn of_turn(
    board: &Board,
    agent: &AgentId,
    instance: Option<&InstanceId>,
    kind: RowKind,
) -> Result<Option<LedgerRow>> {
    Ok(instance.map(|instance| board.store.row_of_turn(agent, instance, kind)).transpose()?.flatten())
}

/// `decided` are the todos that the turn's decisions selected, as they saw them.
pub fn writeback_facts(
    board: &Board,
    agent: &AgentId,
    row: &LedgerRow,
    todo: Option<&Todo>,
    decided: &[TodoRef],
) -> Result<Writeback> {
    let instance = row.turn_instance_id.as_ref();
    let earlier = of_turn(board, agent, instance, RowKind::Writeback)?;
    let progress = row.delivery_outcome.is_some_and(DeliveryOutcome::progress);
    let end = todo.as_ref().and_then(|todo| todo.completion.as_ref());
    let finished_here = end.is_some_and(|end| end.by.as_deref() == Some(agent));
    let seen = todo.as_ref().and_then(|todo| decided.iter().find(|seen| seen.id == todo.id));
    let facts = Writeback {
        written: earlier.is_some(),
        abandoned: of_turn(board, agent, instance, RowKind::Abandon)?.is_some(),
        names_turn: instance.is_some(),
        progress,
        names_todo: todo.is_some(),
        todo_standing: todo.as_ref().map_or(Standing::Done, |todo| todo.standing),
        outdated: seen.zip(todo.as_ref()).is_some_and(|(seen, todo)| seen.revision != todo.revision),
        taken: todo.as_ref().is_some_and(|todo| {
            todo.claimed_by.as_ref().is_some_and(|claimant| claimant != agent)
                || board.running.another_has(&todo.id, Some(agent))
                || !finished_here && end.is_some_and(|end| end.by.is_some() || end.superseded)
        }),
        other_todo: match &earlier {
            Some(earlier) => is_for_another(earlier, todo.map(|todo| &todo.id)),
            None => todo.is_some() && !decided.is_empty() && seen.is_none() && !finished_here,
        },
        quiet_monitor: board.access != Access::Turn
            && end.is_none()
            && todo.as_ref().is_some_and(|todo| todo.monitor.is_some() && !todo.found_change),
        agent_stopped: (coverage::is_stopped(board, Some(agent)) || todo.as_ref().is_some_and(|todo| todo.refused))
            && !finished_here,
    };
    facts.check()?;
    Ok(facts)
}

/// Records what a turn delivered.
pub fn write_back(
    board: &mut Board,
    agent: &AgentId,
    mut row: LedgerRow,
    decided: &[TodoRef],
    says_replanned: bool,
) -> Result<(Entry, LedgerRow)> {
    let todo = row.todo_id.as_ref().map(|id| todos::get(board, id)).transpose()?;
    let facts = writeback_facts(board, agent, &row, todo.as_ref(), decided)?;
    row.todo_id = todo.as_ref().map(|todo| todo.id.clone());
    let entry = facts.writeback().map_err(|refusal| refusal.fill(&board.about().todo(row.todo_id.as_ref())))?.value;
    if entry == Entry::Repeat
        && let Some(earlier) = of_turn(board, agent, row.turn_instance_id.as_ref(), RowKind::Writeback)?
    {
        return Ok((Entry::Repeat, earlier));
    }
    let texts = [&mut row.summary, &mut row.next_action, &mut row.vision];
    texts.into_iter().flatten().chain([&mut row.classification]).for_each(|text| board.site.mask_in_place(text));
    let replanned = note_plan(board, agent, &row, says_replanned)?;
    if let Some(mut todo) = todo.filter(|todo| facts.progress && !replanned && todo.completion.is_none()) {
        todo.progress = (board.state.progress_turns(&todo) + 1, board.state.replans);
        todo.found_change = false;
        standing::requeue(board, &mut todo)?;
    }
    note_focus(board, &row);
    row.agent_id = Some(agent.to_owned());
    (row.earned, row.unspent) = (Some(facts.earns().value), facts.earns().value);
    if !row.unspent {
        close_tick(board, agent, row.turn_instance_id.as_ref())?;
    }
    Ok((Entry::Append, append(board, row)?))
}

/// Says whether the writeback is a replan.
fn note_plan(board: &mut Board, agent: &AgentId, row: &LedgerRow, says_replanned: bool) -> Result<bool> {
    let (last_todo, todos_seen) = board.change_agent(agent, |state| {
        (state.vision, state.before_plan) = (row.vision.clone().or(state.vision.take()), None);
        let last_todo = state.last_todo.clone();
        state.last_todo = row.todo_id.clone().or(last_todo.clone());
        (last_todo, std::mem::replace(&mut state.todos_seen, board.state.todos_written))
    })?;
    let last_todo = last_todo.map(|id| board.store.todo(&id)).transpose()?.flatten();
    let facts = Replan {
        gives_vision: row.vision.is_some(),
        says_replanned,
        todos_added: board.state.todos_written > todos_seen,
        turns_on_todo: last_todo.map_or(0, |todo| board.state.progress_turns(&todo)),
    };
    let replanned = facts.replanned().value;
    board.state.replans += i64::from(replanned);
    Ok(replanned)
}

fn note_focus(board: &mut Board, row: &LedgerRow) {
    board.state.focus_requested = row.classification.trim().eq_ignore_ascii_case(FOCUS_WAIT_CLASSIFICATION);
    let facts = Floor {
        states_outcome: row.delivery_outcome.is_some(),
        progress: row.delivery_outcome.is_some_and(DeliveryOutcome::progress),
        streak: board.state.surface_streak,
        threshold: board.goal.surface_streak_threshold(),
    };
    board.state.surface_streak = count_on(board.state.surface_streak, facts.surface_streak().value);
}

/// Uses up one writeback.
pub fn spend(board: &mut Board, request: SpendRequest) -> Result<(Entry, LedgerRow)> {
    let SpendRequest { agent, instance, todo_id, slots } = request;
    let earlier = of_turn(board, agent, instance, RowKind::Spend)?;
    let candidates = match instance {
        Some(_) => Vec::from_iter(of_turn(board, agent, instance, RowKind::Writeback)?),
        None => board.store.unspent_rows(agent)?,
    };
    // Only its own writeback shows that a monitor found a change.
    let is_monitor = todo_id.map(|id| todos::get(board, id)).transpose()?.is_some_and(|todo| todo.monitor.is_some());
    let same_todo =
        |row: &LedgerRow| todo_id.is_none() || row.todo_id.is_none() && !is_monitor || row.todo_id.as_ref() == todo_id;
    let writeback = candidates.into_iter().find(|row| row.unspent && same_todo(row));
    let facts = Spend {
        quota: window::quota(board, Some(agent))?,
        spent: earlier.is_some(),
        earned: writeback.is_some(),
        other_todo: earlier.as_ref().is_some_and(|spend| is_for_another(spend, todo_id)),
        slots,
    };
    facts.check()?;
    let entry = facts.spend()?.value;
    let mut writeback = match (entry, earlier, writeback) {
        (Entry::Repeat, Some(earlier), _) => return Ok((entry, earlier)),
        (Entry::Append, _, Some(writeback)) => writeback,
        _ => refuse!("there is no writeback to spend on"),
    };
    writeback.unspent = false;
    board.store.update_row(&writeback)?;
    close_tick(board, agent, writeback.turn_instance_id.as_ref())?;
    let LedgerRow { turn_instance_id, turn_key, generated_at, .. } = writeback;
    let (todo_id, settles) = (writeback.todo_id.or(todo_id.cloned()), Some(generated_at));
    let row = LedgerRow::new(RowKind::Spend, SPEND_CLASSIFICATION, Some(agent));
    let spend = append(board, LedgerRow { todo_id, turn_instance_id, turn_key, slots: Some(slots), settles, ..row })?;
    board.state.slots_spent += slots;
    // The slot is now counted as spent, so the turn must not hold it as well.
    if let Some(hold) = board.state.holds.get_mut(agent).filter(|hold| Some(&hold.turn_key) == spend.turn_key.as_ref())
    {
        hold.slot = false;
    }
    Ok((entry, spend))
}

/// Cancels the spend made at a time. Returns none if it is already void.
pub fn void(
    board: &mut Board,
    agent: Option<&AgentId>,
    spent_at: Timestamp,
    reason: &str,
) -> Result<Option<LedgerRow>> {
    let Some(mut spend) = board.store.row_at(spent_at)?.filter(|row| row.kind == RowKind::Spend) else {
        refuse!("no spend was made at {spent_at}; `{}` lists them", SHOW_HISTORY.fill(&board.about().goal()));
    };
    if std::mem::replace(&mut spend.voided, true) {
        return Ok(None);
    }
    let slots = spend.slots.unwrap_or(0);
    board.store.update_row(&spend)?;
    board.store.refund_after(spent_at, slots)?;
    board.state.slots_spent -= slots;
    let void =
        LedgerRow { summary: Some(reason.to_owned()), ..LedgerRow::new(RowKind::Void, VOID_CLASSIFICATION, agent) };
    append(board, LedgerRow { todo_id: spend.todo_id, slots: Some(slots), settles: Some(spent_at), ..void }).map(Some)
}

/// Notes that a turn was given up, so that nothing is written back under its id later.
pub fn abandon(board: &mut Board, agent: &AgentId, instance: &InstanceId, turn_key: Option<&TurnKey>) -> Result<()> {
    close_tick(board, agent, Some(instance))?;
    let row = LedgerRow::new(RowKind::Abandon, ABANDON_CLASSIFICATION, Some(agent));
    append(board, LedgerRow { turn_instance_id: Some(instance.clone()), turn_key: turn_key.cloned(), ..row }).map(drop)
}

fn close_tick(board: &Board, agent: &AgentId, instance: Option<&InstanceId>) -> Result<()> {
    board.change_agent(agent, |state| drop(state.tick.take_if(|tick| Some(&tick.instance) == instance)))
}
