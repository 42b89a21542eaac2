# What the owner is asked to do.
facts: Need
defaults: {is_gate: false, status: open, out_of_scope: false, lacks_scope: false}

scenarios:
  - {name: a gate is decided, given: {is_gate: true, status: deferred}, expect: {owners_step: decide}}
  - {name: a blocked todo is reopened, given: {status: blocked, out_of_scope: true}, expect: {owners_step: unblock}}
  - {name: a path is allowed, given: {out_of_scope: true, lacks_scope: true}, expect: {owners_step: allow_path}}
  - {name: a capability needs a gate, given: {lacks_scope: true}, expect: {owners_step: open_gate}}
  - {name: a notice is completed, expect: {owners_step: act}}
