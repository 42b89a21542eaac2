# A due monitor beats only work of strictly lower priority, and a watch-only one beats none.
facts: Heads

scenarios:
  - name: a more urgent monitor comes first
    given: {has_task: true, has_due: true, due_rank: 0, task_rank: 1}
    expect: {next_queue: due}
  - name: an equal one does not
    given: {has_task: true, has_due: true, due_rank: 1, task_rank: 1}
    expect: {next_queue: ready}
  - {name: with no work any due monitor runs, given: {has_task: false, has_due: true}, expect: {next_queue: due}}
  - {name: work beats watching, given: {has_task: true, has_due: false}, expect: {next_queue: ready}}
  - name: watching comes last
    given: {has_task: false, has_due: false, has_due_watch: true}
    expect: {next_queue: due_watch}
