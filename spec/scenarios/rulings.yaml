# What a closed gate does to a todo that it covered.
facts: Ruling
defaults: {approved: true, status: blocked, refused: false, lacks_scope: false, named: false}

scenarios:
  - {name: a refusal blocks it, given: {approved: false, status: open}, expect: {ruling: block}}
  - {name: an approval lifts an earlier refusal, given: {refused: true}, expect: {ruling: reopen}}
  - name: unless another scope is still missing
    given: {refused: true, lacks_scope: true, named: true}
    expect: {ruling: keep}
  - {name: it unblocks a todo that the gate names, given: {named: true}, expect: {ruling: reopen}}
  - {name: but none that is blocked for another reason, expect: {ruling: keep}}
  - {name: a deferred todo stays deferred, given: {status: deferred, named: true}, expect: {ruling: keep}}
