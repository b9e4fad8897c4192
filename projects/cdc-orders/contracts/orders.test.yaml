tests:
  - name: a change that comes late neither undoes a newer one nor brings a deleted order back
    runs:
      - given:
          rows:
            - { Op: U, order_id: 1, status: shipped, total: 20, changed_at: 2026-03-02 12:00:00 }
            - { Op: D, order_id: 2, changed_at: 2026-03-02 12:00:00 }
      - given:
          rows:
            - { Op: U, order_id: 1, status: paid, total: 20, changed_at: 2026-03-02 11:00:00 }
            - { Op: U, order_id: 2, status: paid, total: 5, changed_at: 2026-03-02 11:00:00 }
        expect:
          rows:
            - { order_id: 1, status: shipped }
