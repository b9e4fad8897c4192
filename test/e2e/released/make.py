"""Writes `state.tar.xz` with a built checkout of version 0.1.0, which is commit c4f81d3:

node test/support/python.js test/e2e/released/make.py CHECKOUT
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch


def main(checkout):
    sys.path[:0] = [str(checkout / "runtime-assets"), str(checkout / "test/runtime"), str(Path(__file__).parents[1])]
    from servers.postgres import postgres_server

    from contractforge_local.session import start_spark
    from contractforge_runner.run import EvidenceStore
    from harness import Lake
    from released.cases import ARCHIVE, CASES, DATABASE, FOLDER, run

    shutil.rmtree(FOLDER, ignore_errors=True)
    command = ["node", str(checkout / "test/runtime/planner.js")]
    with (
        TemporaryDirectory() as scratch,
        postgres_server() as postgres,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as planner,
    ):
        spark = start_spark(Path(scratch), os.environ["CONTRACTFORGE_JARS"].split(os.pathsep))
        lake = Lake(spark, planner, FOLDER)
        lake.database, lake.evidence_database = DATABASE, f"{DATABASE}_ops"
        for name in reversed(CASES):
            if name != "append":
                run(lake, postgres, name, "before")
        # This run dies after its commit, and so leaves its evidence and rejected rows pending.
        with patch.object(EvidenceStore, "publish", side_effect=KeyboardInterrupt), suppress(KeyboardInterrupt):
            run(lake, postgres, "append", "before")
        locations = {
            f"{database}.{table}": spark.table(f"glue_catalog.{database}.{table}.metadata_log_entries").tail(1)[0].file
            for database in (lake.database, lake.evidence_database)
            for _, table, _ in spark.sql(f"SHOW TABLES IN glue_catalog.{database}").collect()
        }
    (FOLDER / "tables.json").write_text(json.dumps(locations))

    def wanted(entry):
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        return None if entry.name.endswith((".crc", ".yaml")) else entry

    with tarfile.open(ARCHIVE, "w:xz") as archive:
        archive.add(FOLDER, ".", filter=wanted)
    shutil.rmtree(FOLDER)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
