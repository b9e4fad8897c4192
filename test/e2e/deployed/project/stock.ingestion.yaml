source:
  type: csv
  path: s3://shop-landing/stock.csv
  options:
    header: true
  read:
    schema: item STRING, units INT

target: { catalog: shop, schema: bronze, table: stock }
layer: bronze
mode: overwrite

extensions:
  aws:
    shared_job: small
