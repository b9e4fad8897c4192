# Written by `contractforge-cdk test --update`. Commit it; don't edit it.

format: 1
steps:
  order_history:
    fingerprint: 3408ad05a5b3
    source:
      Op: string
      changed_at: string
      order_id: bigint
      customer: string
      status: string
      total: decimal(10,2)
    columns:
      order_id: { type: bigint, copies: { (source): [order_id] } }
      customer: { type: string, copies: { (source): [customer] } }
      status: { type: string, copies: { (source): [status] } }
      total: { type: "decimal(10,2)", copies: { (source): [total] } }
      changed_at: { type: timestamp, copies: { (source): [changed_at] } }
      row_hash: { type: string }
      valid_from: { type: timestamp }
      valid_to: { type: timestamp }
      is_current: { type: boolean }
      changed_columns: { type: string }
  orders:
    fingerprint: 5cdf2eb3640a
    source:
      Op: string
      changed_at: string
      order_id: bigint
      customer: string
      status: string
      total: decimal(10,2)
    columns:
      order_id: { type: bigint, copies: { (source): [order_id] } }
      customer: { type: string, copies: { (source): [customer] } }
      status: { type: string, copies: { (source): [status] } }
      total: { type: "decimal(10,2)", copies: { (source): [total] } }
      changed_at: { type: timestamp, copies: { (source): [changed_at] } }
