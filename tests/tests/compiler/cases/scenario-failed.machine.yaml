machine: Settlement
scenarios:
  - {name: holds, given: {kind: wait}, expect: {completed: [host, check], ran: [host], ends: stopped}}
  - name: holds with a failure
    given: {kind: progress}
    fails: check.malformed
    expect: {completed: [host], ran: [host, check], ends: check, outcome: {kind: check_failed}, retry: host}
  - {name: holds with a crash, given: {kind: progress}, crashes_in: spend, expect: {recover: readback, ends: committed}}
  - {name: holds with a question, crashes_in: host, expect: {recover: ask, completed: [], outcome: {kind: host_failure}}}
  - {name: every turn commits, expect: {ends: committed}}
  - {name: a wait is checked, given: {kind: wait}, fails: check.unproven, expect: {retry: check}}
  - name: all wrong
    given: {kind: progress}
    fails: check.unproven
    expect:
      completed: [host, check]
      ran: [check, host]
      outcome: {kind: progress}
      retry: host
      recover: ask
