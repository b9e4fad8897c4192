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
    iceberg:
      # What a sparse change to a large table gets by itself.
      table_properties: { write.merge.mode: merge-on-read }
