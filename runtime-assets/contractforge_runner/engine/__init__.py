"""The glue to Spark, Iceberg and the JVM. Nothing here knows what a contract means."""
