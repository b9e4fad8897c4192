types:
  movement_id: BIGINT
  product_id: BIGINT
  quantity: INT
  recorded_at: TIMESTAMP

tests:
  - name: a movement that commits late is loaded, and none twice
    runs:
      - given:
          rows:
            - &first { movement_id: 1, product_id: 7, quantity: 3, recorded_at: 2026-01-01 12:00:00 }
      - given:
          rows:
            - *first
            - { movement_id: 2, product_id: 7, quantity: -1, recorded_at: 2026-01-01 11:55:00 }
        expect:
          rows: [{ movement_id: 1 }, { movement_id: 2 }]
