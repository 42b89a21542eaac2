//! The loop: gathers the facts of each round, and does the step that the spec gives.

mod progress;
mod stop;

use std::cell::Cell;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use loopx_generated::settlement::State;
use loopx_generated::*;
use progress::Progress;
pub use stop::{Stop, UsageShown, higher_caps};

use crate::board::{Board, Seeker, audit_if_due};
use crate::decision::{Asking, Decision};
use crate::process::{interrupt, shell};
use crate::project::Project;
use crate::project::registry::GoalEntry;
use crate::state::{AgentState, Journal, Limit, count_on};
use crate::store::Lane;
use crate::text::{clip, one_line};
use crate::turn::{Call, Moment, Observer, Taken, Validator};
use crate::{Error, Result, check, clock, host};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The host and its own settings.
    pub host: &'a Settings,
    pub max_turns: i64,
    pub patient: bool,
    pub retry: bool,
    pub capabilities: &'a [String],
}

/// What this call has done.
#[derive(Default)]
pub struct Tally {
    pub turns: i64,
    pub slots: i64,
    /// Each todo's id and text.
    pub completed: Vec<(String, String)>,
    /// Those done before them, which a long loop only counts.
    pub completed_earlier: usize,
}

pub struct Ended {
    pub stop: Stop,
    pub tally: Tally,
}

struct Loop<'a> {
    call: Call<'a>,
    lane: &'a Lane,
    options: Options<'a>,
    observer: Observer<'a>,
    progress: Progress,
    tally: Tally,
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
    Stop(Box<Stop>),
    Audit,
    TryChecks(Box<GoalEntry>),
    Sleep { why: String, for_at_most: Duration },
    Turn { outside_changes: i64 },
}

pub fn run<'a>(
    project: &'a Project,
    goal: &'a str,
    agent: &'a str,
    lane: &'a Lane,
    options: Options<'a>,
    observer: Observer<'a>,
) -> Result<Ended> {
    interrupt::catch()?;
    let call = Call {
        settings: options.host.clone(),
        capabilities: options.capabilities,
        in_loop: true,
        ..Call::new(project, goal, agent)
    };
    if options.retry {
        project.write(Some(goal), |board| {
            board.change_agent(agent, |agent| {
                (agent.idle_turns, agent.strays, agent.before_plan, agent.limit, agent.rest) = Default::default()
            })?;
            board.state.usage.unmeasured = Default::default();
            project.watch(goal, agent, project.workspace(&board.goal)).close()
        })?;
    }
    let mut this = Loop {
        call,
        lane,
        options,
        observer,
        progress: Progress::new(),
        tally: Tally::default(),
        audit_failed: false,
        ended_before: project.read(Some(goal), |board| Ok(board.ending().ended()))?,
        tried_checks: Vec::new(),
        unusable: None,
        limit_ends: Cell::new(None),
    };
    loop {
        match this.rounds() {
            Err(Error::Unreachable(why)) => this.call.regain_lane(&why)?,
            stop => return Ok(Ended { stop: stop?, tally: this.tally }),
        }
    }
}

/// The next round sees the signal, and stops.
fn unless_interrupted(result: Result<()>) -> Result<()> {
    if matches!(result, Err(Error::Interrupted)) { Ok(()) } else { result }
}

/// What a turn is about, in a few words. It is only shown, so a store that cannot be read leaves the id.
fn work_of(call: &Call, journal: &Journal) -> String {
    let Some(id) = journal.todo_id() else { return journal.plan.task.to_string() + " the goal" };
    let todo = call.project.read(Some(call.goal), |board| board.todo(id));
    todo.map_or(id.to_owned(), |todo| one_line(&clip(&todo.title, 70)))
}

/// The count starts again once someone has changed a todo or a gate from outside.
pub fn idleness(agent: &AgentState, outside_changes: i64) -> Idleness {
    Idleness { idle_turns: if agent.idle_at_change == outside_changes { agent.idle_turns } else { 0 } }
}

impl Loop<'_> {
    fn rounds(&mut self) -> Result<Stop> {
        let mut must_settle = true;
        loop {
            if std::mem::take(&mut must_settle) {
                unless_interrupted(self.settle_leftovers())?;
            }
            match self.call.project.read(Some(self.call.goal), |board| self.next(board))? {
                Next::Stop(stop) => return Ok(*stop),
                Next::Audit => unless_interrupted(self.audit())?,
                Next::TryChecks(goal) => unless_interrupted(self.try_checks(&goal))?,
                Next::Sleep { why, for_at_most } => {
                    self.progress.waiting(&why);
                    interrupt::sleep(for_at_most.min(WAIT_POLL));
                    must_settle = true;
                }
                Next::Turn { outside_changes } => unless_interrupted(self.turn(outside_changes))?,
            }
        }
    }

    fn next(&self, board: &Board) -> Result<Next> {
        let seeker = Seeker { agent: Some(self.call.agent), capabilities: self.call.capabilities };
        let decision = Decision::take(board, Asking { seeker, in_loop: true, ..Asking::default() })?;
        let agent = board.tx.agent(self.call.agent)?;
        let host = host::named(self.options.host)?;
        let (limit, rest) =
            (board.limit(&agent, host).filter(|it| !self.has_waited(it, board.now)), board.rest(&agent));
        let backoff_ends = limit.map(|limit| limit.until).max(rest.map(|rest| rest.until));
        let round = Round {
            launch: decision.launch(host, self.call.execution_mode, self.call.session.scope),
            interrupted: interrupt::arrived(),
            unusable: self.unusable.is_some(),
            ended_before: self.ended_before,
            checks_tried: self.tried_checks == board.goal.checks(),
            had_plan: TodoStatus::ALL.iter().any(|&status| board.state.shelved(status, Role::Agent) > 0)
                || decision.facts.ending.declared == Declared::NoFollowup,
            audit_failed: self.audit_failed,
            idleness: idleness(&agent, board.state.outside_changes),
            turns_left: self.options.max_turns - self.tally.turns,
            provider: match limit {
                None => Provider::Available,
                Some(limit) if clock::between(limit.since, limit.until) > PROVIDER_PATIENCE => {
                    Provider::OutlastsPatience
                }
                Some(_) => Provider::Limiting,
            },
            resting: rest.is_some(),
            patient: self.options.patient,
        };
        round.check()?;
        self.progress.note(&decision);
        Ok(match round.loop_step().value {
            LoopStep::Stop => Next::Stop(Box::new(Stop::of(
                &decision,
                &round,
                self.unusable.clone(),
                agent.idle_cause,
                backoff_ends,
            )?)),
            LoopStep::Audit => Next::Audit,
            LoopStep::TryChecks => Next::TryChecks(Box::new(board.goal.clone())),
            LoopStep::Sleep => {
                let due = decision.wake_at()?.map(|at| clock::between(board.now, at)).filter(|left| !left.is_zero());
                Next::Sleep { why: stop::waiting_for(&decision)?, for_at_most: due.unwrap_or(Duration::MAX) }
            }
            LoopStep::BackOff => {
                let (why, until) = (limit.map_or(REST_REASON, |_| LIMIT_REASON), backoff_ends.unwrap_or(board.now));
                Next::Sleep {
                    why: format!("{why}; trying again at {until:.0}"),
                    for_at_most: clock::between(board.now, until),
                }
            }
            LoopStep::TakeTurn => Next::Turn { outside_changes: board.state.outside_changes },
        })
    }

    fn has_waited(&self, limit: &Limit, now: Timestamp) -> bool {
        let known = self.limit_ends.get().filter(|(until, _)| *until == limit.until);
        let ends = known.or_else(|| Some((limit.until, Instant::now().checked_add(clock::between(now, limit.until))?)));
        self.limit_ends.set(ends);
        ends.is_some_and(|(_, moment)| moment <= Instant::now())
    }

    /// Finishes what this agent left open, without starting a host.
    fn settle_leftovers(&mut self) -> Result<()> {
        let (journals, quota, timeout) = self.call.project.read(Some(self.call.goal), |board| {
            Ok((
                board.tx.unsettled_journals()?,
                board.quota(Some(self.call.agent))?,
                board.goal.settings().check_timeout_seconds(),
            ))
        })?;
        let agent = self.call.agent;
        for journal in journals.iter().filter(|journal| journal.plan.agent == agent) {
            let leftover = Leftover {
                quota,
                failed: journal.failure.is_some(),
                spent: journal.spent,
                retried: journal.retries > 0,
                has_result: journal.answer.is_some() || journal.program_started,
            };
            if leftover.resumes().value {
                let validator = journal.validator.clone().map(|argv| Validator { argv, timeout });
                self.take(&Call { validator, ..self.call.resuming(journal) })?;
            }
        }
        Ok(())
    }

    fn audit(&mut self) -> Result<()> {
        let Call { project, goal, agent, .. } = self.call;
        self.progress.show("running the audit".to_owned());
        let failure = audit_if_due(project, goal, Ending::nothing_left, &[])?;
        self.progress.line(&format!("audit: {}", failure.as_ref().map_or("passed", |verdict| &verdict.reason)));
        (self.audit_failed, self.ended_before) = (failure.is_some(), false);
        if let Some(verdict) = failure {
            // No work would make it pass, and each try would be paid for.
            let surroundings = project.surroundings(project.registry()?.goal(Some(goal))?, "audit");
            let missing = check::missing_program(&surroundings, &verdict);
            self.unusable = missing.map(|program| project.phrases().with("program", program).fill(MISSING_AUDIT));
            let told = format!("The goal cannot end yet: {}", verdict.feedback());
            project.write(Some(goal), |board| board.change_agent(agent, |agent| agent.tell(told)))?;
        }
        Ok(())
    }

    /// A check that cannot give a verdict would fail every turn, and each would be paid for.
    fn try_checks(&mut self, goal: &GoalEntry) -> Result<()> {
        let surroundings = self.call.project.surroundings(goal, "check");
        self.progress.show("trying the check".to_owned());
        for line in goal.checks() {
            let verdict = check::run(&surroundings, &shell(line), "", goal.settings().check_timeout_seconds())?;
            let missing = check::missing_program(&surroundings, &verdict);
            let trial = Trial { passed: verdict.passed(), hung: verdict.timed_out, lacks_program: missing.is_some() };
            let phrases = self.call.project.phrases().goal(&goal.id).with("verdict", verdict.reason);
            let phrases = phrases.with("program", missing.unwrap_or_default());
            match trial.first_verdict() {
                Ok(passes) if passes.value => {}
                Ok(_) => self.progress.line(&phrases.fill(FAILING_CHECK_NOTICE)),
                Err(refusal) => {
                    self.unusable = Some(phrases.fill(refusal.why));
                    break;
                }
            }
        }
        self.tried_checks = goal.checks().to_vec();
        Ok(())
    }

    fn take(&mut self, call: &Call) -> Result<Option<Journal>> {
        let Loop { progress, observer, tally, .. } = self;
        let mut work = None;
        let taken = call.take(self.lane, &mut |moment, journal| {
            if let Moment::Entered(state) = moment {
                let work = work.get_or_insert_with(|| work_of(call, journal));
                // Counted here, because a signal may end the turn before it has an outcome.
                if state == State::START {
                    tally.turns += 1;
                    progress.began(journal, work);
                }
                progress.entered(state, work);
            }
            observer(moment, journal);
        });
        match taken? {
            Taken::Journaled { journal, effects, .. } => {
                let work = work.unwrap_or_else(|| work_of(call, &journal));
                self.progress.settled(&journal, &work, effects.host_invoked);
                self.tally.slots += i64::from(effects.quota_spent);
                self.tally.completed.extend(journal.completion.as_ref().map(|done| (done.todo_id.clone(), work)));
                let earlier = self.tally.completed.len().saturating_sub(DEFAULT_ROWS as usize);
                self.tally.completed_earlier += self.tally.completed.drain(..earlier).count();
                return Ok(Some(*journal));
            }
            // Another agent got there first, which the next round will see.
            Taken::NotAdmitted { .. } => {}
            Taken::Unavailable(why) => self.unusable = Some(why),
        }
        Ok(None)
    }

    fn turn(&mut self, outside_changes: i64) -> Result<()> {
        let Some(journal) = self.take(&self.call.clone())? else { return Ok(()) };
        self.audit_failed = false;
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
            interrupted: interrupt::arrived(),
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
