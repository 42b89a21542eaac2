# What clears a forced replan.
facts: Replan
defaults: {gives_vision: false, says_replanned: false}

scenarios:
  - {name: a vision does, given: {gives_vision: true}, expect: {replanned: true}}
  - {name: new todos do when a replan is due, given: {was_asked: true, todos_added: true}, expect: {replanned: true}}
  - {name: new todos before that do not, given: {was_asked: false}, expect: {replanned: false}}
  - {name: more progress does not, given: {todos_added: false}, expect: {replanned: false}}
