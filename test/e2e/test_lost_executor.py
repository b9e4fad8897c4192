"""FLEX and auto scaling can take away the executor that holds a batch."""

import json
import subprocess
import sys
from pathlib import Path


def test_a_job_that_loses_its_executor_reads_again_and_loads_each_row_once(lake, tmp_path):
    lake.write("in/a.csv", "id\n" + "".join(f"{n}\n" for n in range(100)))
    source = {"type": "csv", "path": "s3://landing/in/", "options": {"header": True}}
    (tmp_path / "plan.json").write_text(json.dumps(lake.plan({"source": source, "mode": "append"})))
    script = Path(__file__).with_name("lost_executor.py")
    done = subprocess.run([sys.executable, script, tmp_path], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[-3000:]
    assert json.loads(done.stdout.splitlines()[-1]) == {"status": "SUCCESS", "attempts": 2, "rows": 100, "ids": 100}
