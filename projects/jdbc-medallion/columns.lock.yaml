# Written by `contractforge-cdk test --update`. Commit it; don't edit it.

format: 1
steps:
  bronze_movements:
    fingerprint: 2182b0f581e5
    source:
      movement_id: bigint
      product_id: bigint
      quantity: int
      recorded_at: timestamp
    columns:
      movement_id: { type: bigint, copies: { (source): [movement_id] } }
      product_id: { type: bigint, copies: { (source): [product_id] } }
      quantity: { type: int, copies: { (source): [quantity] } }
      recorded_at: { type: timestamp, copies: { (source): [recorded_at] } }
  bronze_products:
    fingerprint: ba7f4f4b4307
    source:
      product_id: bigint
      public_id: string
      sku: string
      name: string
      category: string
      unit_price: decimal(10,2)
      attributes: string
    columns:
      product_id: { type: bigint, copies: { (source): [product_id] } }
      public_id: { type: string, copies: { (source): [public_id] } }
      sku: { type: string, copies: { (source): [sku] } }
      name: { type: string, copies: { (source): [name] } }
      category: { type: string, copies: { (source): [category] } }
      unit_price: { type: "decimal(10,2)", copies: { (source): [unit_price] } }
      attributes: { type: string, copies: { (source): [attributes] } }
      row_hash: { type: string }
  gold_stock_by_category:
    fingerprint: 275743a906ac
    columns:
      category: { type: string, copies: { silver_stock: [category] } }
      products: { type: bigint }
      on_hand: { type: bigint, from: { silver_stock: [on_hand] } }
      stock_value: { type: "decimal(28,2)", from: { silver_stock: [stock_value] } }
  silver_daily_movements:
    fingerprint: 6c11c798637c
    columns:
      product_id: { type: bigint, copies: { bronze_movements: [product_id] } }
      day: { type: date, from: { bronze_movements: [recorded_at] } }
      net_quantity: { type: bigint, from: { bronze_movements: [quantity] } }
      movements: { type: bigint }
  silver_stock:
    fingerprint: 4fa8e917533a
    columns:
      product_id: { type: bigint, copies: { bronze_products: [product_id] } }
      sku: { type: string, copies: { bronze_products: [sku] } }
      category: { type: string, copies: { bronze_products: [category] } }
      unit_price: { type: "decimal(10,2)", copies: { bronze_products: [unit_price] } }
      on_hand: { type: bigint, from: { silver_daily_movements: [net_quantity] } }
      stock_value:
        { type: "decimal(18,2)", from: { bronze_products: [unit_price], silver_daily_movements: [net_quantity] } }
    uses:
      silver_daily_movements: [product_id]
