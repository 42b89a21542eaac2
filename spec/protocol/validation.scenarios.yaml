# What follows a result, and what proves it.
- facts: Delivery
  defaults:
    kind: validated_progress
    task: deliver
    observed: false
    material_change: false
    declares: false
    proposes: false
    todo_no_followup: false
    todo_has_successors: false
    strayed: false
    edited: false
    validator_by_agent: false
    has_delta: false
    validator_given: false
    has_own_validator: false
    has_check: false
    in_loop: true
    changed_workspace: true
    wants_evidence: false
    gives_evidence: false
  scenarios:
  - name: a completion that says nothing leaves the goal active
    given: {kind: validated_completion}
    expect: {continuation: active_goal, continuation.declares: active_goal, closes: false, nothing_changed: false}
  - name: a todo marked for no follow-up closes the goal
    given: {kind: validated_completion, todo_no_followup: true}
    expect: {continuation: no_followup, continuation.declares: no_followup, closes: true}
  - {name: mere progress on it does not, given: {todo_no_followup: true}, expect: {closes: false}}
  - name: a todo with successors hands over to them
    given: {kind: validated_completion, todo_has_successors: true}
    expect: {continuation: successor, continuation.declares: nothing}
  - {name: proposed todos are successors, given: {kind: validated_completion, proposes: true}, expect: {continuation: successor}}
  - name: what the host declares outranks the todo
    given: {kind: validated_completion, todo_no_followup: true, declares: true, declared: active_goal}
    expect: {continuation: active_goal}
  - name: a successor must exist
    given: {kind: validated_completion, declares: true, declared: successor}
    expect: {continuation: refused}
  - name: no follow-up cannot come with new todos
    given: {kind: validated_completion, declares: true, declared: no_followup, proposes: true}
    expect: {continuation: refused}

  - {name: an unchanged poll is free, given: {task: poll, observed: true}, expect: {nothing_changed: true}}
  - {name: so is a poll that reports nothing, given: {task: poll}, expect: {nothing_changed: true}}
  - name: a material change is proved by its observation
    given: {task: poll, observed: true, material_change: true, has_check: true}
    expect: {nothing_changed: false, proof: observation}

  - {name: a poll may change no file, given: {task: poll, edited: true}, expect: {stands: refused}}
  - {name: a delivery may, given: {edited: true, awaits_in_vain: false}, expect: {stands: true}}

  - {name: the call's validator proves a delivery, given: {validator_given: true}, expect: {proof: validator}}
  - name: and does not replace the owner's check
    given: {validator_given: true, has_check: true}
    expect: {proof: owner_check}
  - {name: the owner's check proves a delivery, given: {has_check: true}, expect: {proof: owner_check}}
  - name: a todo's own validator takes its place
    given: {has_check: true, has_own_validator: true}
    expect: {proof: own_validator, runs_check: false}
  - name: unless an agent wrote it
    given: {has_check: true, has_own_validator: true, validator_by_agent: true}
    expect: {proof: own_validator, runs_check: true}
  - {name: a single turn with no validator has no proof, given: {in_loop: false}, expect: {proof: unavailable}}
  - {name: in the loop a changed workspace will do, expect: {proof: workspace_change}}
  - {name: an unchanged one will not, given: {changed_workspace: false}, expect: {proof: refused}}
  - name: a review gives evidence instead
    given: {wants_evidence: true, gives_evidence: true, changed_workspace: false}
    expect: {proof: evidence}
  - {name: and fails without it, given: {wants_evidence: true}, expect: {proof: refused}}

  - name: a plan is proved by its delta and not by the check
    given: {kind: replan_required, task: plan, has_delta: true, has_check: true}
    expect: {proof: plan_delta}
  - name: a plan that changed files is checked
    given: {kind: replan_required, task: plan, has_delta: true, has_check: true, edited: true}
    expect: {proof: owner_check}
  - name: no follow-up is a delta
    given: {kind: replan_required, task: plan, declares: true, declared: no_followup}
    expect: {proof: plan_delta, closes: true}
  - {name: a plan with no delta fails, given: {kind: replan_required, task: plan}, expect: {proof: refused}}
  - {name: more progress is no replan, given: {task: replan}, expect: {proof: refused}}
  - {name: undecided work is not done, given: {kind: validated_completion, task: open_gate}, expect: {proof: refused}}
  - {name: nothing proves a change outside the write scope, given: {strayed: true}, expect: {proof: refused}}
  - {name: a poll with no news proposes no todo, given: {task: poll, proposes: true}, expect: {continuation: refused}}

# When `refresh-state` runs the owner's check.
- facts: TickDelivery
  defaults:
    names_todo: false
    quiet_monitor: false
    says_plan: false
    observes: false
    just_finished: false
    edited: false
  scenarios:
  - {name: progress is checked, expect: {checks_tick: true}}
  - {name: a note is not, given: {names_turn: false, progress: false}, expect: {checks_tick: false}}
  - {name: nor a replay, given: {written: true}, expect: {checks_tick: false}}
  - {name: nor work that was just judged, given: {just_finished: true}, expect: {checks_tick: false}}
  - {name: nor a plan, given: {says_plan: true}, expect: {checks_tick: false}}
  - {name: unless it changed files, given: {says_plan: true, edited: true}, expect: {checks_tick: true}}
