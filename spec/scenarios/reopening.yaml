# A turn that has a journal is asked for again.
facts: Reopening
defaults:
  {status: failed, same_agent: true, running: false, fits_machine: true, retry_requested: true, host_failed: false}

scenarios:
  - name: another agent's turn is not entered
    given: {same_agent: false}
    expect: {reopening: foreign, reopening.action: blocked}
  - name: a committed turn is replayed
    given: {status: committed}
    expect: {reopening: settled, reopening.action: return_existing}
  - name: a running turn is not entered
    given: {status: in_progress, running: true}
    expect: {reopening: in_flight, reopening.action: blocked}
  - name: a failed turn is replayed unless a retry is requested
    given: {retry_requested: false}
    expect: {reopening: failed, reopening.action: return_existing}
  - name: a turn of another spec is not entered
    given: {fits_machine: false}
    expect: {reopening: outgrown, reopening.action: blocked}
  - name: an interrupted turn goes on unasked
    given: {status: in_progress, retry_requested: false}
    expect: {reopening: interrupted, reopening.action: continue}
  - name: a requested retry goes on
    expect: {reopening: retried, reopening.action: continue}
  - name: an exhausted output budget is not retried even on request
    given: {host_failed: true, failure: output_budget_exhausted}
    expect: {reopening: hopeless, reopening.action: blocked}
  - name: a timeout is retried while attempts remain
    given: {host_failed: true, failure: executor_timeout, attempt: 1, max_attempts: 2}
    expect: {reopening: retried}
  - name: a timeout is not retried past its attempts
    given: {host_failed: true, failure: executor_timeout, attempt: 2, max_attempts: 2}
    expect: {reopening: exhausted, reopening.action: blocked}
  - name: an unknown failure is retried on request without limit
    given: {host_failed: true, failure: unknown, attempts_remain: false}
    expect: {reopening: retried}
