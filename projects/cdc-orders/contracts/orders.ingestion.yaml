source:
  type: incremental_files
  system: shop_database
  path: "{{ parameter:landing }}/shop/orders/"
  format: parquet
  # The files of a full load have no Op column.
  schema_hints: Op STRING

target:
  catalog: sales
  schema: silver
  table: orders

layer: silver
select_columns: [order_id, customer, status, total, changed_at]

transform:
  cast: { changed_at: TIMESTAMP }

mode: upsert
merge_keys: [order_id]

extensions:
  aws:
    changes:
      sequence_by: changed_at
      delete_when: Op = 'D'

quality_rules:
  not_null: [status]
  expressions:
    - { name: total_not_negative, expression: total >= 0 }
