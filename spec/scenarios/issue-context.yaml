# How well a fix is grounded.
facts: ContextFacts
defaults: {provided: true}

scenarios:
  - {name: no file, given: {provided: false}, expect: {context_status: not_provided}}
  - {name: all, given: {all_grounded: true}, expect: {context_status: grounded}}
  - {name: some, given: {all_grounded: false, some_grounded: true}, expect: {context_status: partial}}
  - {name: none, given: {all_grounded: false, some_grounded: false}, expect: {context_status: ungrounded}}
