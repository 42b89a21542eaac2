# Each spend uses up one writeback and fits in the window.
facts: Spend
defaults:
  {stopped: false, has_compute: true, spent: false, earned: true, other_todo: false, allowed_slots: 3, spent_slots: 1, held_slots: 1}

scenarios:
  - {name: the last free slot is spent, given: {slots: 1}, expect: {spend: append}}
  - {name: more than is free is refused, given: {slots: 2}, expect: {spend: refused}}
  - {name: a repeated spend adds nothing, given: {spent: true, earned: false}, expect: {spend: repeat}}
  - {name: a spend before the writeback is refused, given: {earned: false}, expect: {spend: refused}}
  - {name: a repeat for another todo is refused, given: {spent: true, other_todo: true}, expect: {spend: refused}}
