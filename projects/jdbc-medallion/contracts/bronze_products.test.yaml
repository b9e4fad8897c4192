# These stand in for the database, and so tell `test` its columns.
types:
  product_id: BIGINT
  public_id: STRING
  sku: STRING
  name: STRING
  category: STRING
  unit_price: DECIMAL(10,2)
  attributes: STRING

tests:
  - name: a product without a SKU is rejected
    given:
      rows:
        - { product_id: 1, sku: SKU-1, unit_price: 9.90 }
        - { product_id: 2, unit_price: 5.00 }
    expect:
      rows:
        - { product_id: 1, unit_price: 9.90 }
      rejected:
        - { rule: sku_not_null, row: { product_id: 2 } }
