# A cadence is proposed, applied, read back and acknowledged.
- facts: Cadence
  defaults:
    event: look
    action: run_now
    current: true
    report_current: true
    readback: unreported
    same_as_failed: false
  scenarios:
  - name: with nothing acknowledged it is proposed
    given: {recorded: proposed}
    expect: {convergence: proposed, convergence.apply_needed: true, convergence.ack_needed: true}
  - name: a host that already has the target only acknowledges
    given: {recorded: proposed, readback: matches}
    expect: {convergence: read_back, convergence.apply_needed: false, convergence.ack_needed: true}
  - name: an acknowledgement settles it
    given: {event: ack}
    expect: {convergence: acknowledged, convergence.apply_needed: false, convergence.ack_needed: false}
  - {name: it stays settled, given: {recorded: acknowledged}, expect: {convergence: acknowledged}}
  - {name: a new identity starts again, given: {current: false}, expect: {convergence: proposed}}
  - name: a settled turn starts again
    given: {recorded: acknowledged, event: turn_settled}
    expect: {convergence: proposed}
  - {name: an old token is refused, given: {event: ack, report_current: false}, expect: {convergence: refused}}
  - name: another schedule on the host is drift
    given: {readback: differs}
    expect: {convergence: drifted, convergence.apply_needed: true, convergence.ack_needed: true}
  - name: a failure is recorded
    given: {event: fail}
    expect: {convergence: failed, convergence.apply_needed: false, convergence.ack_needed: false}
  - name: a failed update is not asked for again
    given: {recorded: failed, readback: differs, same_as_failed: true}
    expect: {convergence: failed}
  - name: a stop is asked for, and has no acknowledgement
    given: {action: stop_until_explicit_resume}
    expect: {convergence: stop_requested, convergence.apply_needed: true, convergence.ack_needed: false}
  - name: the host's readback confirms a stop
    given: {action: stop_until_explicit_resume, readback: matches}
    expect: {convergence: stopped, convergence.apply_needed: false, convergence.ack_needed: false}
