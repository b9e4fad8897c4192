tests:
  - name: a later export changes a shipment, and a refund is rejected
    runs:
      - given:
          rows:
            - {
                shipment_id: 1,
                depot: " lis",
                status: In_Transit,
                fee: 6.50,
                shipped_on: 2026-03-02,
                updated_at: 2026-03-02 09:00:00,
              }
        expect:
          rows:
            - { shipment_id: 1, depot: LIS, status: in_transit, fee: 6.50 }
      - given:
          rows:
            - {
                shipment_id: 1,
                depot: LIS,
                status: delivered,
                fee: 6.50,
                shipped_on: 2026-03-02,
                updated_at: 2026-03-03 10:00:00,
              }
            - {
                shipment_id: 2,
                depot: OPO,
                status: returned,
                fee: -4.00,
                shipped_on: 2026-03-03,
                updated_at: 2026-03-03 11:00:00,
              }
        expect:
          rows:
            - { shipment_id: 1, status: delivered }
          rejected:
            - { rule: fee_not_negative, row: { shipment_id: 2 } }
