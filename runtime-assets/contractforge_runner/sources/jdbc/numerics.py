"""Numbers that may not fit Spark's 38 digits, such as PostgreSQL's bare `numeric` and Oracle's `NUMBER`.

Spark rounds them silently, and on overflow fails without naming the column. So they are read as text and cast here.
"""

from collections.abc import Collection, Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DecimalType, StructField, StructType

from ...engine.columns import column, quoted

MAX_PRECISION = 38

# Carries a complaint out of a task.
REFUSAL_START, REFUSAL_END = "<<numeric>>", "<</numeric>>"


def wide_decimals(schema: StructType, read_as_is: Collection[str]) -> list[StructField]:
    exempt = {name.lower() for name in read_as_is}
    return [
        field
        for field in schema
        if isinstance(field.dataType, DecimalType)
        and field.dataType.precision == MAX_PRECISION
        and field.name.lower() not in exempt
    ]


def as_text_schema(fields: Sequence[StructField]) -> str:
    return ", ".join(f"{quoted(field.name)} STRING" for field in fields)


def checked(rows: DataFrame, wide: Sequence[StructField], declared: Collection[str]) -> DataFrame:
    """A column with a declared type stays text, for the cast that the contract declares."""
    skipped = {name.lower() for name in declared}
    return rows.withColumns({field.name: _exact(field) for field in wide if field.name.lower() not in skipped})


def _exact(field: StructField) -> Column:
    assert isinstance(field.dataType, DecimalType)
    text, kind = column(field.name), field.dataType.simpleString()
    number = F.expr(f"try_cast({quoted(field.name)} AS {kind})")
    rounded = text.rlike(rf"\.\d{{{field.dataType.scale}}}0*+[1-9]")
    complaint = F.concat(
        F.lit(f"{REFUSAL_START}column '{field.name}' holds "),
        F.substring(text, 1, 80),
        F.lit(f", which overflows {kind}{REFUSAL_END}"),
    )
    return F.when(text.isNotNull(), F.coalesce(F.when(~rounded, number), F.raise_error(complaint)))
