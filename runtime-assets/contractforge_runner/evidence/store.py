"""The evidence database: all of a run's tables, opened and appended to side by side."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, wait
from typing import Any

from ..engine.documents import Json
from ..engine.iceberg import Catalog
from ..engine.storage import Storage
from ..plan.evidence import EvidencePlan
from ..plan.state import StagedQuarantine
from . import quarantine
from .table import EvidenceTable

Rows = Mapping[str, Sequence[Json]]


class EvidenceStore:
    """Tables go by their short names: `runs` is `ctrl_ingestion_runs`."""

    def __init__(self, catalog: Catalog, storage: Storage, plan: EvidencePlan, location: str, pool: Executor) -> None:
        self._catalog = catalog
        self._storage = storage
        self._pool = pool
        # These open while the source is being read.
        self._tables = {
            name.removeprefix("ctrl_ingestion_"): pool.submit(
                EvidenceTable, catalog, plan["database"], name, f"{location}/{name}", table
            )
            for name, table in plan["tables"].items()
        }

    def table(self, name: str) -> EvidenceTable:
        return self._tables[name].result()

    def assert_open(self) -> None:
        """Data must not be committed if it can't be accounted for."""
        for name in self._tables:
            self.table(name)

    def publish(self, rows: Rows, rejected: StagedQuarantine | None = None, *, unsure: bool = False) -> None:
        """One commit for each table. The run's own row goes last: unless it says FAILED, it vouches for the rest.

        With `unsure`, a run that died may have published any part of this already.
        """
        written = {
            name: self._pool.submit(self._write, name, found, unsure)
            for name, found in rows.items()
            if found and name in self._tables
        }
        tasks = [*written.values()]
        if rejected:
            tasks.append(self._pool.submit(self._publish_rejected, rejected, unsure))
        wait(tasks)
        complete = not any(task.exception() for task in tasks)
        if "runs" in written and (complete or rows.get("errors")) and (files := written["runs"].result()):
            self.table("runs").append(files, rows["runs"][0]["run_id"])
        for task in tasks:
            task.result()

    def _write(self, name: str, rows: Sequence[Json], unsure: bool) -> list[Any]:
        table, run_id = self.table(name), rows[0]["run_id"]
        if unsure and table.holds("last_run_id" if name == "state" else "run_id", run_id):
            return []
        files = table.write(rows)
        if name != "runs":
            table.append(files, run_id)
        return files

    def _publish_rejected(self, rejected: StagedQuarantine, unsure: bool) -> list[Any]:
        table, labels = self.table("quarantine"), rejected["labels"]
        # A role may be denied all rejected rows. Bounds suffice: a target gets no later rows until these are in.
        if unsure and table.spans(labels):
            return []
        files = quarantine.adopt_files(self._catalog, self._storage, rejected["uri"], labels, table)
        table.append(files, f"{labels['run_id']}@{labels[quarantine.TIME_COLUMN]}")
        return files
