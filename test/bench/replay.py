"""Does a replay cost more than a load? Replays 1,000 rejected rows into a large table, and loads 1,000 new ones.

    node test/support/python.js test/bench/replay.py [--rows 10000000] [--warm]

The rows are narrow, and the table is upserted. Loads and replays take turns, and the first pair doesn't count. Each
runs in a fresh process as on Glue, or with --warm in this one.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "runtime-assets"), str(ROOT / "test" / "runtime")]

from contractforge_local.session import start_spark  # noqa: E402
from contractforge_runner.run import run_job  # noqa: E402
from harness import Lake  # noqa: E402

JARS = os.environ["CONTRACTFORGE_JARS"].split(os.pathsep)
CONTENDERS = ROOT / "test" / "bench" / "jobs" / "contenders.py"
BATCH = 1000
PAIRS = 4
REPLAY = {"kind": "replay", "execute": True, "requestedBy": "benchmark"}


def in_fresh_process(lake, plan, request):
    """Seconds from when the session is up, as in the benchmark of jobs."""
    job = {"contender": "ours", "plan": plan, "request": request, "jars": JARS, "state": str(lake.folder)}
    path = lake.folder / "job.json"
    path.write_text(json.dumps({**job, "landing": str(lake.folder / "landing")}))
    env = {name: value for name, value in os.environ.items() if name != "SPARK_SUBMIT_OPTS"}
    printed = subprocess.run([sys.executable, CONTENDERS, path], env=env, capture_output=True, check=True).stdout
    return json.loads(printed.splitlines()[-1])["seconds"]


def measure(lake, rows, warm):
    source = {"type": "incremental_files", "format": "parquet", "path": "s3://landing/in/"}
    contract = {"source": source, "mode": "upsert", "merge_keys": ["id"]}
    limit = {"aws": {"max_quarantined_ratio": 1}}
    lenient = lake.plan(contract)
    strict = lake.plan(contract, quality_rules={"not_null": ["n"]}, extensions=limit)

    def land(start, count, value):
        frame = lake.spark.range(start, start + count).selectExpr("id", f"CAST({value} AS INT) AS n")
        frame.coalesce(2).write.mode("append").parquet(f"file:{lake.folder}/landing/in")

    def timed(request=None):
        before, started = lake.spark.table(lake.name()).count(), time.perf_counter()
        if warm:
            run_job(lake.spark, lenient, lake.host(), request)
        seconds = time.perf_counter() - started if warm else in_fresh_process(lake, lenient, request)
        assert lake.spark.table(lake.name()).count() == before + BATCH
        return seconds

    land(0, rows, "id % 100")
    run_job(lake.spark, lenient, lake.host())
    pairs = []
    for start in range(rows, rows + 2 * BATCH * PAIRS, 2 * BATCH):
        land(start, BATCH, "NULL")
        run_job(lake.spark, strict, lake.host())
        land(start + BATCH, BATCH, "1")
        pairs.append((timed(), timed(REPLAY)))
    load, replay = map(median, zip(*pairs[1:], strict=True))
    return {"rows": rows, "load_s": round(load, 2), "replay_s": round(replay, 2), "ratio": round(replay / load, 2)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--warm", action="store_true")
    options = parser.parse_args()
    command = ["node", str(ROOT / "test" / "runtime" / "planner.js")]
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as planner,
    ):
        spark = start_spark(Path(folder), JARS)
        print(json.dumps(measure(Lake(spark, planner, Path(folder)), options.rows, options.warm)))
        spark.stop()


if __name__ == "__main__":
    main()
