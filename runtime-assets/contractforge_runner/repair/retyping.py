"""Gives stored columns the types that the contract now declares, if every value fits."""

from collections.abc import Mapping

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType, DataType, StringType, StructField, StructType

from ..engine.columns import as_json, quoted
from ..engine.frames import totals
from ..errors import SchemaPolicyError, WriteRefusedError
from ..plan.conversion import ConvertedColumn
from ..plan.job import JobPlan
from ..plan.preparation import FAULTS
from ..prepare.convert import convert
from ..prepare.steps import with_faults
from ..writing.schema_policy import evolve
from .job import Job
from .replacement import laid_out_names

_NEW = "__cf_retyped"


def retyped(job: Job, stored: DataFrame, before: Mapping[str, str] | None) -> DataFrame:
    """`before` has the types that were declared last, if that is known. Returns `stored` if it needs no rewrite."""
    plan, rows = job.plan, stored
    fields = {field.name.lower(): field for field in stored.schema}
    declared = plan["changes"]["writer"]["types"].items()
    changed = {name: kind for name, kind in declared if name in fields and (before or {}).get(name) != kind}
    if not changed:
        return stored
    wanted = job.spark.range(0).selectExpr(*(f"CAST(NULL AS {kind})" for kind in changed.values()))
    for name, new in zip(changed, wanted.schema, strict=True):
        old = fields[name]
        evolved = _evolved(old, new.dataType, plan)
        # A wider column takes the new rows as it is, so it narrows only if nothing stands in the way.
        narrows = evolved == old.dataType and isinstance(evolved, AtomicType) and evolved != _stored(new.dataType, plan)
        if evolved is not None and not (narrows and before is not None and name not in laid_out_names(job.target)):
            continue
        converted = _converted(with_faults(rows), old, plan)
        if not (misfits := _misfits(converted, old, new.dataType)):
            value = F.col(_NEW).cast(_stored(new.dataType, plan))
            rows = converted.withColumn(old.name, value).drop(_NEW, FAULTS)
        elif evolved is None:
            raise WriteRefusedError(
                f"Nothing was written to {job.target.label}. Column '{old.name}' is {old.dataType.simpleString()} "
                f"there and is now declared as {new.dataType.simpleString()}, which {misfits} stored value(s) don't "
                "fit. Declare a type that holds them, or load the source afresh with `repair rebuild`."
            )
    return rows


def _evolved(old: StructField | None, new: DataType, plan: JobPlan) -> DataType | None:
    """The type that the column has after a load of the new one, or None if the load would be refused."""
    policy = plan["write"]["schema"].copy()
    policy.update({"allowNew": True, "allowAbsent": True})
    table, rows = StructType([old]) if old else None, StructType([StructField(old.name if old else "new", new)])
    try:
        return evolve(table, rows, StructType(), policy).schema[0].dataType
    except SchemaPolicyError:
        return None


def _stored(kind: DataType, plan: JobPlan) -> DataType:
    return kind if (stored := _evolved(None, kind, plan)) is None else stored


def _converted(rows: DataFrame, old: StructField, plan: JobPlan) -> DataFrame:
    name, origin = quoted(old.name), plan["changes"]["origins"].get(old.name.lower())
    if origin is None:
        text = f"CAST({name} AS STRING)" if isinstance(old.dataType, AtomicType) else as_json(name)
        return rows.withColumn(_NEW, F.expr(text))
    step = plan["preparation"][origin["step"]]
    assert step["op"] == "convert"
    column: ConvertedColumn = {**step["columns"][origin["column"]], "name": _NEW, "sql": name}
    return convert(rows, {**step, "columns": [column]})


def _misfits(rows: DataFrame, old: StructField, new: DataType) -> int:
    lost = f"{FAULTS} <> ''"
    if isinstance(old.dataType, AtomicType) and StringType() not in (old.dataType, new):
        # A load may round a value to its declared type, but what is stored must survive whole.
        lost += f" OR NOT (try_cast({_NEW} AS {old.dataType.simpleString()}) <=> {quoted(old.name)})"
    return int(totals(rows, {"lost": f"count(CASE WHEN {lost} THEN 1 END)"})["lost"])
