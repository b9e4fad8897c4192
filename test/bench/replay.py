"""Does a replay cost more than a load? Replays 1,000 rejected rows into a large table, and loads 1,000 new ones.

    node test/support/python.js test/bench/replay.py [--rows 10000000]

The rows are narrow, and the table is upserted. Loads and replays take turns, and the first pair only warms the JVM.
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

BATCH = 1000
PAIRS = 4
REPLAY = {"kind": "replay", "execute": True, "requestedBy": "benchmark"}


def measure(lake, rows):
    source = {"type": "incremental_files", "format": "parquet", "path": "s3://landing/in/"}
    contract = {"source": source, "mode": "upsert", "merge_keys": ["id"]}
    limit = {"aws": {"max_quarantined_ratio": 1}}
    lenient = lake.plan(contract)
    strict = lake.plan(contract, quality_rules={"not_null": ["n"]}, extensions=limit)

    def land(start, count, value):
        frame = lake.spark.range(start, start + count).selectExpr("id", f"CAST({value} AS INT) AS n")
        frame.coalesce(2).write.mode("append").parquet(f"file:{lake.folder}/landing/in")

    def timed(request=None):
        started = time.perf_counter()
        run = run_job(lake.spark, lenient, lake.host(), request)
        assert run["rows_written"] == BATCH, run
        return time.perf_counter() - started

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
    options = parser.parse_args()
    command = ["node", str(ROOT / "test" / "runtime" / "planner.js")]
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as planner,
    ):
        spark = start_spark(Path(folder), os.environ["CONTRACTFORGE_JARS"].split(os.pathsep))
        print(json.dumps(measure(Lake(spark, planner, Path(folder) / "lake"), options.rows)))
        spark.stop()


if __name__ == "__main__":
    main()
