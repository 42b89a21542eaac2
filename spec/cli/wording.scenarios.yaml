# What the owner is asked to do.
- facts: Need
  defaults: {is_gate: false, status: open, out_of_scope: false, lacks_scope: false}
  scenarios:
  - {name: a gate is decided, given: {is_gate: true, status: deferred}, expect: {owners_step: decide}}
  - {name: a blocked todo is reopened, given: {status: blocked, out_of_scope: true}, expect: {owners_step: unblock}}
  - {name: a path is allowed, given: {out_of_scope: true, lacks_scope: true}, expect: {owners_step: allow_path}}
  - {name: a capability needs a gate, given: {lacks_scope: true}, expect: {owners_step: open_gate}}
  - {name: a notice is completed, expect: {owners_step: act}}

# How the owner is told to settle a turn that stopped.
- facts: Stopped
  defaults: {reopened: interrupted, has_result: true, can_name_validator: true}
  scenarios:
  - {name: a recorded result is finished, expect: {settling: resume}}
  - {name: after a failure that takes a retry, given: {reopened: retried}, expect: {settling: retry}}
  - {name: no host is started again, given: {has_result: false}, expect: {settling: give_up}}
  - {name: no private validator is printed, given: {can_name_validator: false}, expect: {settling: give_up}}
  - {name: a turn of another spec is given up, given: {reopened: outgrown}, expect: {settling: give_up}}
