"""Rejected records as rows again: from where they were kept, or from the payloads that the first release left."""

import json
from collections.abc import Callable, Iterator

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, StringType, StructField, StructType

from ..commit.kept import BATCH
from ..engine.columns import column, folded, literal, quoted, visible
from ..engine.frames import pinned
from ..evidence.quarantine import FAULT_LIST, FAULT_TEXT, REF
from ..plan.job import JobPlan
from ..plan.preparation import ABSENT, DELIVERY, FAULTS
from ..plan.repair import AS_READ, PART
from ..prepare.steps import prepare, with_faults
from .aftermath import EARLIER, ROW_REF, UNRESOLVED, quarantined
from .job import Job

_KEPT_PART = "__cf_kept_part"
_UNPARSED = "__cf_unparsed"


def as_source_gave(records: DataFrame, plan: JobPlan) -> DataFrame:
    rows = records.selectExpr(f"{AS_READ}.*", REF, f"{PART} AS {_KEPT_PART}")
    return _with_texts_restored(rows, plan)


def _with_texts_restored(rows: DataFrame, plan: JobPlan) -> DataFrame:
    """A reader that guessed a type made a misfit NULL. Where the type is now declared, its text gets a new try."""
    declared = {
        each["fault"]["column"].lower()
        for step in plan["preparation"]
        if step["op"] == "convert"
        for each in step["columns"]
    }
    renames = [each for step in plan["preparation"] if step["op"] == "rename" for each in step["columns"]]
    declared |= {each["name"].lower() for each in renames if each["to"].lower() in declared}
    if not declared:
        return rows
    named = rows.where(f"{FAULTS} <> ''").selectExpr(f"explode({FAULT_LIST}.`column`)").distinct()
    names = {name.lower() for (name,) in named.collect() if name} & declared & folded(rows.columns)
    if not names:
        return rows
    values = {name.lower(): quoted(name) for name in rows.columns}
    for name in (each for each in rows.columns if each.lower() in names):
        own = f"filter({FAULT_LIST}, f -> lower(f.`column`) = {literal(name.lower())})"
        text = f"get(transform({own}, f -> {FAULT_TEXT}), 0)"
        values[name.lower()] = f"coalesce({text}, CAST({quoted(name)} AS STRING)) AS {quoted(name)}"
    others = f"filter({FAULT_LIST}, f -> coalesce(lower(f.`column`), '') NOT IN ({', '.join(map(literal, names))}))"
    values[FAULTS] = f"array_join(transform({others}, f -> to_json(f)), ',') AS {FAULTS}"
    return rows.selectExpr(*values.values())


def kept_rows(job: Job, records: DataFrame) -> DataFrame:
    """The rows that today's contract makes of the records, without the siblings of a rejected item of an array."""
    rows = prepare(as_source_gave(records, job.plan), job.plan["preparation"])[0]
    if PART not in rows.columns:
        return rows.withColumnRenamed(_KEPT_PART, PART)
    rows = rows.where(f"startswith({PART}, {_KEPT_PART}) OR startswith({_KEPT_PART}, {PART})")
    return rows.withColumn(PART, F.greatest(PART, _KEPT_PART)).drop(_KEPT_PART)


def earlier_rows(job: Job, problems: list[str]) -> Iterator[tuple[DataFrame, Callable[[Job, DataFrame], DataFrame]]]:
    """A payload is a prepared row, with the original text of each value that could not be converted."""
    plan, schema = job.plan, job.target.schema
    if schema is None or plan["write"]["replacesAll"]:
        return
    rows = quarantined(job).where(f"(t.record_ref IS NULL OR startswith(t.record_ref, '{EARLIER}')) AND {UNRESOLVED}")
    if rows.isEmpty():
        return
    fields = [field for field in schema if field.name.lower() not in plan["write"]["control"]]
    known = f"array({', '.join(literal(field.name.lower()) for field in fields)})"
    keys = "transform(json_object_keys(t.record_payload), name -> lower(name))"
    suffices = f"size(array_except({keys}, {known})) = 0" if plan["repair"]["payloadSuffices"] else "false"
    # A replay rewrites `rule_name`, so what a payload holds as text is told by the payload itself.
    texts = F.to_json(F.struct(*(_is_text(field).alias(f"c{at}") for at, field in enumerate(fields))))
    rows = pinned(
        rows.select(
            F.expr(ROW_REF).alias(REF),
            "record_payload",
            F.col("quarantined_at_utc").alias(DELIVERY),
            F.when(F.expr(suffices), texts).alias("texts"),
        )
    )
    for flags, count in rows.groupBy("texts").count().collect():
        if flags is None:
            problems.append(
                f"{count} row(s) were quarantined before records were kept, and their payloads don't suffice. "
                "Load them from the source with `repair backfill`."
            )
            continue
        as_text = json.loads(flags)
        types = [StructField(f.name, StringType() if as_text[f"c{at}"] else f.dataType) for at, f in enumerate(fields)]
        parsed = F.from_json("record_payload", StructType(types)).alias("row")
        yield rows.where(F.col("texts") == flags).select(parsed, REF, DELIVERY), _payload_rows


def _is_text(field: StructField) -> Column:
    """Whether the payload has a value for this column that is not of its type."""

    def read(kind: DataType) -> Column:
        return F.from_json("record_payload", StructType([StructField(field.name, kind)])).getField(field.name)

    return read(StringType()).isNotNull() & read(field.dataType).isNull()


def _payload_rows(job: Job, payloads: DataFrame) -> DataFrame:
    rows = payloads.selectExpr("row.*", REF, DELIVERY, f"'' AS {PART}")
    derived = [name for name in rows.columns if name.lower() in job.plan["changes"]["derived"]]
    return prepare(with_faults(rows.drop(*derived)), job.plan["preparation"])[0]


def in_order(rows: DataFrame) -> DataFrame:
    """Later loads deliver later. Within a load, records keep the order that their source gave them."""
    place = f"try_cast(substring_index({REF}, '/', -1) AS BIGINT)"
    if DELIVERY in rows.columns:
        rows, place = rows.orderBy(DELIVERY, F.expr(place), PART), "monotonically_increasing_id()"
    load = f"IF(startswith({REF}, '{EARLIER}'), '', {BATCH})"
    return rows.withColumn(DELIVERY, F.expr(f"named_struct('load', {load}, 'at', {place})"))


def like_table(job: Job, rows: DataFrame) -> DataFrame:
    """A record lacks the columns that came after it, as an older file would. Text that no type was declared for
    stays rejected if its column has another type."""
    write = job.plan["write"]
    stored = [field for field in job.target.schema or [] if field.name.lower() not in write["control"]]
    types = {field.name.lower(): field.dataType for field in rows.schema}
    for field in stored:
        if isinstance(types.get(field.name.lower()), StringType) and not isinstance(field.dataType, StringType):
            reason = f"The value of '{field.name}' is not a {field.dataType.simpleString()}, as the table's are."
            fault = json.dumps({"rule": f"{field.name}_cast", "column": field.name, "reason": reason})
            faults = F.concat_ws(",", F.expr(f"nullif({FAULTS}, '')"), F.when(column(field.name).isNotNull(), fault))
            rows = rows.withColumn(FAULTS, faults).withColumn(field.name, F.lit(None).cast(field.dataType))
    lacking = [field for field in stored if field.name.lower() not in folded(visible(rows.columns))]
    if not lacking:
        return rows
    names = F.array(*(F.lit(field.name.lower()) for field in lacking))
    absent = F.concat(F.coalesce(ABSENT, F.array()), names) if ABSENT in rows.columns else names
    return rows.withColumns({f.name: F.lit(None).cast(f.dataType) for f in lacking} | {ABSENT: absent})
