# Which stop results become a gate.
facts: Stop
defaults: {kind: user_action_required, has_question: false, in_loop: false}

scenarios:
  - {name: a question always does, given: {has_question: true}, expect: {asked: question}}
  - {name: a single turn without one records nothing, expect: {asked: nothing}}
  - {name: the loop falls back on the summary, given: {in_loop: true}, expect: {asked: summary}}
  - {name: a wait asks nothing, given: {kind: wait, in_loop: true}, expect: {asked: nothing}}
