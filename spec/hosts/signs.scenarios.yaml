# What a built-in host's error means.
- facts: Trouble
  defaults: {answered: false}
  scenarios:
  - {name: a lost conversation, given: {sign: lost_conversation}, expect: {sign.failure: session_missing}}
  - {name: a bad key costs nothing, given: {sign: bad_key}, expect: {cost_nothing: true}}
  - {name: a usage limit, given: {sign: used_up}, expect: {sign.failure: quota_exhausted, cost_nothing: true}}
  - {name: a rate limit, given: {sign: too_fast}, expect: {sign.failure: rate_limited}}
  - {name: a model at capacity, given: {sign: full}, expect: {sign.failure: provider_capacity}}
  - {name: a failing provider, given: {sign: overloaded}, expect: {sign.failure: provider_overloaded}}
  - {name: a spent budget, given: {sign: out_of_budget}, expect: {sign.failure: output_budget_exhausted}}
  - {name: no result, given: {sign: no_result}, expect: {sign.failure: contract_rejected}}
  - {name: a full context window, given: {sign: too_long}, expect: {sign.failure: contract_rejected}}
  - {name: full access as root, given: {sign: as_root}, expect: {sign.failure: unknown}}
  - {name: a refused request, given: {sign: bad_request}, expect: {sign.failure: contract_rejected}}
  - name: a broken connection is waited out
    given: {sign: unreachable}
    expect: {sign.failure: transport_lost, sign.failure.setback: limited, cost_nothing: true}
  - {name: a bad account stops the loop, given: {sign: bad_account}, expect: {sign.failure.setback: fatal}}
