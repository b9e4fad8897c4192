"""Recognises the rows that were loaded under state format 1, until a run has remembered them anew."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql.types import AtomicType

from ..engine.columns import quoted
from ..plan.job import JobPlan
from ..plan.preparation import FAULTY
from .fingerprint import fingerprint, hashed_types
from .scale import Scale


def database_fingerprint(rows: DataFrame, names: Sequence[str]) -> str:
    """A database's rows were remembered by this hash of their values as text."""
    atomic = {field.name.lower() for field in rows.schema if isinstance(field.dataType, AtomicType)}
    texts = [(quoted(name), "string" if name.lower() in atomic else "to_json") for name in names]
    return f"xxhash64({', '.join(f'{name} IS NULL, {as_text}({name})' for name, as_text in texts)})"


def loaded_rows(rows: DataFrame, table: DataFrame, plan: JobPlan) -> tuple[str, DataFrame]:
    """`watermark_columns` remembered no rows, but the table has them. Returns the hash, and the table's rows' own."""
    ignored = [*plan["write"]["loadTime"], *plan["write"]["control"]]
    types = hashed_types(table, ignored, rows.columns)
    return fingerprint(rows, types), table.selectExpr(f"{fingerprint(table, types)} AS print")


def left_out(scale: Scale, mark: Sequence[str], marks: Sequence[Sequence[str]], plan: JobPlan) -> str:
    """SQL for the rows that were read and aren't in the table: rejected, or superseded at the watermark.

    `marks` are the watermark, if there was one, and those of the rejected rows beyond it.
    """
    rules = [rule for rule in plan["quality"]["rules"] if rule["check"] == "rows"]
    tests = [FAULTY, *(f"({rule['sql']})" for rule in rules if rule["severity"] == "quarantine")]
    dropped = "true" if "deduplicate" in plan else " OR ".join(tests)
    members = ", ".join(f"{part} AS c{n}" for n, part in enumerate(mark))
    listed = [", ".join(f"{part} AS c{n}" for n, part in enumerate(scale.stored(each))) for each in marks]
    among = f"struct({members}) IN ({', '.join(f'struct({each})' for each in listed)})" if marks else "false"
    return f"coalesce(({among} OR NOT {scale.known(mark)}) AND ({dropped}), false)"
