//! Finding the next todo with a few index look-ups, however many todos the goal has.

use std::collections::BTreeSet;

use loopx_generated::{Candidate, Eligibility, Heads, OWN_CLAIMS_FIRST, Queue, Standing};

use super::{Board, Seeker, todos};
use crate::model::{AgentId, Result, Todo, refuse};

#[derive(Default)]
pub struct Frontier {
    pub selected: Option<Todo>,
    pub without_gate: Option<Todo>,
    pub without_grant: Option<Todo>,
    /// For each group of todos that the agent could do with more capabilities, the ones it lacks.
    pub missing_capabilities: BTreeSet<Vec<String>>,
}

impl Seeker<'_> {
    fn lacks(&self, todo: &Todo) -> Vec<String> {
        let declared = |name: &str| self.capabilities.iter().any(|known| known.trim().to_lowercase() == name);
        todo.runtime_capabilities().filter(|name| !declared(name)).map(str::to_owned).collect()
    }

    pub fn prefers(&self, todo: &Todo, rival: &Todo) -> bool {
        let is_own = |todo: &Todo| OWN_CLAIMS_FIRST && self.agent.is_some() && todo.claimed_by.as_deref() == self.agent;
        (!is_own(todo), todo.place()) < (!is_own(rival), rival.place())
    }
}

pub fn of(board: &Board, seeker: Seeker) -> Result<Frontier> {
    let mut missing = BTreeSet::new();
    let task = head(board, Standing::Ready, seeker, Some(&mut missing))?;
    let due = head(board, Standing::Due, seeker, Some(&mut missing))?;
    let watch = head(board, Standing::DueWatch, seeker, Some(&mut missing))?;
    let rank = |head: &Option<Todo>| head.as_ref().map_or(0, |todo| todo.priority.rank());
    let heads = Heads {
        has_task: task.is_some(),
        has_due: due.is_some(),
        has_due_watch: watch.is_some(),
        task_rank: rank(&task),
        due_rank: rank(&due),
    };
    Ok(Frontier {
        selected: heads.next_queue().ok().and_then(|queue| match queue.value {
            Queue::Ready => task,
            Queue::Due => due,
            Queue::DueWatch => watch,
        }),
        without_gate: head(board, Standing::WithoutGate, seeker, None)?,
        without_grant: head(board, Standing::WithoutGrant, seeker, None)?,
        missing_capabilities: missing,
    })
}

/// The named todo, if the seeker could have been offered it.
pub fn choose(board: &Board, typed: &str, seeker: Seeker) -> Result<Todo> {
    let todo = todos::get(board, typed)?;
    let lacking = seeker.lacks(&todo);
    let why = match eligibility(board, &todo, seeker, !lacking.is_empty()) {
        _ if !todo.standing.offered() => format!("its standing is {}", todo.standing),
        Eligibility::Elsewhere => "another agent holds it".to_owned(),
        Eligibility::NeedsCapability => format!("it needs --available-capability {}", lacking.join(", ")),
        Eligibility::Eligible => return Ok(todo),
    };
    refuse!("{} is not eligible: {why}; ask without it to take the next todo that is", todo.id)
}

fn eligibility(board: &Board, todo: &Todo, seeker: Seeker, lacks_capability: bool) -> Eligibility {
    let claimed_by_other = !seeker.concerns(todo.claimant());
    let in_other_turn = seeker.agent.is_some() && board.running.another_has(&todo.id, seeker.id().as_ref());
    Candidate { claimed_by_other, in_other_turn, lacks_capability }.eligibility().value
}

/// The first eligible todo of a queue. Capabilities count only if there is a set to note the missing ones in.
fn head(
    board: &Board,
    standing: Standing,
    seeker: Seeker,
    mut missing: Option<&mut BTreeSet<Vec<String>>>,
) -> Result<Option<Todo>> {
    let mut best: Option<Todo> = None;
    let mut consider = |todo: &Todo| {
        let lacking = if missing.is_some() { seeker.lacks(todo) } else { Vec::new() };
        let eligibility = eligibility(board, todo, seeker, !lacking.is_empty());
        match eligibility {
            Eligibility::Eligible if best.as_ref().is_none_or(|best| seeker.prefers(todo, best)) => {
                best = Some(todo.clone())
            }
            Eligibility::NeedsCapability => missing.iter_mut().for_each(|missing| missing.extend([lacking.clone()])),
            Eligibility::Eligible | Eligibility::Elsewhere => {}
        }
        eligibility != Eligibility::Elsewhere
    };
    for todo in board.drift.values().filter(|todo| todo.standing == standing) {
        consider(todo);
    }
    for claimant in indexed_claimants(board, standing, seeker) {
        // The first todo that is not elsewhere speaks for all that need the same capabilities.
        let (mut group, mut skip) = (None, 0);
        // One look-up gets past all the todos that are in other turns, and a few past any that have drifted.
        let least = board.running.others(seeker.id().as_ref()).count() as i64 + 1;
        while let rows = board.store.queue(standing, claimant, group.as_ref(), skip..2 * skip + least)?
            && !rows.is_empty()
        {
            let speaker = rows.into_iter().find(|todo| !board.drift.contains_key(&todo.id) && consider(todo));
            (group, skip) = if speaker.is_some() { (speaker, 0) } else { (group, 2 * skip + least) };
        }
    }
    Ok(best)
}

/// The first few of a queue that concern the seeker, for showing.
pub fn first_of(board: &Board, standing: Standing, seeker: Seeker, limit: usize) -> Result<Vec<Todo>> {
    let drifted = board.drift.values().filter(|todo| todo.standing == standing && seeker.concerns(todo.claimant()));
    let mut todos: Vec<_> = drifted.cloned().collect();
    for claimant in indexed_claimants(board, standing, seeker).filter(|_| limit > 0) {
        // A queue is in order only among the todos that need the same capabilities.
        let (mut group, wanted) = (None, limit.saturating_add(board.drift.len()).min(i64::MAX as usize));
        while let mut rows = board.store.queue(standing, claimant, group.as_ref(), 0..wanted as i64)?
            && let Some(last) = rows.last().cloned()
        {
            let (has_more, first) = (rows.len() == wanted, rows[0].clone());
            rows.retain(|todo| !has_more || todo.needs() == first.needs());
            todos.extend(rows.into_iter().filter(|todo| !board.drift.contains_key(&todo.id)));
            group = Some(if has_more { first } else { last });
        }
    }
    todos.sort_by_key(Todo::place);
    todos.truncate(limit);
    Ok(todos)
}

fn indexed_claimants<'a>(
    board: &'a Board,
    standing: Standing,
    seeker: Seeker<'a>,
) -> impl Iterator<Item = Option<&'a AgentId>> {
    let claimants = board.state.queues.get(&standing).into_iter().flat_map(|group| group.keys());
    claimants.map(Option::as_ref).filter(move |claimant| seeker.concerns(*claimant))
}
