name: cdc_orders
description: A full load and change files from AWS DMS, applied to a current-state table and to a history.

environments:
  aws: environments/aws.environment.yaml

execution_order:
  - name: orders
    contracts:
      aws: contracts/orders.ingestion.yaml
  - name: order_history
    contracts:
      aws: contracts/order_history.ingestion.yaml
