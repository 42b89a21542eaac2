# Prior work decides whether an issue is admitted.
facts: PriorWork
defaults: {
  is_pull: false, has_evidence: true, issue_closed: false, resolved_skip: false, resolved_comment_only: false,
  implementation_merged: false, implementation_open: false,
  closed_unresolved: false, mention_unresolved: false, comment_unresolved: false
}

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
  - {name: nobody is on it, given: {}, expect: {candidacy.state: admitted, candidacy.route: proceed}}
