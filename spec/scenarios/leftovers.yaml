# Which of its agent's unsettled turns the loop finishes before it decides.
facts: Leftover
defaults: {stopped: false, has_compute: true, has_slot: true, has_result: true, failed: true, spent: false}

scenarios:
  - {name: a host that never started left nothing, given: {has_result: false}, expect: {resumes: false}}
  - {name: an interrupted turn goes on, given: {failed: false, has_slot: false}, expect: {resumes: true}}
  - {name: a refused spend is made up, given: {retried: true}, expect: {resumes: true}}
  - {name: but not without a slot, given: {has_slot: false}, expect: {resumes: false}}
  - {name: nor while the goal is stopped, given: {stopped: true}, expect: {resumes: false}}
  - {name: a failed closeout is tried again, given: {spent: true, retried: false}, expect: {resumes: true}}
  - {name: but only once, given: {spent: true, retried: true}, expect: {resumes: false}}
