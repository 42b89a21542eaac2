# What a finished todo or gate means to the others.
facts: Finished
defaults: {role: agent, superseded: false, has_outcome: false, no_followup: false}

scenarios:
  - {name: done work releases its followers and speaks for the goal, expect: {satisfies: true, has_last_word: true}}
  - {name: superseded work releases nothing, given: {superseded: true}, expect: {satisfies: false}}
  - name: an approval releases
    given: {role: user, has_outcome: true, outcome: approve}
    expect: {satisfies: true, has_last_word: false}
  - {name: a rejection does not, given: {has_outcome: true, outcome: reject}, expect: {satisfies: false}}
  - {name: the owner may declare the end, given: {role: user, no_followup: true}, expect: {has_last_word: true}}
