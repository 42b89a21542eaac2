//! One handler for each command of the spec's tree.

mod accept;
mod accounting;
mod configure;
mod doctor;
mod global;
mod heartbeat_prompt;
mod history;
mod issue_feasibility;
mod issue_plan;
mod join;
mod manual;
mod onboard;
mod paging;
mod run;
mod scheduler;
mod seat;
mod setup;
mod should_run;
mod slash_commands;
mod start_goal;
mod status;
mod todo;
mod transfer;
mod turn;
mod writeback;

use loopx_generated::cli::*;
use loopx_generated::{GateOutcome, GoalOperation};

pub use self::run::run_observed;
pub use self::status::GoalStatus;
use crate::output::Output;

/// Runs a parsed command line. Without a command it shows the status.
pub fn execute(cli: Cli) -> Output {
    match cli.command {
        Some(command) => command.dispatch(&mut Handlers(cli.globals)),
        None => status::bare(&cli.globals),
    }
}

struct Handlers(Globals);

/// Each handler takes the global flags and its own, and gives a typed reply.
macro_rules! handlers {
    ($($method:ident($args:ty) => $handler:expr,)*) => {
        impl Commands for Handlers {
            type Output = Output;

            $(fn $method(&mut self, args: $args) -> Output {
                Output::of(self.0.format, $handler(&self.0, args))
            })*
        }
    };
}

handlers! {
    run(Run) => run::run,
    status(Status) => status::status,
    history(History) => history::history,
    approve(Approve) => |globals, args: Approve| todo::answer(globals, args.answering, GateOutcome::Approve),
    reject(Reject) => |globals, args: Reject| todo::answer(globals, args.answering, GateOutcome::Reject),
    stop(Stop) => |globals, args: Stop| configure::operate(globals, args.of_goal, GoalOperation::Stop, args.reason, true),
    resume(Resume) => |globals, args: Resume| configure::operate(globals, args.of_goal, GoalOperation::Resume, None, true),
    accept_changes(AcceptChanges) => accept::changes,
    accept_registry(AcceptRegistry) => accept::registry,
    answer(loopx_generated::cli::Answer) => todo::answer_in_words,
    forget(Forget) => global::forget,
    completions(Completions) => manual::completions,
    man(Man) => manual::man,
    report(Report) => crate::report::report,
    logs(Logs) => history::logs,
    demo(Demo) => crate::demo::demo,
    bootstrap(Bootstrap) => setup::bootstrap,
    join(Join) => join::join,
    register_agent(RegisterAgent) => setup::register_agent,
    configure_goal(ConfigureGoal) => configure::configure_goal,
    goal_lifecycle(GoalLifecycle) => configure::goal_lifecycle,
    doctor(Doctor) => doctor::doctor,
    export(Export) => transfer::export,
    import(Import) => transfer::import,
    start_goal(StartGoal) => start_goal::start_goal,
    bootstrap_command_pack(BootstrapCommandPack) => onboard::command_pack,
    agent_onboard(AgentOnboard) => onboard::agent_onboard,
    heartbeat_prompt(HeartbeatPrompt) => heartbeat_prompt::heartbeat_prompt,
    slash_commands(SlashCommands) => slash_commands::slash_commands,
    global_summary(GlobalSummary) => global::summary,
    global_gates(GlobalGates) => global::gates,
    global_todos(GlobalTodos) => global::todos,
    global_risks(GlobalRisks) => global::risks,
    issue_fix_workflow_plan(IssueFixWorkflowPlan) => issue_plan::workflow_plan,
    issue_fix_feasibility(IssueFixFeasibility) => issue_feasibility::feasibility,
    issue_fix_binding(IssueFixBinding) => issue_feasibility::binding,
    todo_add(TodoAdd) => todo::add,
    todo_list(TodoList) => todo::list,
    todo_claim(TodoClaim) => todo::claim,
    todo_update(TodoUpdate) => todo::update,
    todo_complete(TodoComplete) => todo::complete,
    todo_supersede(TodoSupersede) => todo::supersede,
    quota_should_run(QuotaShouldRun) => should_run::should_run,
    quota_status(QuotaStatus) => |globals, args: QuotaStatus| status::status(globals, Status { of_goal: args.of_goal, watch: false }),
    quota_spend_slot(QuotaSpendSlot) => accounting::spend_slot,
    quota_void_slot(QuotaVoidSlot) => accounting::void_slot,
    quota_monitor_poll(QuotaMonitorPoll) => accounting::monitor_poll,
    quota_scheduler_ack_current(QuotaSchedulerAckCurrent) => scheduler::acknowledge,
    quota_scheduler_fail_current(QuotaSchedulerFailCurrent) => scheduler::note_failure,
    refresh_state(RefreshState) => writeback::refresh_state,
    turn_plan(TurnPlan) => turn::plan,
    turn_run_once(TurnRunOnce) => turn::run_once,
    turn_inspect_journal(TurnInspectJournal) => turn::inspect_journal,
    turn_managed_step(TurnManagedStep) => turn::managed_step,
    turn_abandon(TurnAbandon) => turn::abandon,
}
