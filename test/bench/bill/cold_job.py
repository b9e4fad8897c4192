"""Runs one Glue job's plan in a Spark of its own, as its argument describes, and writes the result beside that file."""

import json
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "runtime-assets"))

from contractforge_local.host import LocalHost
from contractforge_local.service import Service
from contractforge_runner.maintenance import run_maintenance

described = Path(sys.argv[1])
job = json.loads(described.read_text())
service = Service(job["state"], os.environ["CONTRACTFORGE_JARS"].split(os.pathsep), job["mapped"], {})
service.start()
result = None
if job["op"] == "upkeep":
    run_maintenance(service._spark, job["plan"], LocalHost(Path(job["state"]), deploy_values=job["values"]))
else:
    result = getattr(service, job["op"])(**job["parameters"], deploy_values=job["values"])
described.with_suffix(".result").write_text(json.dumps(result))
