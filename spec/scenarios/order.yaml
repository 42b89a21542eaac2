# Which of two eligible todos comes first: the agent's own claim, then priority, then the order of writing.
facts: Pair

scenarios:
  - {name: a claim beats any priority, given: {claimed: true, rival_claimed: false}, expect: {comes_first: true}}
  - {name: so does the rival's, given: {claimed: false, rival_claimed: true}, expect: {comes_first: false}}
  - name: P0 comes before P1
    given: {claimed: false, rival_claimed: false, rank: 0, rival_rank: 1}
    expect: {comes_first: true}
  - name: P2 comes after P1
    given: {claimed: true, rival_claimed: true, rank: 2, rival_rank: 1}
    expect: {comes_first: false}
  - name: equals keep their written order
    given: {claimed: false, rival_claimed: false, rank: 1, rival_rank: 1, written: 1, rival_written: 2}
    expect: {comes_first: true}
