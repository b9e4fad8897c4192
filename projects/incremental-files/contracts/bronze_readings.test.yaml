tests:
  - name: each file is loaded once
    runs:
      - given:
          files:
            north/1.jsonl: &first '{"meter_id": "0017", "read_at": "2026-04-01T06:00:00Z", "kwh": 1.5}'
      - given:
          files:
            north/1.jsonl: *first
            north/2.jsonl: '{"meter_id": "0017", "read_at": "2026-04-02T06:00:00Z", "kwh": 2.25}'
        expect:
          rows:
            - { meter_id: "0017", read_at: 2026-04-01 06:00:00, kwh: 1.5 }
            - { meter_id: "0017", read_at: 2026-04-02 06:00:00, kwh: 2.25 }
