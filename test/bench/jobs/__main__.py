"""Times our jobs beside the Python adapter's and bare Spark's, each in a fresh process as on Glue.

node test/support/python.js test/bench/jobs [--repeats 3] [--only ours,floor] [--baseline CHECKOUT] [REGEX]
"""

import argparse
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from copy import copy
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
TESTS = HERE.parents[1]
sys.path += [str(HERE / "stand_ins"), str(TESTS / "runtime"), str(TESTS / "e2e")]

import contenders  # noqa: E402
import peer  # noqa: E402
from cases import CASES, GONE, USUAL  # noqa: E402
from inputs import Inputs  # noqa: E402

from contractforge_local.session import start_spark  # noqa: E402
from harness import Lake  # noqa: E402

JARS = os.environ["CONTRACTFORGE_JARS"].split(os.pathsep)


def start_planner(checkout):
    command = ["node", checkout / "test" / "runtime" / "planner.js"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def baseline_job(contract, lake, checkout):
    """The plan and runner of another built checkout of this project."""
    earlier = copy(lake)
    with start_planner(checkout) as earlier._planner:
        plan = earlier.plan(contract, target={"table": "baseline"})
    return {"plan": plan, "runner": str(checkout / "runtime-assets")}


def describe(case, wave, who, lake, inputs, state, baseline):
    source, read = inputs.make(case, wave)
    contract = case.contract(source)
    job = {"state": str(state), "landing": str(state / "landing"), "jars": JARS, "mode": case.mode, "wave": wave}
    addresses = {"s3://landing": state / "landing", "s3://warehouse": state / "s3" / "peer"}
    target = {"schema": lake.database, "table": "peer"}
    details = {
        "ours": lambda: {"plan": lake.plan(contract, target={"table": "ours"})},
        "baseline": lambda: baseline_job(contract, lake, baseline),
        "peer": lambda: {
            "script": peer.render({**contract, "target": target}, lake.folder, addresses),
            "bookmark": str(state / "s3" / f"{lake.database}.bookmark"),
        },
        "floor": lambda: {"read": read, "table": lake.name("floor"), "gone": case.source == "feed" and GONE},
    }
    return {name: {**job, "contender": name, **details[name]()} for name in who}


def copy_state(source, destination):
    """Files are never changed in place, so links will do."""
    for name in ("s3", "warehouse"):
        shutil.rmtree(destination / name, ignore_errors=True)
        if (source / name).exists():
            shutil.copytree(source / name, destination / name, copy_function=os.link)
    destination.mkdir(exist_ok=True)
    with (
        closing(sqlite3.connect(source / "catalog.db")) as old,
        closing(sqlite3.connect(destination / "catalog.db")) as new,
    ):
        old.backup(new)


def measure(job, folder):
    (folder / "job.json").write_text(json.dumps(job))
    python = peer.install() / "python" if job["contender"] == "peer" else sys.executable
    # Local runs start Java with flags for a quick start, which Glue doesn't.
    env = {name: value for name, value in os.environ.items() if name != "SPARK_SUBMIT_OPTS"}
    env["PYTHONPATH"] = os.pathsep.join([job.get("runner", str(HERE)), *sys.path])
    started = time.monotonic()
    done = subprocess.run(
        [python, HERE / "contenders.py", folder / "job.json"], env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return {**json.loads(done.stdout.splitlines()[-1]), "process": time.monotonic() - started}


def assert_tables_are_right(case, who, lake):
    """Bare Spark checks nothing, so the rows that break a rule are left out of its table here."""
    live = {"historical": "is_current", "snapshot_reconcile_soft_delete": "is_active"}.get(case.mode, "true")
    digest = f"sum(hash({', '.join(f'CAST({name} AS {kind})' for name, kind in case.types.items())}))"
    tests = {"ours": live, "baseline": live, "peer": "true", "floor": "status <> 'lost'"}
    expected = case.expected(lake.spark).where(tests["floor"]).selectExpr("count(1)", digest).head()
    for name in who:
        found = lake.spark.table(lake.name(name)).where(tests[name]).selectExpr("count(1)", digest).head()
        assert found == expected, f"{case.name}: the table of {name} holds {found}, not {expected}"


def report(case, runs):
    seconds = {name: median(run["seconds"] for run in found) for name, found in runs.items()}

    def cell(name):
        if name not in runs:
            return ""
        times = [run["seconds"] for run in runs[name]]
        spread = f" ±{(max(times) - min(times)) / 2:.1f}" if len(times) > 1 else ""
        process, peak = median(run["process"] for run in runs[name]), max(run["megabytes"] for run in runs[name])
        return f"{seconds[name]:.1f}{spread} ({process:.0f} s, {peak / 1024:.1f} GB)"

    def ratio(above, below):
        return f"{seconds[above] / seconds[below]:.2f}" if {above, below} <= seconds.keys() else ""

    cells = [case.name, *map(cell, ("ours", "peer", "floor")), ratio("peer", "ours"), ratio("ours", "floor")]
    if "baseline" in runs:
        cells += [cell("baseline"), ratio("ours", "baseline")]
    print(f"| {' | '.join(cells)} |", flush=True)
    if "ours" in runs:
        print(f"{case.name}: {runs['ours'][-1]['stages']}", file=sys.stderr, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="?", help="a regular expression for the cases' names; . runs all of them")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="ours,baseline,peer,floor")
    parser.add_argument("--baseline", type=Path, help="a built checkout of another commit, to time beside this one")
    options = parser.parse_args()
    peer.install()
    sys.path.append(peer.packages())
    chosen = [case for case in CASES if (re.search(options.cases, case.name) if options.cases else case.name in USUAL)]
    wanted = set(options.only.split(",")) - (set() if options.baseline else {"baseline"})
    with TemporaryDirectory(prefix="contractforge-bench-") as name, start_planner(TESTS.parent) as planner:
        folder = Path(name)
        state, lakes = folder / "state", {}
        os.environ["PGPASSFILE"] = str(state / "landing" / "pgpass")
        spark = start_spark(state, JARS)
        heads = ["Case", "Ours", "Peer", "Floor", "Peer / ours", "Ours / floor"]
        heads += ["Baseline", "Ours / baseline"] if "baseline" in wanted else []
        print(f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
        with Inputs(spark, state / "landing") as inputs:
            for index, case in enumerate(chosen):
                who = [name for name in case.contenders if name in wanted]
                if case.seed not in lakes:
                    lake = lakes[case.seed] = Lake(spark, planner, folder / f"case{index}")
                    for job in describe(case.seed, 1, who, lake, inputs, state, options.baseline).values():
                        if "runner" in job:
                            measure(job, folder)
                        else:
                            contenders.run(spark, job)
                    copy_state(state, lake.folder / "seeded")
                lake = lakes[case.seed]
                jobs = describe(case, 2, who, lake, inputs, state, options.baseline)
                runs = {name: [] for name in who}
                for _ in range(options.repeats):
                    copy_state(lake.folder / "seeded", state)
                    for name in who:
                        runs[name].append(measure(jobs[name], folder))
                assert_tables_are_right(case, who, lake)
                report(case, runs)


main()
