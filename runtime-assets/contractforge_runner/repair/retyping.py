"""Gives stored columns the types that the contract now declares, if every value fits."""

from pyspark.sql import DataFrame
from pyspark.sql.types import AtomicType, StringType, StructField, StructType

from ..engine.columns import quoted
from ..engine.frames import totals
from ..errors import SchemaPolicyError, WriteRefusedError
from ..plan.conversion import ConvertedColumn
from ..plan.job import JobPlan
from ..plan.preparation import FAULTS
from ..prepare.convert import convert
from ..prepare.steps import with_faults
from ..writing.schema_policy import evolve

_NEW = "__cf_retyped"


def retyped(stored: DataFrame, plan: JobPlan, label: str) -> DataFrame:
    """Returns `stored` itself if Iceberg can take each declared type without a rewrite."""
    fields = {field.name.lower(): field for field in stored.schema}
    rows = stored
    for place in sorted({each["step"] for each in plan["changes"]["declared"]}):
        step = plan["preparation"][place]
        assert step["op"] == "convert"
        declared = [each for each in plan["changes"]["declared"] if each["step"] == place and each["name"] in fields]
        columns = [step["columns"][each["column"]] for each in declared]
        types = ", ".join(f"c{at} {step['conversions'][each['conversion']]['type']}" for at, each in enumerate(columns))
        wanted = stored.sparkSession.createDataFrame([], types).schema if types else StructType()
        for each, converted, new in zip(declared, columns, wanted, strict=True):
            old = fields[each["name"]]
            if _evolves(old, new, plan):
                continue
            column: ConvertedColumn = {**converted, "name": _NEW, "sql": quoted(old.name)}
            rows = _taken_over(convert(with_faults(rows), {**step, "columns": [column]}), old, new, label)
    return rows


def _evolves(old: StructField, new: StructField, plan: JobPlan) -> bool:
    policy = plan["write"]["schema"].copy()
    policy.update({"allowNew": True, "allowAbsent": True})
    try:
        evolve(StructType([old]), StructType([StructField(old.name, new.dataType)]), StructType(), policy)
    except SchemaPolicyError:
        return False
    return True


def _taken_over(rows: DataFrame, old: StructField, new: StructField, label: str) -> DataFrame:
    name, was, kind = quoted(old.name), old.dataType.simpleString(), new.dataType.simpleString()
    lost = f"{FAULTS} <> ''"
    if isinstance(old.dataType, AtomicType) and not isinstance(old.dataType, StringType) and kind != "string":
        # A load may round a value to its declared type, but what is stored must survive whole.
        lost += f" OR NOT (try_cast({_NEW} AS {was}) <=> {name})"
    if misfits := totals(rows, {"lost": f"count(CASE WHEN {lost} THEN 1 END)"})["lost"]:
        raise WriteRefusedError(
            f"Nothing was written to {label}. Column '{old.name}' is {was} there and is now declared as {kind}, which "
            f"{misfits} stored value(s) don't fit. Declare a type that holds them, or load the source afresh with "
            "`repair rebuild`."
        )
    values = [f"{_NEW} AS {name}" if each == old.name else quoted(each) for each in rows.columns]
    return rows.selectExpr(*values).drop(_NEW, FAULTS)
