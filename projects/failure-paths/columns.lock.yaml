# Written by `contractforge-cdk test --update`. Commit it; don't edit it.

format: 1
steps:
  duplicate_merge_key:
    fingerprint: 8389108048fb
    source:
      payment_id: string
      invoice: string
      amount: string
    columns:
      payment_id: { type: string, copies: { (source): [payment_id] } }
      invoice: { type: string, copies: { (source): [invoice] } }
      amount: { type: string, copies: { (source): [amount] } }
  missing_source:
    fingerprint: a452e4b5d448
  quality_abort:
    fingerprint: 19923a467edc
    source:
      payment_id: string
      invoice: string
      amount: string
    columns:
      payment_id: { type: string, copies: { (source): [payment_id] } }
      invoice: { type: string, copies: { (source): [invoice] } }
      amount: { type: "decimal(12,2)", copies: { (source): [amount] } }
  unknown_merge_key:
    fingerprint: 82db7cd39003
