source:
  type: sql
  query: SELECT item, sum(units) AS units FROM {{ table_ref:bronze.stock }} GROUP BY item

target: { catalog: shop, schema: silver, table: levels }
layer: silver
mode: upsert
merge_keys: [item]

extensions:
  aws:
    shared_job: small
