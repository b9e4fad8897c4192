tests:
  - name: an answer that is no feature collection stops the run
    given:
      files:
        answer.json: '{"type": "Error"}'
    expect:
      failure: is_a_feature_collection
