//! Edits that would make the project's own spec unsound are refused, with a counterexample or the word at fault.

use std::process::Command;

use loopx_tests::{Reply, bin, repository};

#[track_caller]
fn assert_refused(file: &str, old: &str, new: &str, code: &str, shown: &[&str]) {
    let scratch = tempfile::tempdir().unwrap();
    assert!(
        Command::new("cp").arg("-R").arg(repository().join("spec")).arg(scratch.path()).status().unwrap().success()
    );
    let path = scratch.path().join(if file.contains('/') { "spec" } else { "spec/protocol" }).join(file);
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.contains(old), "{file} should hold `{old}`");
    std::fs::write(&path, text.replace(old, new)).unwrap();
    let checked = Reply::of(Command::new(bin("loopxc")).args(["check", "--format", "json"]).current_dir(&scratch));
    let shows = |message: &str| shown.iter().all(|words| message.contains(words));
    let found =
        checked.list("diagnostics").iter().any(|it| it["code"] == code && shows(it["message"].as_str().unwrap()));
    assert!(checked.code == Some(1) && found, "{checked:?}");
}

#[test]
fn an_arrow_from_validation_to_the_spend() {
    let arrows = "-> quota_spend when delivers and closes_goal\n    -> durable_writeback when delivers";
    assert_refused(
        "settlement.loopx",
        "-> durable_writeback when delivers",
        arrows,
        "phase-skip",
        &["validation", "quota_spend"],
    );
}

#[test]
fn a_wait_that_reaches_the_spend() {
    let (old, new) = ("-> durable_writeback when delivers", "-> durable_writeback when delivers or kind == wait");
    assert_refused("settlement.loopx", old, new, "proof-failed", &["kind.no_spend", "kind = wait"]);
}

#[test]
fn a_failed_closeout_marked_as_unspent() {
    let (old, new) =
        ("terminal_closeout_failed(failure, no_spend: false)", "terminal_closeout_failed(failure, no_spend: true)");
    assert_refused("results.loopx", old, new, "proof-failed", &["kind.no_spend", "terminal_closeout"]);
}

#[test]
fn a_spend_that_is_recovered_by_repeating_it() {
    let (old, new) = ("run spend recover readback", "run spend recover repeat");
    assert_refused("settlement.loopx", old, new, "proof-failed", &["take place twice", "crash"]);
}

#[track_caller]
fn assert_disproved(old: &str, new: &str, shown: &[&str]) {
    assert_refused("settlement.loopx", old, new, "proof-failed", shown);
}

#[test]
fn a_validation_that_is_skipped_for_the_last_todo() {
    let (old, new) = ("run validate when delivers", "run validate when delivers and not closes_goal");
    assert_disproved(old, new, &["without running the effect of `validation`", "skips", "closes_goal = true"]);
}

#[test]
fn the_writeback_and_the_spend_swapped() {
    let both = |first, second| {
        format!(
            "run {first} recover readback fail kind = writeback_failed\n    -> quota_spend\n  }}\n  \
             phase quota_spend {{\n    run {second}"
        )
    };
    let shown = ["runs `spend` before `write_back` has run", "validation -> durable_writeback"];
    assert_disproved(&both("write_back", "spend"), &both("spend", "write_back"), &shown);
}

#[test]
fn a_second_start_of_the_host() {
    let new = "-> again }\n  step again { run invoke_host recover ask fail kind = host_failure -> typed_result";
    assert_disproved("-> typed_result", new, &["take place twice", "host_execute -> again"]);
}

#[test]
fn a_spend_on_the_stop_path() {
    let new = "-> tip }\n  step tip { run spend recover readback -> stopped";
    assert_disproved("-> stopped", new, &["completes `tip` (which does what `quota_spend` does)", "kind.no_spend"]);
}

#[test]
fn a_failure_that_is_no_failure() {
    let old = "run_command(done_when) recover repeat fail kind = validation_failed";
    let new = old.replace("validation_failed", "user_action_required");
    assert_disproved(old, &new, &["plan_audit, which fails with kind = user_action_required"]);
}

#[test]
fn a_shell_command_that_claims_to_be_read_back() {
    let (old, new) = ("run_command(done_when) recover repeat", "run_command(done_when) recover readback");
    assert_refused("settlement.loopx", old, new, "type-mismatch", &["not by `readback`", "no probe could tell"]);
}

#[test]
fn a_stop_that_is_reported_as_paid() {
    assert_disproved("final stopped => unpaid", "final stopped => paid", &["enters `stopped`", "`quota_spend`"]);
    let swapped = "=> unpaid\n  final stopped => paid";
    assert_disproved("=> paid\n  final stopped => unpaid", swapped, &["enters `stopped`", "`quota_spend`"]);
    assert_disproved("paid(committed), unpaid(stopped)", "paid(stopped), unpaid(committed)", &["closure = unpaid"]);
    assert_disproved("unpaid(stopped)", "unpaid(in_progress)", &["closure = unpaid"]);
}

#[test]
fn a_turn_that_ends_without_what_it_owes() {
    assert_disproved("run record_stop", "run record_stop when not has_audit", &["`stop_record` has not run", "skips"]);
    assert_disproved("-> stop_record", "-> stopped when has_audit -> stop_record", &["`stop_record` has not run"]);
    assert_disproved("closeout when closes_goal", "closeout when closes_goal and task != plan", &["task = plan"]);
    assert_disproved("-> quota_spend", "-> stopped when task == plan -> quota_spend", &["`quota_spend` has not run"]);
}

#[test]
fn a_malformed_result_that_is_no_failure() {
    let (old, new) = ("ResultKind = validation_failed", "ResultKind = iteration_failed");
    assert_refused("results.loopx", old, new, "proof-failed", &["a malformed result"]);
}

#[test]
fn a_question_that_is_checked_like_any_text() {
    let new = "step leave { wait ask_owner \"See `loopx stats`\" gives has_audit -> stopped }\n  final stopped";
    assert_refused("settlement.loopx", "final stopped", new, "unknown-name", &["`stats`"]);
}

#[test]
fn a_final_that_does_not_say_how_the_turn_ends() {
    assert_refused("settlement.loopx", "final committed => paid", "final committed", "type-mismatch", &["`Closure`"]);
}

#[test]
fn a_host_that_is_started_again_unasked() {
    let shown = ["take place twice", "an unasked retry goes back to `host_execute`"];
    assert_disproved("retry host_execute", "retry host_execute up to 2 times", &shown);
    assert_disproved("= host_failure", "= host_failure retry up to 2 times", &shown);
}

#[test]
fn a_question_before_there_is_a_result() {
    let new = "step leave { wait ask_owner \"Start?\" gives has_audit -> host_execute }\n  phase host_execute {";
    assert_disproved("phase host_execute {", new, &["runs `ask_owner` before `read_result` has run"]);
}

#[test]
fn a_misspelt_placeholder() {
    assert_refused(
        "cli/wording.loopx",
        "{todo_id}: {text}",
        "{todo}: {text}",
        "unknown-name",
        &["nothing fills `{todo}`"],
    );
    assert_refused("todos.loopx", "{todo_id} is already", "{todo_di} is already", "unknown-name", &["`todo_id`?"]);
    for slip in ["{todo-id}", "{todo_id2}", "{todo.id}", "{ todo_id }"] {
        assert_refused("accounting.loopx", "{todo_id} changed", &format!("{slip} changed"), "unknown-name", &[slip]);
    }
    assert_refused("accounting.loopx", "{todo_id} changed", "{todo_id changed", "syntax", &["expected `}`"]);
    assert_refused("hosts/templates/prompt.md", "{objective}", "{objectiv}", "unknown-name", &["`objective`?"]);
    assert_refused("cli/wording.loopx", "Nothing to do now", "Nothing for {agnet}", "unknown-name", &["`{agnet}`"]);
    assert_refused("modes.loopx", "the goal is paused", "{goal} is paused", "unknown-name", &["text(Params)"]);
}

#[test]
fn an_advertised_command_that_would_be_refused() {
    let refused = |old, new, code, shown| assert_refused("cli/wording.loopx", old, new, code, &[shown]);
    refused("quota spend-slot", "quota spend-slots", "unknown-name", "`spend-slot`?");
    refused("--delivery-batch-scale", "--delivery-scale", "unknown-name", "not a flag of `loopx refresh-state`");
    refused("--task-class user_gate", "--task-class gate", "bad-command", "no value of `task_class`");
    refused("approve {todo_id} {goal}", "approve {goal}", "bad-command", "`loopx approve` needs");
    refused("`{loopx} accept changes {goal}`", "{loopx} accept changes {goal}", "bad-command", "backquotes");
    refused("'<your answer>'", "'<your answer>", "bad-command", "not closed");
    refused("{loopx} approve {todo_id}", "{loopx} approve {text}", "bad-command", "may hold any text");
    assert_refused("features/templates/bodies/turn.md", "todo claim", "todo take", "unknown-name", &["`take`"]);
    assert_refused("features/skills.loopx", "\"turn abandon\"", "\"turn drop\"", "unknown-name", &["`drop`"]);
}

#[test]
fn a_flag_that_is_renamed_under_its_advertisements() {
    assert_refused(
        "cli/commands.loopx",
        "--clear-waiting-on:",
        "--stop-waiting:",
        "unknown-name",
        &["--clear-waiting-on"],
    );
}

#[test]
fn a_misspelt_name_of_a_setting_a_field_or_a_state() {
    assert_refused("hosts/catalogue.loopx", "[host_executable,", "[host_program,", "unknown-name", &["not a setting"]);
    assert_refused("routes.loopx", "--unset max-tokens", "--unset max-token", "unknown-name", &["not a setting"]);
    assert_refused(
        "hosts/prompt.loopx",
        "[next_todos,",
        "[next_todo,",
        "unknown-name",
        &["not a field of `HostResult`"],
    );
    assert_refused("wire/result.loopx", "[host_execute,", "[host_exec,", "unknown-name", &["not a state"]);
}

#[test]
fn a_bad_pattern() {
    assert_refused("hosts/signs.loopx", "at capacity|", "at (capacity|", "syntax", &["not valid"]);
    assert_refused("hosts/signs.loopx", r"at (\d\d:\d\d) UTC", r"at \d\d:\d\d UTC", "syntax", &["needs 2 groups"]);
}

#[test]
fn a_todo_status_that_no_command_reaches() {
    let old = "blocked(block),";
    assert_refused("todos.loopx", old, "blocked(block), parked,", "type-mismatch", &["`parked` has no `reached_by`"]);
    assert_refused("todos.loopx", old, "blocked(block), parked(block),", "proof-failed", &["status = parked"]);
}

#[test]
fn a_reading_that_no_source_has() {
    assert_refused("readings.loopx", "from goal.surface_streak", "from goal.streak", "unknown-name", &["`streak`"]);
    assert_refused(
        "readings.loopx",
        "bool from todo.watch_only",
        "bool from todo.priority",
        "type-mismatch",
        &["Priority"],
    );
}
