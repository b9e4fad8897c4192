"""Does an incremental step's time grow with its upstream? Reads 1,000 changed rows from 1M rows and from 20M.

    node test/support/python.js test/bench/incremental.py [--rounds 5]

Bronze is an upsert that a job of ours writes. Each round sends it 1,000 new rows, and then 1,000 updates that lie all
over the table. The silver step keeps a fixed 10,000 of bronze's first rows and all new ones, so that its own table is
the same size in both cases. The figures are medians of its whole run, in turns on one warm session.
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

SIZES = (1_000_000, 20_000_000)
CHANGED = 1000
TARGET_RATIO = 1.2
KEYED = {"mode": "upsert", "merge_keys": ["id"]}


class Chain:
    def __init__(self, lake, size):
        self.lake, self.size = lake, size
        self.send(f"SELECT id, 0 AS n FROM range({size})", mode="append")
        self.plan = lake.plan(
            {"source": {"type": "table", "table": f"{lake.database}.bronze"}, **KEYED},
            filter_expression=f"id >= {size} OR id % {size // 10_000} = 0",
            extensions={"aws": {"incremental": True, "reads": [{"table": f"{lake.database}.bronze"}]}},
        )
        run_job(lake.spark, self.plan, lake.host())

    def send(self, query, **fields):
        self.lake.run({"source": {"type": "sql", "query": query}, "target": {"table": "bronze"}, **(fields or KEYED)})

    def measure(self, kind, turn):
        ids = f"{self.size + turn * CHANGED} + id" if kind == "inserts" else f"id * {self.size // CHANGED}"
        self.send(f"SELECT {ids} AS id, {turn + 1} AS n FROM range({CHANGED})")
        started = time.perf_counter()
        row = run_job(self.lake.spark, self.plan, self.lake.host())
        seconds = time.perf_counter() - started
        assert (row["rows_read"], row["rows_written"]) == (CHANGED, CHANGED), row
        return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    command = ["node", str(ROOT / "test" / "runtime" / "planner.js")]
    results = {}
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as planner,
    ):
        spark = start_spark(Path(folder), os.environ["CONTRACTFORGE_JARS"].split(os.pathsep))
        chains = [Chain(Lake(spark, planner, Path(folder) / str(size)), size) for size in SIZES]
        for kind in ("inserts", "updates"):
            # The first turn only warms the JVM.
            turns = [[chain.measure(kind, turn) for chain in chains] for turn in range(rounds + 1)][1:]
            small, large = map(median, zip(*turns, strict=True))
            results[kind] = {"1m_s": round(small, 3), "20m_s": round(large, 3), "ratio": round(large / small, 3)}
            print(json.dumps({kind: results[kind]}), flush=True)
        spark.stop()
    return 0 if all(each["ratio"] <= TARGET_RATIO for each in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
