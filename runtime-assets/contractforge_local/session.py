"""A local SparkSession whose `glue_catalog` is an Iceberg catalog in a folder."""

import fcntl
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from pyspark.sql import SparkSession

from contractforge_runner.engine.jvm import java_class


def start_spark(state_dir: Path, jars: Sequence[str]) -> SparkSession:
    """SQLite holds the catalog because, like Glue's, its commits are an atomic compare-and-swap across processes."""
    state_dir.mkdir(parents=True, exist_ok=True)
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    catalog = "spark.sql.catalog.glue_catalog"
    properties = {
        "uri": f"jdbc:sqlite:{(state_dir / 'catalog.db').absolute().as_uri()}",
        "jdbc.busy_timeout": "60000",
        "jdbc.schema-version": "V1",
        "warehouse": str(state_dir / "warehouse"),
        "cache-enabled": "false",
    }
    settings = {
        "spark.driver.extraClassPath": os.pathsep.join(jars),
        "spark.driver.memory": "4g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": str(os.cpu_count() or 2),
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(state_dir / "spark-warehouse"),
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        catalog: "org.apache.iceberg.spark.SparkCatalog",
        f"{catalog}.type": "jdbc",
        f"{catalog}.jdbc.init-catalog-tables": "false",
        **{f"{catalog}.{name}": value for name, value in properties.items()},
    }
    spark = SparkSession.builder.master("local[*]").config(map=dict(settings)).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    # Hadoop would write a checksum file beside each file, and start a process to set its rights.
    files = java_class(spark, "org.apache.hadoop.fs.FileSystem").getLocal(spark._jsc.hadoopConfiguration())
    files.setWriteChecksum(False)
    _create_catalog(spark, state_dir, properties)
    return spark


def _create_catalog(spark: SparkSession, state_dir: Path, properties: dict[str, str]) -> None:
    """Iceberg's check for its own tables leaves a read open, which in SQLite blocks every other connection's writes.

    So the check runs once, on a connection that is then closed, and in one process at a time.
    """
    with (state_dir / "catalog.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        catalog = java_class(spark, "org.apache.iceberg.jdbc.JdbcCatalog")()
        catalog.setConf(spark.sparkContext._jsc.hadoopConfiguration())
        catalog.initialize("glue_catalog", properties)
        catalog.close()
