# Written by `contractforge-cdk test --update`. Commit it; don't edit it.

format: 1
steps:
  bronze_readings:
    fingerprint: e259d7d7d829
    columns:
      meter_id: { type: string, copies: { (source): [meter_id] } }
      read_at: { type: timestamp, copies: { (source): [read_at] } }
      kwh: { type: "decimal(12,3)", copies: { (source): [kwh] } }
