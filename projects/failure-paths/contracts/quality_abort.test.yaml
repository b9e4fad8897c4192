tests:
  - name: one payment over the limit stops them all
    given:
      files: [../data/payments.csv]
    expect:
      failure: amount_within_limit
      rows: []
