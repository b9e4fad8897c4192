source:
  type: sql
  query: SELECT status, count(*) AS orders, sum(amount) AS amount FROM {{ table_ref:bronze.orders }} GROUP BY status

target: { catalog: shop, schema: silver, table: totals }
layer: silver
mode: upsert
merge_keys: [status]
