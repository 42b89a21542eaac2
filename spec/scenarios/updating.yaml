# What `todo update` does to a status.
facts: StatusRequest
defaults: {status: open, asked: open, names_status: true, gives_condition: false, gives_answer: false}

scenarios:
  - {name: no status leaves it, given: {status: blocked, names_status: false}, expect: {requested: keep}}
  - {name: so does opening an open todo, expect: {requested: keep}}
  - {name: a blocked one is reopened, given: {status: blocked}, expect: {requested.event: reopen}}
  - name: it may be blocked until a condition
    given: {asked: blocked, gives_condition: true}
    expect: {requested.event: block}
  - {name: deferring is left to the lifecycle, given: {asked: deferred}, expect: {requested.event: defer}}
  - {name: a condition alone defers, given: {names_status: false, gives_condition: true}, expect: {requested.event: defer}}
  - {name: an open todo waits for nothing, given: {gives_condition: true}, expect: {requested: refused}}
  - {name: an answer needs a completion, given: {gives_answer: true}, expect: {requested: refused}}
