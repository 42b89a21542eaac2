# Only a current source of the repository itself grounds a fix.
facts: SourceFacts

scenarios:
  - {name: verified and current, given: {trust: verified, freshness: current}, expect: {grounds: true}}
  - {name: advice, given: {trust: advisory}, expect: {grounds: false}}
  - {name: stale, given: {freshness: stale}, expect: {grounds: false}}
