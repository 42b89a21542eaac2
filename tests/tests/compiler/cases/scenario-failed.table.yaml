facts: Goal
defaults: {lost: false, spent: 0, allowed: 2}
scenarios:
  - {name: holds, given: {stopped: false}, expect: {mode: deliver, mode.may_spend: true, mode.refused: false}}
  - {name: holds by numbers, given: {spent: 2}, expect: {mode: skip, mode.wait: 5m, has_slot: false}}
  - {name: holds by the comparison, given: {has_slot: false}, expect: {mode: skip}}
  - {name: holds as a refusal, given: {lost: true}, expect: {mode: refused}}
  - name: a stopped goal works
    given: {stopped: true}
    expect:
      mode.may_spend: true
  - {name: a slot is enough, expect: {mode: deliver}}
  - {name: lost and running, given: {lost: true, stopped: false}, expect: {mode: skip}}
  - {name: a wrong fact, given: {stoped: true}, expect: {mode: skip}}
  - {name: a wrong value, given: {stopped: true}, expect: {mode: skipp}}
  - {name: a wrong key, expects: {mode: skip}}
