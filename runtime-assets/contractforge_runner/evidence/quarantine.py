"""Rejected rows: staged as Parquet before the data commit, and copied into the quarantine table after it."""

from collections.abc import Mapping, Sequence
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..engine.columns import as_json, folded, literal, quoted, visible
from ..engine.documents import Json
from ..engine.iceberg import Catalog
from ..engine.storage import Storage
from ..plan.preparation import FAULTS
from ..plan.quality import RowRule
from ..plan.repair import MASKED, PrivacyPlan
from ..quality.rule_flags import breaks
from .table import EvidenceTable

TIME_COLUMN = "quarantined_at_utc"
# A working column: the `record_ref` that ties a quarantine row to its record as it was read.
REF = "__cf_ref"
# The member of a payload that holds a record which could not be parsed.
MALFORMED = "_corrupt_record"
# SQL for a row's faults, and for the original text of the fault `f`.
FAULT_LIST = (
    f"from_json(concat('[', {FAULTS}, ']'), "
    "'ARRAY<STRUCT<rule: STRING, `column`: STRING, text: STRING, hex: STRING, reason: STRING>>')"
)
FAULT_TEXT = "coalesce(f.text, CAST(unhex(f.hex) AS STRING))"

_TYPES = {"timestamptz": "TIMESTAMP", "timestamp": "TIMESTAMP_NTZ"}


def with_reasons(rejected: DataFrame, flags: Mapping[int, RowRule]) -> DataFrame:
    """Adds `__cf_rules` and `__cf_reasons`, which name all that a row broke."""

    def listed(part: str, of_rule: Mapping[int, str], separator: str) -> str:
        cases = [f"CASE WHEN {breaks([flag])} THEN {literal(text)} END" for flag, text in of_rule.items()]
        return f"concat_ws('{separator}', {', '.join([f'array_distinct(__cf_list.{part})', *cases])})"

    rules = listed("rule", {flag: rule["name"] for flag, rule in flags.items()}, ", ")
    reasons = listed("reason", {flag: rule.get("message", rule["name"]) for flag, rule in flags.items()}, "; ")
    parsed = rejected.selectExpr("*", f"{FAULT_LIST} AS __cf_list")
    return parsed.selectExpr("*", f"{rules} AS __cf_rules", f"{reasons} AS __cf_reasons")


def _payload(names: Sequence[str], privacy: PrivacyPlan | None) -> str:
    """SQL for the row as JSON. A value that couldn't be read is NULL there, so its text is added under its name."""
    masked = set(privacy["masked"]) if privacy else set()
    values = [
        f"CASE WHEN {quoted(name)} IS NOT NULL THEN '{MASKED}' END AS {quoted(name)}"
        if name.lower() in masked
        else quoted(name)
        for name in names
    ]
    row, text, faults = as_json(f"struct({', '.join(values)})"), FAULT_TEXT, "__cf_list"
    if privacy:
        shown = ", ".join(["NULL", *map(literal, sorted(folded(names) - masked))])
        top = f"lower(f.`column`) IN ({shown}) OR lower(substring_index(f.`column`, '.', 1)) IN ({shown})"
        text = f"CASE WHEN f.`column` IS NULL THEN f.reason WHEN {top} THEN {text} ELSE '{MASKED}' END"
        # Any field of a malformed record may stand in the wrong column, so only its place is told.
        malformed = "exists(__cf_list, f -> f.`column` IS NULL)"
        row = f"IF({malformed}, '{{}}', {row})"
        faults = f"filter(__cf_list, g -> g.`column` IS NULL OR NOT {malformed})"
    member = f"to_json(map(coalesce(f.`column`, '{MALFORMED}'), {text}))"
    members = f"transform(concat(array({row}), transform({faults}, f -> {member})), o -> substr(o, 2, length(o) - 2))"
    return f"concat('{{', array_join(array_remove({members}, ''), ','), '}}')"


def quarantine_rows(
    rejected: DataFrame, flags: Mapping[int, RowRule], labels: Json, table: EvidenceTable, privacy: PrivacyPlan | None
) -> DataFrame:
    """One row for each rejected one, naming all that it broke, in the table's columns and with their field ids."""
    parsed = with_reasons(rejected, flags)
    values = {name: literal(value) for name, value in labels.items()} | {
        "rule_name": "__cf_rules",
        "reason": "__cf_reasons",
        "error_reason": "__cf_reasons",
        "record_ref": REF,
        "record_payload": _payload(visible(rejected.columns), privacy),
    }
    return parsed.select(
        *(
            F.expr(f"CAST({values.get(c['name'], 'NULL')} AS {_TYPES.get(c['type'], c['type'])})").alias(
                c["name"], metadata={"parquet.field.id": c["id"]}
            )
            for c in table.metadata.columns
        )
    )


def adopt_files(catalog: Catalog, storage: Storage, staged: str, labels: Json, table: EvidenceTable) -> list[Any]:
    """Copy the staged files into the table's folder, and describe them for an append."""
    files = []
    for name in storage.children(staged):
        if not name.endswith(".parquet"):
            continue
        partition, location = table.place(labels)
        # `create` would first ask for the missing key, which S3 refuses a role that can't list the folder.
        storage.copy(f"{staged}/{name}", table.table.io().newOutputFile(location).createOrOverwrite())
        copy = table.table.io().newInputFile(location)
        metrics = catalog.java("parquet.ParquetUtil").fileMetrics(
            copy, catalog.java("MetricsConfig").forTable(table.table)
        )
        if metrics.recordCount():
            builder = catalog.java("DataFiles").builder(table.table.spec()).withInputFile(copy).withMetrics(metrics)
            files.append((builder if partition is None else builder.withPartition(partition)).build())
    return files
