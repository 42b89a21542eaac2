# Prior work decides whether an issue is admitted.
- facts: PriorWork
  defaults:
    is_pull: false
    has_evidence: true
    issue_closed: false
    resolved_skip: false
    resolved_comment_only: false
    implementation_merged: false
    implementation_open: false
    closed_unresolved: false
    mention_unresolved: false
    comment_unresolved: false
  scenarios:
  - name: nothing is known
    given: {has_evidence: false}
    expect: {candidacy.state: evidence_required, candidacy.route: undecided}
  - name: a closed issue
    given: {issue_closed: true, resolved_comment_only: true}
    expect: {candidacy.state: terminal, candidacy.route: skip}
  - name: a maintainer declined
    given: {resolved_skip: true, implementation_open: true}
    expect: {candidacy.state: terminal, candidacy.route: skip}
  - name: only a comment is wanted
    given: {resolved_comment_only: true, implementation_merged: true}
    expect: {candidacy.state: terminal, candidacy.route: comment_only}
  - name: the fix is merged
    given: {implementation_merged: true, comment_unresolved: true}
    expect: {candidacy.state: terminal, candidacy.route: skip}
  - name: an unread comment outranks an open fix
    given: {comment_unresolved: true, implementation_open: true}
    expect: {candidacy.state: verification_required, candidacy.route: undecided}
  - name: an open fix outranks a mention
    given: {implementation_open: true, mention_unresolved: true}
    expect: {candidacy.state: admitted, candidacy.route: reuse_existing_pr}
  - name: a mention must be inspected
    given: {mention_unresolved: true}
    expect: {candidacy.state: verification_required, candidacy.route: undecided}
  - name: so must a closed fix
    given: {closed_unresolved: true}
    expect: {candidacy.state: verification_required, candidacy.route: undecided}
  - {name: nobody is on it, expect: {candidacy.state: admitted, candidacy.route: proceed}}

# One route for each observation.
- facts: FixFindings
  defaults:
    for_goal: true
    receipt: unclaimed
    reproduction: confirmed
    scope: bounded
    has_validation: true
    comment_value: none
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

# Which todos may do an issue's work.
- facts: TodoBinding
  defaults: {has_ref: true, ref_issued: true, ref_fits: true, projected_now: true, receipt: unclaimed}
  scenarios:
  - {name: the projected todo, expect: {binding_match: binding_ref}}
  - {name: an invented ref, given: {ref_issued: false}, expect: {binding_match: refused}}
  - {name: another todo's ref, given: {ref_fits: false}, expect: {binding_match: refused}}
  - name: no ref and an exact match
    given: {has_ref: false, ref_issued: false, ref_fits: false}
    expect: {binding_match: exact_action_and_target}
  - {name: no ref and no exact match, given: {has_ref: false, projected_now: false}, expect: {binding_match: refused}}
  - {name: someone else fixed it since, given: {receipt: already_fixed}, expect: {binding_match: refused}}

# Only a current source of the repository itself grounds a fix.
- facts: SourceFacts
  scenarios:
  - {name: verified and current, given: {trust: verified, freshness: current}, expect: {grounds: true}}
  - {name: advice, given: {trust: advisory}, expect: {grounds: false}}
  - {name: stale, given: {freshness: stale}, expect: {grounds: false}}

# How well a fix is grounded.
- facts: ContextFacts
  defaults: {provided: true}
  scenarios:
  - {name: no file, given: {provided: false}, expect: {context_status: not_provided}}
  - {name: all, given: {all_grounded: true}, expect: {context_status: grounded}}
  - {name: some, given: {all_grounded: false, some_grounded: true}, expect: {context_status: partial}}
  - {name: none, given: {all_grounded: false, some_grounded: false}, expect: {context_status: ungrounded}}

# What blocks review when an issue is planned.
- facts: ReviewFacts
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
