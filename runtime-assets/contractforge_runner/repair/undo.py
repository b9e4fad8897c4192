"""`repair undo`: the table, its columns and its progress go back to where a run found them."""

from collections.abc import Iterator
from typing import Any, cast

from ..commit.closing import Closing
from ..commit.stored import empty_state, kept_in
from ..engine.documents import Json
from ..engine.frames import no_rows
from ..errors import WriteRefusedError
from ..plan.changes import WRITTEN_BY
from ..plan.repair import UndoPoint, UndoRequest
from ..plan.state import FilesProgress, KafkaProgress, State, WatermarkState
from ..writing.change import Change, Counts
from ..writing.modes import Proposal
from ..writing.schema_policy import Evolution
from ..writing.target import GENERATION
from .job import Job, Write
from .replacement import laid_out_by

MOST_NAMED = 1000


def undo(job: Job, request: UndoRequest) -> None:
    target, now = job.target, job.ledger.state
    points = list(now.get("undo", []))
    place = _place(job, points, request.get("run"))
    point, runs = points[place], [each["run"] for each in points[place:]]
    assert target.metadata is not None and target.schema is not None
    before = job.ledger.stored(point["stage"]) if point["stage"] else empty_state()
    snapshot = target.metadata.snapshots.get(int(point["snapshot"])) if point["snapshot"] else None
    if before is None or (point["snapshot"] and snapshot is None):
        raise WriteRefusedError(
            f"Nothing was changed. Upkeep has removed the snapshot of {target.label} from before run {point['run']}. "
            "Undo a later run, or use `repair backfill` or `repair rebuild`."
        )
    rows_now, rows_after = target.count_at(target.metadata.current), target.count_at(snapshot)
    job.report({"runs_undone": runs, "rows_now": rows_now, "rows_after": rows_after})
    job.report(dict(_read_again(job, now, before)))
    if not job.executes:
        return

    waited = {each["name"]: each["waiting"] for each in kept_in(before)["batches"]}
    state: State = {**before, "undo": points[:place]}
    state["rejected"] = {
        "batches": [{**each, "waiting": waited.get(each["name"], 0)} for each in kept_in(now)["batches"]],
        "settled": [each for each in kept_in(before)["settled"] if each in kept_in(now)["settled"]],
    }
    outcome, proposal = job.begin(), None
    if snapshot is None:
        nothing = no_rows(job.spark, target.schema)
        proposal = Proposal(Evolution(target.schema, []), Change(Counts(), nothing, replace=True), None)
    closing = Closing(
        lambda transaction: _restore(job, transaction, point),
        shaped=True,
        aftermath={"run": job.run_id, "undone": runs},
        undoable=False,
        snapshot=snapshot,
    )
    job.commit(Write(outcome, state, proposal, None), closing)


def _place(job: Job, points: list[UndoPoint], run: str | None) -> int:
    """A run is named as the evidence names it, or by Glue's id alone."""
    for place in reversed(range(len(points))):
        if run is None or run in (points[place]["run"], points[place]["run"].rpartition(":")[2]):
            return place
    known = ", ".join(each["run"] for each in reversed(points[-5:]))
    raise WriteRefusedError(
        f"Nothing was changed. {job.target.label} has no load{f' by run {run}' if run else ''} that can be undone. "
        + (f"The latest that can are {known}." if known else "An erasure ends all that came before it.")
    )


def _restore(job: Job, transaction: Any, point: UndoPoint) -> None:
    if point["snapshot"]:
        transaction.manageSnapshots().setCurrentSnapshot(int(point["snapshot"])).commit()
    update = transaction.updateProperties()
    for name in (WRITTEN_BY, GENERATION):
        update.set(name, point["properties"][name]) if name in point["properties"] else update.remove(name)
    update.commit()
    current = transaction.currentMetadata()
    schema = None if point["schema"] is None else current.schemasById().get(point["schema"])
    # Iceberg's API only moves a schema forward. A column that the table has since been partitioned by must stay.
    if schema is not None and all(
        schema.findField(each) is not None for each in laid_out_by(job.catalog.parse(current))
    ):
        restored = job.catalog.java("TableMetadata").buildFrom(current).setCurrentSchema(point["schema"]).build()
        transaction.table().operations().commit(current, restored)


def _read_again(job: Job, now: State, before: State) -> Iterator[tuple[str, Any]]:
    """What the next run will read, as far as the source still has it."""
    for kind, progress in now["sources"].items():
        earlier = before["sources"].get(kind)
        if kind == "files":
            known = _files(cast(FilesProgress | None, earlier))
            names = sorted(n for n, version in _files(cast(FilesProgress, progress)).items() if known.get(n) != version)
            yield from (("files_to_read_again", len(names)), ("files", names[:MOST_NAMED]))
        if kind == "kafka":
            yield "offsets_now", cast(KafkaProgress, progress)["offsets"]
            yield "offsets_after", cast(KafkaProgress, earlier)["offsets"] if earlier else "the starting offsets"
        if "floor" in progress:
            yield from _watermarks(job, progress, cast(WatermarkState | None, earlier))
    if now["watermark"]:
        yield from _watermarks(job, now["watermark"], before["watermark"])


def _watermarks(job: Job, now: WatermarkState, before: WatermarkState | None) -> Iterator[tuple[str, Any]]:
    for name, stored in (("watermark_now", now), ("watermark_after", before)):
        yield name, job.record.teller.watermark("|".join(stored["value"])) if stored and stored["value"] else None


def _files(progress: FilesProgress | None) -> Json:
    folders = progress["folders"] if progress else {}
    return {f"{folder}/{name}": version for folder, names in folders.items() for name, version in names.items()}
