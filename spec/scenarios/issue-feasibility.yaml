# One route for each observation.
facts: FixFindings
defaults: {
  for_goal: true, receipt: unclaimed, reproduction: confirmed, scope: bounded, has_validation: true, comment_value: none
}

scenarios:
  - {name: a reproduced fault is fixed, given: {comment_value: diagnosis}, expect: {fix_plan: fix}}
  - {name: a planned reproduction comes first, given: {reproduction: planned}, expect: {fix_plan: reproduce_first}}
  - name: a question is worth asking
    given: {reproduction: missing, comment_value: clarification}
    expect: {fix_plan: comment}
  - {name: too large, given: {scope: oversized}, expect: {fix_plan: triage}}
  - {name: nothing would show the fix, given: {has_validation: false}, expect: {fix_plan: triage}}
  - {name: an open fix is not started again, given: {receipt: fix_under_way}, expect: {fix_plan: refused}}
  - {name: a preview needs no admission, given: {for_goal: false, receipt: no_evidence}, expect: {fix_plan: fix}}
