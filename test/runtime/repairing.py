"""Repairs of a test's lake, asked for as the CLI asks."""

import gzip
import json
import subprocess
from pathlib import Path

from contractforge_runner.run import run_job

_RANGE = """
const { backfillRange } = require(process.argv[1]);
console.log(JSON.stringify(backfillRange(process.argv[2], '--column', JSON.parse(process.argv[3]))));
"""


def files(**fields):
    source = {"type": "incremental_files", "path": "s3://landing/in/", "format": "csv", "options": {"header": True}}
    return {"source": source, **fields}


def typed(**types):
    return {"transform": {"cast": types}}


def date_range(column, start, end, every=None):
    module = Path(__file__).parents[2] / "dist/lib/plan/job/backfill"
    settings = json.dumps({"start": start, "end": end, "every": every})
    return json.loads(subprocess.check_output(["node", "-e", _RANGE, module, column, settings]))


def repair(lake, contract, kind, execute=True, **settings):
    """Returns what the repair reports."""
    request = {"kind": kind, "execute": execute, "requestedBy": "ada", "allowLoss": False, "values": [], **settings}
    run = run_job(lake.spark, lake.plan(contract), lake.host(), request)
    return json.loads(run["metrics_json"])["repair"]


def reasons(lake):
    """The quarantine rows' reasons, with `resolved` for those that no longer await replay."""
    return sorted(
        "resolved" if r["reason"].startswith("Resolved by ") else r["reason"] for r in lake.evidence("quarantine")
    )


def assert_audited(lake):
    """What `audit-evidence` reconciles."""
    runs, quarantine = lake.evidence("runs"), [row["run_id"] for row in lake.evidence("quarantine")]
    assert len({run["run_id"] for run in runs}) == len(runs)
    assert {run["run_id"]: run["rows_quarantined"] for run in runs if run["rows_quarantined"]} == {
        run_id: quarantine.count(run_id) for run_id in quarantine
    }
    assert {run["run_id"] for run in runs if run["status"] == "SUCCESS"} <= {
        r["run_id"] for r in lake.evidence("lineage")
    }


def holders(lake, value):
    """The warehouse's files that hold a value, each read in its own format."""
    spark, found = lake.spark, []
    every = [path for path in (lake.folder / "s3").rglob("*") if path.is_file()]
    for path in every:
        content = path.read_bytes()
        content = gzip.decompress(content) if path.suffix == ".gz" else content
        if any(form.encode() in content for form in (value, value.encode().hex().upper())):
            found.append(path)
        elif path.suffix == ".avro":
            found += [path] if value in _avro_text(spark, path) else []
    for path in (each for each in every if each.suffix == ".parquet" and each not in found):
        found += [path] if value in _parquet_text(spark, path) else []
    return sorted(str(path.relative_to(lake.folder / "s3")) for path in found)


def _avro_text(spark, path):
    jvm = spark._jvm
    reader = jvm.org.apache.avro.file.DataFileReader(
        jvm.java.io.File(str(path)), jvm.org.apache.avro.generic.GenericDatumReader()
    )
    try:
        return "".join(reader.next().toString() for _ in iter(reader.hasNext, False))
    finally:
        reader.close()


def _parquet_text(spark, path):
    parquet = spark._jvm.org.apache.parquet.hadoop
    reader = parquet.ParquetReader.builder(
        parquet.example.GroupReadSupport(), spark._jvm.org.apache.hadoop.fs.Path(str(path))
    ).build()
    try:
        return "".join(row.toString() for row in iter(reader.read, None))
    finally:
        reader.close()
