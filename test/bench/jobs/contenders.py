"""One job, as each contender runs it on a session that is already up.

Run as a script, it starts a session as a Glue job would, runs the job that its argument describes, and prints figures.
"""

import json
import os
import re
import sys
import time
from pathlib import Path


def ours(spark, job):
    from contractforge_local.host import LocalHost
    from contractforge_runner.run import run_job

    host = LocalHost(Path(job["state"]), {"s3://landing": job["landing"]})
    run = run_job(spark, job["plan"], host, *filter(None, [job.get("request")]))
    return json.loads(run["stage_durations_json"])


def peer(spark, job):
    os.environ["BENCH_BOOKMARK"] = job["bookmark"]
    exec(compile(job["script"], "glue_job.py", "exec"), {"__name__": "__main__"})


def floor(spark, job):
    read, table = job["read"], job["table"]
    reader = spark.read.format(read["format"]).options(**read["options"])
    rows = (reader.schema(read["schema"]) if "schema" in read else reader).load().selectExpr(*read.get("columns", "*"))
    if job["wave"] == 1:
        rows.writeTo(table).create()
    elif job["mode"] == "append":
        rows.writeTo(table).append()
    elif job["mode"] == "overwrite":
        rows.writeTo(table).createOrReplace()
    else:
        rows.createOrReplaceTempView("s")
        same = " AND ".join(f"s.{name} <=> t.{name}" for name in rows.columns)
        differs = "" if job["mode"] == "upsert" else f"AND NOT ({same})"
        gone = "WHEN NOT MATCHED BY SOURCE THEN DELETE" if job["mode"].startswith("snapshot") else ""
        matched = f"WHEN MATCHED {differs} THEN UPDATE SET *"
        if job["gone"]:
            newer = "WHEN MATCHED AND s.placed >= t.placed"
            matched = f"{newer} AND s.{job['gone']} THEN DELETE {newer} THEN UPDATE SET *"
        spark.sql(f"MERGE INTO {table} t USING s ON t.id = s.id {matched} WHEN NOT MATCHED THEN INSERT * {gone}")


def run(spark, job):
    return {"ours": ours, "baseline": ours, "peer": peer, "floor": floor}[job["contender"]](spark, job)


def _peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


if __name__ == "__main__":
    from contractforge_local.session import start_spark

    described = json.loads(Path(sys.argv[1]).read_text())
    session = start_spark(Path(described["state"]), described["jars"])
    # A baseline starts its own session, which may still write checksum files.
    session._jvm.org.apache.hadoop.fs.FileSystem.getLocal(session._jsc.hadoopConfiguration()).setWriteChecksum(False)
    if "plan" not in described:
        # Iceberg's default, which only our jobs turn off.
        session.conf.set("spark.sql.catalog.glue_catalog.cache-enabled", "true")
    started = time.monotonic()
    stages = run(session, described)
    seconds = time.monotonic() - started
    java = session._jvm.java.lang.ProcessHandle.current().pid()
    print(
        json.dumps({"seconds": seconds, "megabytes": _peak_megabytes(java) + _peak_megabytes("self"), "stages": stages})
    )
