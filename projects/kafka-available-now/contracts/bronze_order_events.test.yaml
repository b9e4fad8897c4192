tests:
  - name: an unknown status and a cut message are rejected
    given:
      rows:
        - value: { order_id: A-1, status: placed, amount: 19.90, occurred_at: 2026-03-01T09:00:00Z }
        - value: { order_id: A-1, status: teleported, amount: 19.90, occurred_at: 2026-03-01T09:05:00Z }
        - value: '{"order_id": "A-2", "sta'
    expect:
      rows:
        - { order_id: A-1, status: placed, amount: 19.90, kafka_offset: 0 }
      rejected:
        - { rule: status_accepted_values, row: { kafka_offset: 1 } }
        - { rule: value_parse_json, row: { kafka_offset: 2 } }
