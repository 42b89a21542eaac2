# Where the id of a cooperative tick stands.
- facts: TickRecord
  defaults: {open_journal: false, used: false, owed: false, other_open: false, other_written: false}
  scenarios:
  - {name: a new id is fresh, expect: {position: fresh}}
  - {name: a governed turn keeps its id, given: {open_journal: true, used: true}, expect: {position: refused}}
  - {name: a writeback is paid for first, given: {used: true, owed: true}, expect: {position: unspent}}
  - {name: a settled id stays settled, given: {used: true, other_open: true}, expect: {position: accounted}}
  - name: the tick before is paid for first
    given: {other_open: true, other_written: true}
    expect: {position: unspent}
  - {name: or else written back or abandoned, given: {other_open: true}, expect: {position: unwritten}}
