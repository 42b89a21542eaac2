facts: Goal
scenarios:
  - name: "open
