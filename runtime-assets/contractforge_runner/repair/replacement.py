"""Replaces a table's rows, and with them its columns, in one commit.

Iceberg changes few types in place. So a new or retyped column is written under a working name, and takes its own name
in the commit that publishes the rows. Until then, readers see the old rows and an empty column.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

from ..commit.closing import Closing
from ..engine.columns import WORKING_PREFIX, column, folded
from ..engine.documents import Json
from ..engine.frames import no_rows
from ..engine.iceberg import Metadata
from ..engine.layout import lay_out
from ..errors import PreparationError, WriteRefusedError
from ..writing.change import Change
from ..writing.modes import Proposal
from ..writing.schema_policy import Evolution
from ..writing.target import Target
from .job import Job

_INTERIM = f"{WORKING_PREFIX}new_"


class Blank(Target):
    """A table as a first load would find it."""

    def __init__(self, real: Target) -> None:
        vars(self).update(vars(real), metadata=None, schema=None)
        self._real = real

    def refresh(self) -> None:
        self._real.refresh()


def replacing(job: Job, proposal: Proposal) -> tuple[Proposal, Closing]:
    """Turns a first load's proposal into one that takes the place of all that the table holds."""
    target, wanted = job.target, proposal.evolution.schema
    drop_interim_columns(job)
    stored = target.schema
    if stored is None:
        return proposal, Closing()
    old, new = ({field.name.lower(): field for field in schema} for schema in (stored, wanted))
    staying = {name for name in old.keys() & new.keys() if _type(old[name]) == _type(new[name])}
    leaving = [field.name for name, field in old.items() if name not in staying]
    coming = {f"{_INTERIM}{at}": field for at, field in enumerate(wanted) if field.name.lower() not in staying}
    _refuse_laid_out(job, leaving)
    if not leaving:
        # Rows are better written in the contract's layout, but that may name a column which is yet to come.
        with suppress(PreparationError):
            target.shape(Evolution(stored, []))

    interim = StructType([*stored, *(StructField(name, field.dataType) for name, field in coming.items())])
    rows = proposal.change.rows
    rows = no_rows(job.spark, wanted) if rows is None else rows.to(wanted)
    if coming:
        # The rows may be the table's own, and Spark 4 refuses a query of a table that has since gained a column.
        rows = rows.localCheckpoint()
        target.alter(
            lambda transaction: transaction.updateSchema().unionByNameWith(job.catalog.schema(interim)).commit()
        )
    values = [(column(f.name) if f.name.lower() in staying else F.lit(None)).alias(f.name) for f in stored]
    rows = rows.select(*values, *(column(field.name).alias(name) for name, field in coming.items()))

    def finish(transaction: Any) -> None:
        if leaving or coming:
            order = [old[f.name.lower()].name if f.name.lower() in staying else f.name for f in wanted]
            _rename(transaction, leaving, {name: field.name for name, field in coming.items()}, order)
        lay_out(job.catalog, transaction, job.plan["target"])

    changes = [_change(old.get(name), new.get(name)) for name in {**old, **new} if name not in staying]
    change = Change(proposal.change.counts, rows, replace=True)
    replaced = replace(proposal, evolution=Evolution(interim, []), change=change)
    return replaced, Closing(finish, shaped=True, schema_changes=changes)


def drop_interim_columns(job: Job) -> None:
    """Those that a replacement left when it died."""
    if left := [field.name for field in job.target.schema or [] if field.name.startswith(_INTERIM)]:
        job.target.alter(lambda transaction: _delete(transaction, left))


def _delete(transaction: Any, names: list[str]) -> None:
    update = transaction.updateSchema()
    for name in names:
        update.deleteColumn(name)
    update.commit()


def _rename(transaction: Any, leaving: list[str], names: dict[str, str], order: list[str]) -> None:
    """Each kind of change is an update of its own, since Iceberg finds columns by the names that they had before it."""
    _delete(transaction, leaving)
    update = transaction.updateSchema()
    for interim, name in names.items():
        update.renameColumn(interim, name)
    update.commit()
    update = transaction.updateSchema()
    for name in reversed(order):
        update.moveFirst(name)
    update.commit()
    # A query of a snapshot sees the columns of its time, so the newest snapshot must come after the renaming.
    transaction.newAppend().commit()


def laid_out_by(metadata: Metadata) -> set[int]:
    return {each["source-id"] for each in [*metadata.partitioning, *metadata.sort_order]}


def laid_out_names(target: Target) -> set[str]:
    """In lower case, the columns that the table is partitioned or sorted by."""
    assert target.metadata is not None
    used = laid_out_by(target.metadata)
    return folded(each["name"] for each in target.metadata.columns if each["id"] in used)


def _refuse_laid_out(job: Job, leaving: list[str]) -> None:
    if fixed := sorted(laid_out_names(job.target) & folded(leaving)):
        raise WriteRefusedError(
            f"Nothing was written. {job.target.label} is partitioned or sorted by '{fixed[0]}', so Iceberg can't "
            "remove that column or give it another type. Keep its type, or write to a new table."
        )


def _type(field: StructField | None) -> str | None:
    return None if field is None else field.dataType.simpleString()


def _change(old: StructField | None, new: StructField | None) -> Json:
    kind = "ADD_COLUMN" if old is None else "DROP_COLUMN" if new is None else "TYPE_CHANGE"
    name = next(field.name for field in (new, old) if field is not None)
    return {"change_type": kind, "column_name": name, "source_type": _type(old), "target_type": _type(new)}
