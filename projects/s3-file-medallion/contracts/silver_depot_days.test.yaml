tests:
  - name: counts each depot's shipments and returns by day
    given:
      tables:
        bronze_shipments:
          - { depot: LIS, shipped_on: 2026-03-02, status: delivered, fee: 6.50 }
          - { depot: LIS, shipped_on: 2026-03-02, status: returned, fee: 4.20 }
          - { depot: LIS, shipped_on: 2026-03-03, status: delivered, fee: 1.00 }
    expect:
      rows:
        - { depot: LIS, shipped_on: 2026-03-02, shipments: 2, returned: 1, fees: 10.70 }
        - { depot: LIS, shipped_on: 2026-03-03, shipments: 1, returned: 0, fees: 1.00 }
