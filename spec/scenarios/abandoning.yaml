# Giving a turn up.
facts: Abandoning
defaults: {has_journal: true, same_agent: true, running: false, status: failed, written: false}

scenarios:
  - {name: a failed turn is closed, expect: {abandonment: close}}
  - {name: what it wrote back is paid for, given: {written: true}, expect: {abandonment: pay_and_close}}
  - {name: a turn of another agent is refused, given: {same_agent: false}, expect: {abandonment: refused}}
  - {name: so is one that is running, given: {running: true}, expect: {abandonment: refused}}
  - {name: a committed turn stays as it is, given: {status: committed}, expect: {abandonment: nothing}}
  - {name: an open tick is closed, given: {has_journal: false, is_open_tick: true}, expect: {abandonment: close}}
  - name: a tick that was written back must be spent
    given: {has_journal: false, written: true, unspent: true}
    expect: {abandonment: refused}
  - name: a settled tick stays as it is
    given: {has_journal: false, written: true, unspent: false}
    expect: {abandonment: nothing}
  - name: abandoning can be repeated
    given: {has_journal: false, is_open_tick: false, abandoned: true}
    expect: {abandonment: nothing}
  - name: an unknown id is refused
    given: {has_journal: false, is_open_tick: false, abandoned: false}
    expect: {abandonment: refused}
