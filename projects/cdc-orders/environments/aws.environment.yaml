name: dev
adapter: aws

evidence:
  database: sales_ops

parameters:
  # Where DMS writes. Put your own bucket here, and in the map below.
  landing: s3://amzn-s3-demo-bucket/cdc-orders
  aws:
    local:
      map:
        s3://amzn-s3-demo-bucket/cdc-orders/shop/orders: data/wave-1
