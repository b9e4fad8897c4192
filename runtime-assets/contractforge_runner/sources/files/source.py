"""Reads all the files under a path, or those that earlier runs have not loaded."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from typing import Any

from ...errors import SourceError
from ...plan.files import FileSourcePlan
from ..reader import FILES_DIGEST, Batch, ReadContext
from .columns import SourceColumns
from .data_file import DataFile
from .folders import in_folders
from .listing import list_files
from .parse import parse_files
from .progress import SeenFiles, up_to
from .selection import select_files

LARGE_BYTES = 16 << 20

_NAMES_RECORDED = 20
_TASK_BYTES = 128 << 20


def read(plan: FileSourcePlan, context: ReadContext) -> Iterator[Batch]:
    address = context.secrets.resolve(plan["root"]).rstrip("/")
    # File names are stored and logged, so they hold the placeholder and not the secret.
    root = plan["root"].rstrip("/")
    listed = list_files(context.spark, context.host.source_uri(address), root)
    tracking = plan["incremental"] and context.tracks_progress
    # In S3 a folder is gone once its last file is, as when loaded files are archived.
    if listed is None and not (tracking and context.progress):
        raise _missing(plan)
    selection = select_files(plan, listed or [], root)
    if "glob" in plan and not plan["incremental"] and not selection.matched:
        raise _missing(plan)
    if selection.nested and not selection.files:
        raise SourceError(
            f"{plan['path']} has data files only in subfolders, such as {selection.nested[0].name}. "
            "Set source.options.recursiveFileLookup to true to read them."
        )
    metrics: dict[str, Any] = {"files_listed": len(listed or []), **_described("unfinished", selection.unfinished)}
    if selection.nested:
        metrics["files_left_in_subfolders"] = len(selection.nested)
    if tracking:
        yield from _read_new(plan, selection.files, listed or [], root, metrics, context)
    else:
        versions = [(file.name, file.size, file.etag or file.modified) for file in selection.files]
        metrics[FILES_DIGEST] = sha256(repr(versions).encode()).hexdigest()
        yield _parse(plan, selection.files, metrics, context)


def _missing(plan: FileSourcePlan) -> SourceError:
    return SourceError(f"Path does not exist: {plan['path']}. Check source.path, or put the files there.")


def _read_new(
    plan: FileSourcePlan,
    files: Sequence[DataFile],
    listed: Sequence[DataFile],
    root: str,
    metrics: dict[str, Any],
    context: ReadContext,
) -> Iterator[Batch]:
    seen = SeenFiles(context.progress)
    passed_over: list[DataFile] = []
    if context.progress is None and context.start_after is not None:
        passed_over = up_to(context.start_after, files, root)
        metrics["files_before_start"] = len(passed_over)
        seen.add(passed_over)
    changes = seen.changes(files, listed, root)
    metrics.update(_described("moved", changes.moved))
    seen.add(changes.moved)
    pending = changes.new
    if changes.rewritten:
        metrics.update(_described("rewritten", changes.rewritten), on_rewrite=plan["onRewrite"])
        names = metrics["rewritten"]
        if plan["onRewrite"] == "fail":
            raise SourceError(
                f"Rewritten since being loaded: {', '.join(names)}. Loading a file again would repeat its rows. "
                "Restore it, or set extensions.aws.files.on_rewrite to skip (keep the loaded rows) or reload (add all)."
            )
        if plan["onRewrite"] == "skip":
            passed_over = changes.rewritten
            seen.add(passed_over)
        else:
            pending = sorted(pending + changes.rewritten, key=lambda file: (file.modified, file.name))
    taken = pending[: plan.get("maxFiles")]
    if taken or passed_over or changes.moved:
        seen.add(taken)
        batch = _parse(plan, taken, {**metrics, "files_pending": len(pending) - len(taken)}, context)
        yield replace(batch, progress=seen.stored(), empty=False)
    elif "unfinished" in metrics:
        yield Batch(None, metrics=metrics)


def _parse(plan: FileSourcePlan, files: Sequence[DataFile], metrics: Mapping[str, Any], context: ReadContext) -> Batch:
    if "partitionsBelow" in plan:
        columns = SourceColumns(plan["format"], context)

        @cache
        def column_of(folder: str) -> str | None:
            name = columns.name_of(folder)
            return name if not plan["partitionsWhereNamed"] or columns.takes_folder(name) else None

        files = in_folders(files, plan["partitionsBelow"], column_of)
    size = sum(file.text_size for file in files)
    tasks = max(context.spark.sparkContext.defaultParallelism, size // _TASK_BYTES) if size >= LARGE_BYTES else 0
    # Under FAILFAST, one task could refuse a part of a record before another is surprised by the rest.
    batch = parse_files(
        plan["format"], files, context, context.hasty and tasks > 0 and not plan["format"].get("failFast")
    )
    return replace(batch, metrics={**metrics, **batch.metrics}, tasks=tasks)


def _described(label: str, files: Sequence[DataFile]) -> dict[str, Any]:
    return {f"files_{label}": len(files), label: [file.name for file in files[:_NAMES_RECORDED]]} if files else {}
