# Which todos may do an issue's work.
facts: TodoBinding
defaults: {has_ref: true, ref_issued: true, ref_fits: true, projected_now: true, receipt: unclaimed}

scenarios:
  - {name: the projected todo, given: {}, expect: {binding_match: binding_ref}}
  - {name: an invented ref, given: {ref_issued: false}, expect: {binding_match: refused}}
  - {name: another todo's ref, given: {ref_fits: false}, expect: {binding_match: refused}}
  - name: no ref and an exact match
    given: {has_ref: false, ref_issued: false, ref_fits: false}
    expect: {binding_match: exact_action_and_target}
  - {name: no ref and no exact match, given: {has_ref: false, projected_now: false}, expect: {binding_match: refused}}
  - {name: someone else fixed it since, given: {receipt: already_fixed}, expect: {binding_match: refused}}
