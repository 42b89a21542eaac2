# The command that `status` offers.
facts: Glance
defaults: {stopped: false, has_compute: true, mode: bounded_delivery, seen_to: false, has_host: true, has_agents: true}

scenarios:
  - {name: a stopped goal is resumed, given: {stopped: true}, expect: {nudge: resume}}
  - {name: one without compute is given some, given: {has_compute: false}, expect: {nudge: give_compute}}
  - {name: a live loop needs no start, given: {seen_to: true}, expect: {nudge: nothing}}
  - {name: nor does a goal that waits, given: {mode: user_gate}, expect: {nudge: nothing}}
  - {name: a stored host is used again, expect: {nudge: run_again}}
  - {name: agents with their own loop are left to it, given: {has_host: false}, expect: {nudge: nothing}}
  - {name: a new goal needs a host, given: {has_host: false, has_agents: false}, expect: {nudge: first_run}}
