# What becomes of a todo that waited for one which will never be done.
facts: Stranded

scenarios:
  - {name: it waits for the successor, given: {has_heir: true}, expect: {fate.event: defer}}
  - {name: without one a gate asks now, given: {has_heir: false, is_gate: true}, expect: {fate.event: reopen}}
  - {name: and work is blocked, given: {has_heir: false, is_gate: false}, expect: {fate.event: block}}
