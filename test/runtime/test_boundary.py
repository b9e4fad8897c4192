"""A field of the JobPlan that is renamed on one side alone fails the type check."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# A required field, an optional one read with `get`, and an optional one looked for with `in`.
RENAMED = {"job": "backoffSeconds", "files": "maxFiles", "jdbc": "rdsIam"}


def test_the_runner_must_follow_a_renamed_field(tmp_path):
    shutil.copytree(ROOT / "runtime-assets", tmp_path / "runtime-assets")
    for module, field in RENAMED.items():
        file = tmp_path / f"runtime-assets/contractforge_runner/plan/{module}.py"
        file.write_text(file.read_text().replace(f"    {field}:", f"    {field}Renamed:"))
    command = ["-m", "mypy", "--config-file", ROOT / "pyproject.toml", "--cache-dir", "cache", "runtime-assets"]
    said = subprocess.run([sys.executable, *command], cwd=tmp_path, capture_output=True, text=True).stdout
    assert [field for field in RENAMED.values() if f'has no key "{field}"' not in said] == []
