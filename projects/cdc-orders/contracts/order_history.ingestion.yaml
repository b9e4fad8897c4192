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
  table: order_history

layer: silver
select_columns: [order_id, customer, status, total, changed_at]

transform:
  cast: { changed_at: TIMESTAMP }

mode: historical
merge_keys: [order_id]
scd2_sequence_by: changed_at
scd2_effective_from_column: changed_at
scd2_change_columns: [customer, status, total]
scd2_apply_as_deletes: Op = 'D'

quality_rules:
  not_null: [status]
  expressions:
    - { name: total_not_negative, expression: total >= 0 }
