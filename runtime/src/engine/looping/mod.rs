//! The loop: gathers the facts of each round, and does the step that the spec gives.

pub mod stop;

use std::cell::Cell;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use loopx_generated::settlement::State;
use loopx_generated::{
    Aftermath, DEFAULT_ROWS, Declared, Ending, FAILING_CHECK_NOTICE, HostFailure, LIMIT_REASON, LoopStep,
    MALFORMED_KIND, MISSING_AUDIT, PROVIDER_PATIENCE, Provider, REST_REASON, Role, Round, Setback, TodoStatus, Trial,
    WAIT_POLL,
};

use self::stop::Halt;
use super::{Call, Taken, closeout};
use crate::model::{
    Code, Event, Excused, GoalEntry, Journal, Limit, Result, TodoId, clip, count_on, given, one_line, settings, shell,
    time,
};
use crate::ports::{Context, Lane, check};
use crate::rules::backoff::{self, idleness};
use crate::rules::{Asking, Board, Decision, ending, todos};

#[derive(Clone, Copy)]
pub struct LoopOptions {
    pub max_turns: i64,
    pub patient: bool,
    /// Forgets what stopped the last call.
    pub afresh: bool,
}

/// What this call has done.
#[derive(Default)]
pub struct Achieved {
    pub turns: i64,
    pub slots: i64,
    /// Each todo's id and text.
    pub completed: Vec<(TodoId, String)>,
    /// Those done before them, which a long loop only counts.
    pub completed_earlier: usize,
}

struct Loop<'a> {
    call: Call<'a>,
    lane: &'a Lane,
    options: LoopOptions,
    context: &'a Context,
    achieved: Achieved,
    /// A turn that was left open may be due to go on.
    must_settle: bool,
    audit_failed: bool,
    /// The goal had ended before this call, and has not been audited in it.
    ended_before: bool,
    /// The owner's checks, once this call has seen that they can run.
    tried_checks: Vec<String>,
    /// What only the owner can mend.
    unusable: Option<String>,
    /// The end of the limit that is being waited out, and that moment on a clock that nobody can set or pin.
    limit_ends: Cell<Option<(Timestamp, Instant)>>,
}

enum Next {
    Stop(Box<Halt>),
    Audit,
    TryChecks(Box<GoalEntry>),
    Sleep { why: String, for_at_most: Duration },
    Turn { outside_changes: i64 },
}

/// Takes turn after turn as `call` says, until the spec stops it.
pub fn run(call: Call, lane: &Lane, options: LoopOptions) -> Result<(Halt, Achieved)> {
    let Call { project, goal, agent, .. } = call;
    if options.afresh {
        project.write(Some(goal), |board| {
            board.change_agent(agent, |agent| {
                (agent.idle_turns, agent.strays, agent.before_plan, agent.limit, agent.rest) = Default::default()
            })?;
            board.state.usage.unmeasured = Default::default();
            project.watch(goal, Some(agent), project.workspace(board.goal)).close()
        })?;
    }
    let mut this = Loop {
        call,
        lane,
        options,
        context: &project.context,
        achieved: Achieved::default(),
        must_settle: true,
        audit_failed: false,
        ended_before: project.read(Some(goal), |board| Ok(ending::facts(board).ended()))?,
        tried_checks: Vec::new(),
        unusable: None,
        limit_ends: Cell::new(None),
    };
    loop {
        match this.rounds().except(Code::Unreachable)? {
            Ok(halt) => return Ok((halt, this.achieved)),
            Err(outage) => this.call.regain_lane(&outage)?,
        }
    }
}

/// The next round sees that it was cancelled, and stops.
fn unless_interrupted(result: Result<()>) -> Result<()> {
    result.except(Code::Interrupted).map(drop)
}

/// What a turn is about, in a few words. It is only shown, so a store that cannot be read leaves the id.
fn work_of(call: &Call, journal: &Journal) -> String {
    let Some(id) = journal.todo_id() else { return journal.plan.task.to_string() + " the goal" };
    call.read(|board| todos::get(board, id)).map_or(id.to_string(), |todo| one_line(&clip(&todo.title, 70)))
}

impl Loop<'_> {
    fn rounds(&mut self) -> Result<Halt> {
        self.must_settle = true;
        loop {
            if std::mem::take(&mut self.must_settle) {
                unless_interrupted(self.call.clone().settle_leftovers(|call, _| self.take(call).map(drop)))?;
            }
            match self.call.read(|board| self.next(board))? {
                Next::Stop(stop) => return Ok(*stop),
                Next::Audit => unless_interrupted(self.audit())?,
                Next::TryChecks(goal) => unless_interrupted(self.try_checks(&goal))?,
                Next::Sleep { why, for_at_most } => {
                    self.context.tell(Event::Waiting(&why));
                    self.context.cancel.sleep(for_at_most.min(WAIT_POLL));
                    self.must_settle = true;
                }
                Next::Turn { outside_changes } => unless_interrupted(self.turn(outside_changes))?,
            }
        }
    }

    fn next(&self, board: &Board) -> Result<Next> {
        let seeker = self.call.seeker();
        let decision = Decision::take(board, Asking { seeker, in_loop: true, ..Asking::default() })?;
        let agent = board.stored().agent(self.call.agent)?;
        let host = settings::host(&self.call.settings)?;
        let (limit, rest) = (
            backoff::limit(board, &agent, host).filter(|it| !self.has_waited(it, board.now)),
            backoff::rest(board, &agent),
        );
        let backoff_ends = limit.map(|limit| limit.until).max(rest.map(|rest| rest.until));
        let round = Round {
            launch: decision.launch(host, self.call.execution_mode, self.call.session.scope),
            interrupted: self.context.cancel.is_asked(),
            unusable: self.unusable.is_some(),
            ended_before: self.ended_before,
            checks_tried: self.tried_checks == board.goal.checks(),
            had_plan: TodoStatus::ALL.iter().any(|&status| board.state.shelved(status, Role::Agent) > 0)
                || decision.facts.ending.declared == Declared::NoFollowup,
            audit_failed: self.audit_failed,
            idleness: idleness(&agent, board.state.outside_changes),
            turns_left: self.options.max_turns - self.achieved.turns,
            provider: match limit {
                None => Provider::Available,
                Some(limit) if time::between(limit.since, limit.until) > PROVIDER_PATIENCE => {
                    Provider::OutlastsPatience
                }
                Some(_) => Provider::Limiting,
            },
            resting: rest.is_some(),
            patient: self.options.patient,
        };
        round.check()?;
        self.context.tell(Event::Round(decision.facts.quota, board.state.usage));
        Ok(match round.loop_step().value {
            LoopStep::Stop => {
                let halt = Halt::of(&decision, &round, self.unusable.clone(), agent.idle_cause, backoff_ends)?;
                Next::Stop(Box::new(halt))
            }
            LoopStep::Audit => Next::Audit,
            LoopStep::TryChecks => Next::TryChecks(Box::new(board.goal.clone())),
            LoopStep::Sleep => {
                let due = decision.wake_at()?.map(|at| time::between(board.now, at)).filter(|left| !left.is_zero());
                Next::Sleep { why: stop::waiting_for(&decision)?, for_at_most: due.unwrap_or(Duration::MAX) }
            }
            LoopStep::BackOff => {
                let (why, until) = (limit.map_or(REST_REASON, |_| LIMIT_REASON), backoff_ends.unwrap_or(board.now));
                Next::Sleep {
                    why: format!("{why}; trying again at {until:.0}"),
                    for_at_most: time::between(board.now, until),
                }
            }
            LoopStep::TakeTurn => Next::Turn { outside_changes: board.state.outside_changes },
        })
    }

    fn has_waited(&self, limit: &Limit, now: Timestamp) -> bool {
        let known = self.limit_ends.get().filter(|(until, _)| *until == limit.until);
        let ends = known.or_else(|| Some((limit.until, Instant::now().checked_add(time::between(now, limit.until))?)));
        self.limit_ends.set(ends);
        ends.is_some_and(|(_, moment)| moment <= Instant::now())
    }

    fn audit(&mut self) -> Result<()> {
        let Call { project, goal, agent, .. } = self.call;
        self.context.tell(Event::Auditing);
        let failure = closeout::attempt(project, goal, Ending::nothing_left, &[])?;
        self.context.tell(Event::Audited(failure.as_ref().map(|verdict| &*verdict.reason)));
        (self.audit_failed, self.ended_before) = (failure.is_some(), false);
        if let Some(verdict) = failure {
            // No work would make it pass, and each try would be paid for.
            let surroundings = project.surroundings(project.registry()?.goal(Some(goal))?, "audit");
            let missing = check::missing_program(&surroundings, &verdict);
            let about_goal = project.about().with_goal(goal).goal();
            let about = |program| given!(AboutCheck { about_goal, verdict: &verdict.reason, program });
            self.unusable = missing.map(|program| MISSING_AUDIT.fill(&about(program)));
            let told = format!("The goal cannot end yet: {}", verdict.feedback());
            project.write(Some(goal), |board| board.change_agent(agent, |agent| agent.tell(told)))?;
        }
        Ok(())
    }

    /// A check that cannot give a verdict would fail every turn, and each would be paid for.
    fn try_checks(&mut self, goal: &GoalEntry) -> Result<()> {
        let surroundings = self.call.project.surroundings(goal, "check");
        self.context.tell(Event::TryingChecks);
        for line in goal.checks() {
            let verdict = check::run(&surroundings, &shell(line), "", goal.settings().check_timeout_seconds())?;
            let missing = check::missing_program(&surroundings, &verdict);
            let trial = Trial { passed: verdict.passed(), hung: verdict.timed_out, lacks_program: missing.is_some() };
            let about_goal = self.call.project.about().with_goal(&goal.id).goal();
            let about =
                given!(AboutCheck { about_goal, verdict: verdict.reason, program: missing.unwrap_or_default() });
            match trial.first_verdict() {
                Ok(passes) if passes.value => {}
                Ok(_) => self.context.tell(Event::Notice(&FAILING_CHECK_NOTICE.fill(&about))),
                Err(refusal) => {
                    self.unusable = Some(refusal.why.fill(&about));
                    break;
                }
            }
        }
        self.tried_checks = goal.checks().to_vec();
        Ok(())
    }

    fn take(&mut self, call: &Call) -> Result<Option<Journal>> {
        let mut work = None;
        let taken = call.take(self.lane, &mut |state, journal| {
            // Counted here, because a turn that is cancelled may have no outcome.
            self.achieved.turns += i64::from(state == State::START);
            self.context.tell(Event::Entered(state, journal, work.get_or_insert_with(|| work_of(call, journal))));
        });
        match taken? {
            Taken::Journaled { journal, effects, .. } => {
                let work = work.unwrap_or_else(|| work_of(call, &journal));
                let event = if effects.host_invoked { Event::Settled } else { Event::Recovered };
                self.context.tell(event(&journal, &work));
                self.achieved.slots += i64::from(effects.quota_spent);
                self.achieved.completed.extend(journal.completion.as_ref().map(|done| (done.todo_id.clone(), work)));
                let earlier = self.achieved.completed.len().saturating_sub(DEFAULT_ROWS as usize);
                self.achieved.completed_earlier += self.achieved.completed.drain(..earlier).count();
                return Ok(Some(*journal));
            }
            // Another agent got there first, or the owner has answered a waiting turn. The next round will see.
            Taken::NotAdmitted { .. } => self.must_settle = true,
            Taken::Unavailable(why) => self.unusable = Some(why),
        }
        Ok(None)
    }

    fn turn(&mut self, outside_changes: i64) -> Result<()> {
        let spare_host_starts = self.options.max_turns - self.achieved.turns - 1;
        let Some(journal) = self.take(&Call { spare_host_starts, ..self.call.clone() })? else { return Ok(()) };
        self.audit_failed = false;
        if journal.is_waiting() {
            return Ok(());
        }
        let failure = journal.host_failure();
        let reason = journal.failure.as_ref().map(|failure| failure.reason.clone());
        self.limit_ends.take();
        if failure.is_some_and(|kind| kind.setback() == Setback::Fatal) {
            self.unusable = reason.clone();
        }
        let aftermath = Aftermath {
            kind: journal.outcome.unwrap_or(MALFORMED_KIND),
            task: journal.plan.task,
            setback: failure.map_or(Setback::Idle, HostFailure::setback),
            interrupted: self.context.cancel.is_asked(),
            changed: journal.changed_todos || journal.changes.as_ref().is_some_and(|changes| changes.any),
        };
        aftermath.check()?;
        self.call.project.write(Some(self.call.goal), |board| {
            board.change_agent(self.call.agent, |agent| {
                agent.idle_turns = count_on(idleness(agent, outside_changes).idle_turns, aftermath.idle_streak().value);
                (agent.idle_at_change, agent.idle_cause) =
                    if agent.idle_turns > 0 { (outside_changes, reason) } else { (0, None) };
            })
        })
    }
}
