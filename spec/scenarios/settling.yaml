# How the owner is told to settle a turn that stopped.
facts: Stopped
defaults: {reopened: interrupted, has_result: true, can_name_validator: true}

scenarios:
  - {name: a recorded result is finished, expect: {settling: resume}}
  - {name: after a failure that takes a retry, given: {reopened: retried}, expect: {settling: retry}}
  - {name: no host is started again, given: {has_result: false}, expect: {settling: give_up}}
  - {name: no private validator is printed, given: {can_name_validator: false}, expect: {settling: give_up}}
  - {name: a turn of another spec is given up, given: {reopened: outgrown}, expect: {settling: give_up}}
