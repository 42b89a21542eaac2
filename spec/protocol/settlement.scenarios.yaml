# How a governed turn ends, fails and recovers. These name no whole path, so a new phase leaves them true.
- machine: Settlement
  defaults: {kind: validated_progress, task: deliver, has_audit: false, closes_goal: false, unchanged: false}
  scenarios:
  - name: validated progress commits
    expect: {ends: committed}
  - name: a wait stops
    given: {kind: wait}
    expect: {ends: stopped}
  - name: an unchanged poll stops
    given: {unchanged: true}
    expect: {ends: stopped}

  - name: a crash in the host waits for a requested retry
    crashes_in: host_execute
    expect: {recover: ask, completed: [], outcome: {kind: host_failure}, retry: host_execute}
  - name: a recorded result is read again, without the host
    crashes_in: typed_result
    expect: {recover: repeat, ends: committed}
  - name: a crash while a stop is recorded reads it back
    given: {kind: user_action_required}
    crashes_in: stop_record
    expect: {recover: readback, ends: stopped}
  - name: a crash in the writeback reads it back
    crashes_in: durable_writeback
    expect: {recover: readback, ends: committed}
  - name: a crash in the spend reads it back
    crashes_in: quota_spend
    expect: {recover: readback, ends: committed}
  - name: a crash in the scheduler's apply still commits
    crashes_in: scheduler_apply
    expect: {ends: committed}
  - name: a crash in the scheduler's acknowledgement still commits
    crashes_in: scheduler_ack
    expect: {ends: committed}

  - name: a rejected result is retried from the host
    given: {kind: validation_failed}
    fails: validation.host_result_contract
    expect: {outcome: {kind: validation_failed}, retry: host_execute}
  - name: a failed validator is retried alone
    fails: validation.task_postcondition
    expect: {outcome: {kind: validation_failed, step_names_itself: false}, retry: validation}
  - name: a plan that declares the end fails while the audit does
    given: {kind: replan_required, task: plan, has_audit: true, closes_goal: true}
    fails: plan_audit
    expect: {outcome: {kind: validation_failed}}
  - name: a refused writeback spends nothing
    fails: durable_writeback
    expect: {outcome: {kind: writeback_failed, kind.no_spend: true}, retry: durable_writeback}
  - name: a refused spend retries only the spend
    fails: quota_spend
    expect: {outcome: {kind: quota_spend_failed, kind.no_spend: true}, retry: quota_spend}
  - name: a refused closeout has spent, and retries only the closeout
    given: {kind: validated_completion, closes_goal: true}
    fails: terminal_closeout
    expect:
      outcome: {kind: terminal_closeout_failed, kind.no_spend: false, step_names_itself: true}
      retry: terminal_closeout
