name: shop
description: The fewest jobs that show a deployed pipeline's behaviour. Each run of one costs a Spark start.

environments:
  aws: aws.environment.yaml

schedule:
  cron: "0 6 * * 1-5"
  timezone: UTC

execution_order:
  - name: orders
    contracts: { aws: orders.ingestion.yaml }
  - name: totals
    depends_on: [orders]
    contracts: { aws: totals.ingestion.yaml }
  # Never starts: first `totals` fails, then its acceptance contract is violated.
  - name: report
    depends_on: [totals]
    contracts: { aws: report.ingestion.yaml }
  - name: rates
    contracts: { aws: rates.ingestion.yaml }
  # These two share a job.
  - name: stock
    contracts: { aws: stock.ingestion.yaml }
  - name: levels
    contracts: { aws: levels.ingestion.yaml }
