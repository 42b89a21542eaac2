machine: Sale
defaults: {agreed: true}
scenarios:
- {name: a crash in the wait goes on, crashes_in: offer, expect: {recover: readback, ran: [offer, charge], ends: sold}}
- {name: a no drops it, given: {agreed: false}, expect: {ends: dropped}}
- name: a crash in the cleanup leaves the failure
  fails: charge
  crashes_in: undo
  expect: {ran: [offer, charge, undo], completed: [offer, undo], ends: charge, unasked_retries: 2}
- {name: wrongly forgets the cleanup, fails: charge, expect: {ran: [offer, charge]}}
- {name: wrongly counts, fails: charge, expect: {unasked_retries: 3}}
