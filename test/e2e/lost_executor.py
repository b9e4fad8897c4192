"""Runs FOLDER/plan.json on a local cluster, and kills its executor between checking the rows and writing them."""

import json
import os
import sys
import time
from pathlib import Path
from unittest.mock import patch

from pyspark.sql import SparkSession

from contractforge_local.host import LocalHost
from contractforge_local.session import start_spark
from contractforge_runner.run import run_job
from contractforge_runner.writing.target import Target

folder = Path(sys.argv[1])
jars = os.environ["CONTRACTFORGE_JARS"]
os.environ["SPARK_SCALA_VERSION"] = "2.12"
master = SparkSession.Builder.master


def on_a_cluster(builder, _):
    return master(builder, "local-cluster[1,2,1024]").config("spark.executor.extraClassPath", jars)


with patch.object(SparkSession.Builder, "master", on_a_cluster):
    spark = start_spark(folder / "cluster", jars.split(os.pathsep))
context, draft, killed = spark._jsc.sc(), Target.draft, []


def kill_then_draft(self, *arguments):
    if not killed:
        killed.append(context.killAndReplaceExecutor("0"))
        while context.getExecutorIds().contains("0"):
            time.sleep(0.1)
    return draft(self, *arguments)


plan = json.loads((folder / "plan.json").read_text())
with patch.object(Target, "draft", kill_then_draft):
    run = run_job(spark, plan, LocalHost(folder / "cluster", {"s3://landing": str(folder / "landing")}))
rows, ids = spark.sql(f"SELECT count(*), count(DISTINCT id) FROM {run['target_table']}").head()
attempts = json.loads(run["metrics_json"])["attempts"]
print(json.dumps({"status": run["status"], "attempts": attempts, "rows": rows, "ids": ids}))
spark.stop()
