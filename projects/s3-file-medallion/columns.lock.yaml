# Written by `contractforge-cdk test --update`. Commit it; don't edit it.

format: 1
steps:
  bronze_shipments:
    fingerprint: b7ac000f9977
    source:
      shipment_id: string
      depot: string
      postcode: string
      status: string
      fee: string
      shipped_on: string
      updated_at: string
      note: string
    columns:
      shipment_id: { type: bigint, copies: { (source): [shipment_id] } }
      depot: { type: string, copies: { (source): [depot] } }
      postcode: { type: string, copies: { (source): [postcode] } }
      status: { type: string, copies: { (source): [status] } }
      fee: { type: "decimal(10,2)", copies: { (source): [fee] } }
      shipped_on: { type: date, copies: { (source): [shipped_on] } }
      updated_at: { type: timestamp, copies: { (source): [updated_at] } }
      note: { type: string, copies: { (source): [note] } }
      source_file: { type: string }
      row_hash: { type: string }
  gold_depot_revenue:
    fingerprint: 13229e1a8e0b
    columns:
      depot: { type: string, copies: { silver_depot_days: [depot] } }
      shipments: { type: bigint, from: { silver_depot_days: [shipments] } }
      revenue: { type: "decimal(30,2)", from: { silver_depot_days: [fees] } }
  silver_depot_days:
    fingerprint: 5d3af596ab37
    columns:
      depot: { type: string, copies: { bronze_shipments: [depot] } }
      shipped_on: { type: date, copies: { bronze_shipments: [shipped_on] } }
      shipments: { type: bigint }
      returned: { type: bigint, from: { bronze_shipments: [status] } }
      fees: { type: "decimal(20,2)", from: { bronze_shipments: [fee] } }
