# What blocks review when an issue is planned.
facts: ReviewFacts

scenarios:
  - {name: admitted, given: {blocker: candidate_not_admitted, receipt: unclaimed}, expect: {blocks_review: false}}
  - {name: pending, given: {blocker: candidate_not_admitted, receipt: comment_unread}, expect: {blocks_review: true}}
  - name: a checkout
    given: {blocker: approved_repo_context_missing, has_checkout: true}
    expect: {blocks_review: false}
  - name: no checkout
    given: {blocker: approved_repo_context_missing, has_checkout: false}
    expect: {blocks_review: true}
  - {name: a label, given: {blocker: validation_label_missing, has_validation: true}, expect: {blocks_review: false}}
  - {name: no label, given: {blocker: validation_label_missing, has_validation: false}, expect: {blocks_review: true}}
  - {name: a plan runs nothing, given: {blocker: validation_not_run}, expect: {blocks_review: true}}
