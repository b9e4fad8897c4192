# Written by `contractforge-cdk test --update`. Commit it; don't edit it.

format: 1
steps:
  bronze_order_events:
    fingerprint: 63facf3d7762
    columns:
      order_id: { type: string, copies: { (source): [value.order_id] }, from: { (source): [value] } }
      status: { type: string, copies: { (source): [value.status] }, from: { (source): [value] } }
      amount: { type: "decimal(10,2)", copies: { (source): [value.amount] }, from: { (source): [value] } }
      occurred_at: { type: timestamp, copies: { (source): [value.occurred_at] }, from: { (source): [value] } }
      kafka_partition: { type: int, copies: { (source): [partition] } }
      kafka_offset: { type: bigint, copies: { (source): [offset] } }
