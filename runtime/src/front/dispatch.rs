//! One handler for each command of the spec's tree.

use loopx_generated::Format;
use loopx_generated::cli::{self, Cli, Commands, Globals};

use super::output::Output;
use super::views::status::Welcome;
use super::{demo, manual, report, watch};
use crate::app::{
    accept, accounting, configure, doctor, global, history, issue_fix, run, setup, should_run, start, status, todo,
    transfer, turn, writeback,
};
use crate::ports::{Context, Place};

/// Runs a parsed command line in this process's own context. Without a command it shows the status.
pub fn execute(Cli { globals, command }: Cli) -> Output {
    let format = globals.format;
    Context::of_process(globals)
        .map_or_else(|error| Output::failure(format, &error), |context| execute_in(&context, command))
}

pub fn execute_in(context: &Context, command: Option<cli::Command>) -> Output {
    let Globals { format, registry, .. } = &context.globals;
    let is_new = || registry.is_none() && Place::find(context, None).is_ok_and(|place| !place.is_connected());
    match command {
        Some(command) => command.dispatch(&mut Handlers(context)),
        None if *format == Format::Markdown && is_new() => Output::of(*format, Ok(Welcome)),
        None => Handlers(context).status(cli::Status::default()),
    }
}

struct Handlers<'a>(&'a Context);

/// Each handler takes the context and its own flags, and gives a typed reply.
macro_rules! handlers {
    ($($method:ident($args:ident) => $handler:expr,)*) => {
        impl Commands for Handlers<'_> {
            type Output = Output;

            $(fn $method(&mut self, args: cli::$args) -> Output {
                Output::of(self.0.globals.format, $handler(self.0, args))
            })*
        }
    };
}

handlers! {
    run(Run) => run::run,
    status(Status) => watch::status,
    history(History) => history::history,
    approve(Approve) => todo::finish::approve,
    reject(Reject) => todo::finish::reject,
    stop(Stop) => configure::stop,
    resume(Resume) => configure::resume,
    accept_changes(AcceptChanges) => accept::changes,
    accept_registry(AcceptRegistry) => accept::registry,
    answer(Answer) => todo::finish::answer,
    forget(Forget) => global::forget,
    completions(Completions) => manual::completions,
    man(Man) => manual::man,
    report(Report) => report::report,
    logs(Logs) => history::logs,
    demo(Demo) => demo::demo,
    bootstrap(Bootstrap) => setup::bootstrap,
    join(Join) => setup::join,
    register_agent(RegisterAgent) => setup::register_agent,
    configure_goal(ConfigureGoal) => configure::configure_goal,
    goal_lifecycle(GoalLifecycle) => configure::goal_lifecycle,
    doctor(Doctor) => doctor::doctor,
    export(Export) => transfer::export,
    import(Import) => transfer::import,
    start_goal(StartGoal) => start::goal::start_goal,
    bootstrap_command_pack(BootstrapCommandPack) => start::onboard::command_pack,
    agent_onboard(AgentOnboard) => start::onboard::agent_onboard,
    heartbeat_prompt(HeartbeatPrompt) => start::prompt::heartbeat_prompt,
    slash_commands(SlashCommands) => start::slash_commands::slash_commands,
    global_summary(GlobalSummary) => global::summary,
    global_gates(GlobalGates) => global::gates,
    global_todos(GlobalTodos) => global::todos,
    global_risks(GlobalRisks) => global::risks,
    issue_fix_workflow_plan(IssueFixWorkflowPlan) => issue_fix::plan::workflow_plan,
    issue_fix_feasibility(IssueFixFeasibility) => issue_fix::feasibility::feasibility,
    issue_fix_binding(IssueFixBinding) => issue_fix::feasibility::binding,
    todo_add(TodoAdd) => todo::add::add,
    todo_list(TodoList) => todo::show::list,
    todo_claim(TodoClaim) => todo::change::claim,
    todo_update(TodoUpdate) => todo::change::update,
    todo_complete(TodoComplete) => todo::finish::complete,
    todo_supersede(TodoSupersede) => todo::finish::supersede,
    quota_should_run(QuotaShouldRun) => should_run::should_run,
    quota_status(QuotaStatus) => status::quota_status,
    quota_spend_slot(QuotaSpendSlot) => accounting::spend_slot,
    quota_void_slot(QuotaVoidSlot) => accounting::void_slot,
    quota_monitor_poll(QuotaMonitorPoll) => accounting::monitor_poll,
    quota_scheduler_ack_current(QuotaSchedulerAckCurrent) => accounting::acknowledge,
    quota_scheduler_fail_current(QuotaSchedulerFailCurrent) => accounting::note_failure,
    refresh_state(RefreshState) => writeback::refresh_state,
    turn_plan(TurnPlan) => turn::plan::plan,
    turn_run_once(TurnRunOnce) => turn::run_once::run_once,
    turn_inspect_journal(TurnInspectJournal) => turn::inspect::inspect_journal,
    turn_managed_step(TurnManagedStep) => turn::managed_step::managed_step,
    turn_abandon(TurnAbandon) => turn::abandon::abandon,
}
