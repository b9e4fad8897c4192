"""The receipt of a step's last run, by which the check before the next one tells whether it could change anything."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..engine.documents import Json
from ..engine.iceberg import Catalog, Metadata
from ..engine.jvm import JAVA_ERRORS
from ..engine.storage import Storage
from ..evidence.record import RunRecord
from ..plan.check import RECEIPT_FILE, RECEIPT_FORMAT, Receipt, TableMark, Ticket
from ..plan.job import JobPlan
from ..writing.target import STAGE


class Receipts:
    """Without a ticket, as when a job is started by hand, a run only withdraws the last receipt."""

    def __init__(self, catalog: Catalog, storage: Storage, location: str, plan: JobPlan, ticket: Ticket | None) -> None:
        self._catalog = catalog
        self._storage = storage
        self._location = location
        self._plan = plan
        self._ticket = None if plan["run"]["dryRun"] else ticket
        self._tables: list[TableMark | None] | None = None

    def skipped_row(self, record: RunRecord) -> Json | None:
        """The run row of a step that the check found idle, unless a run has committed to its upstream since then."""
        skip = self._ticket.get("skip") if self._ticket else None
        stored = self._storage.read(f"{self._location}/{RECEIPT_FILE}") if skip else None
        if stored is None or skip is None:
            return None
        receipt: Receipt = json.loads(stored)
        if skip == "no_new_input":
            marks = self._upstream()
            if marks is None or _stages(marks) != _stages(receipt["tables"]):
                return None
        version = receipt["target"] and receipt["target"]["snapshot"]
        run = replace(record, skip_reason=skip, skipped_by=receipt["runId"]).rows()["runs"][0]
        versions = dict.fromkeys(("table_version_before", "table_version_after"), version)
        return {**run, **receipt["row"], **versions, "metrics_source": "check"}

    def begin(self) -> None:
        """Call before the run reads anything, so that whatever arrives later counts as a change."""
        if not self._plan["run"]["dryRun"]:
            self._storage.delete(f"{self._location}/{RECEIPT_FILE}")
        self._tables = self._upstream()

    def issue(
        self, run: Json, target: Metadata | None, source_metrics: Sequence[Mapping[str, Any]], until: int | None
    ) -> None:
        """Call once the run has succeeded and is recorded."""
        ticket = self._ticket
        if ticket is None:
            return
        # A file that landed after the check may be gone again by the next one, with its rows still in the table.
        checked = ticket["files"]["count"] if "files" in ticket else 0
        unsettled = any(each.get("files_pending") or each.get("files_listed", 0) > checked for each in source_metrics)
        labels = {name: value for name, value in self._plan["evidence"]["labels"].items() if not name.endswith("_json")}
        watermark = dict.fromkeys(("watermark_previous", "watermark_current"), run["watermark_current"])
        receipt: Receipt = {
            "format": RECEIPT_FORMAT,
            "ticket": ticket,
            "complete": self._tables is not None and not unsettled,
            "tables": self._tables or [],
            "target": _mark(target),
            "runId": run["run_id"],
            "until": until,
            "row": {**labels, **watermark, "runtime_type": run["runtime_type"]},
        }
        self._storage.write(f"{self._location}/{RECEIPT_FILE}", json.dumps(receipt).encode())

    def _upstream(self) -> list[TableMark | None] | None:
        """None if one of them isn't Iceberg's, or is out of reach."""
        try:
            names = self._ticket["tables"] if self._ticket else []
            tables = [self._catalog.load(name["database"], name["table"]) for name in names]
            return [None if table is None else _mark(self._catalog.metadata(table)) for table in tables]
        except JAVA_ERRORS:
            return None


def _mark(metadata: Metadata | None) -> TableMark | None:
    if metadata is None:
        return None
    return {
        "uuid": metadata.uuid,
        "snapshot": None if metadata.snapshot_id is None else str(metadata.snapshot_id),
        "sequence": max((each.get("sequence-number", 0) for each in metadata.snapshots.values()), default=0),
        "schema": metadata.schema_id,
        "stage": metadata.properties.get(STAGE),
    }


def _stages(marks: Sequence[TableMark | None]) -> list[object]:
    """Compaction moves a table's snapshot, and leaves these as they are."""
    return [mark and (mark["stage"], mark["schema"]) for mark in marks]
