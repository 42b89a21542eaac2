# What a successor takes over from the todo before it.
facts: Heir
defaults: {same_text: false, of_gate: false, supersedes: true, by_owner: false}

scenarios:
  - {name: an agent's rewording keeps every guard, expect: {inherits: true}}
  - {name: the owner's is new work, given: {by_owner: true}, expect: {inherits: false}}
  - {name: unless it says the same, given: {by_owner: true, same_text: true}, expect: {inherits: true}}
  - {name: what follows finished work is new, given: {supersedes: false}, expect: {inherits: false}}
  - {name: a gate hands nothing on, given: {of_gate: true}, expect: {inherits: false}}
