# Written by `contractforge-cdk test --update`. Commit it; don't edit it.

format: 1
steps:
  bronze_order_events:
    fingerprint: 63facf3d7762
    columns:
      order_id: { type: string, from: { (source): [value] } }
      status: { type: string, from: { (source): [value] } }
      amount: { type: "decimal(10,2)", from: { (source): [value] } }
      occurred_at: { type: timestamp, from: { (source): [value] } }
      kafka_partition: { type: int, copies: { (source): [partition] } }
      kafka_offset: { type: bigint, copies: { (source): [offset] } }
