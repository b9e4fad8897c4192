source:
  type: sql
  query: SELECT status, count(*) AS orders, sum(amount) AS amount FROM {{ table_ref:bronze.orders }} GROUP BY status

target: { catalog: shop, schema: silver, table: totals }
layer: silver
mode: upsert
merge_keys: [status]

# What a sparse change to a large table gets by itself.
extensions:
  aws:
    iceberg:
      table_properties: { write.merge.mode: merge-on-read }
