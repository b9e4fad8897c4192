"""Rejected rows: staged as Parquet before the data commit, and copied into the quarantine table after it."""

from collections.abc import Mapping
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..engine.columns import as_json, literal, quoted, visible
from ..engine.documents import Json
from ..engine.iceberg import Catalog
from ..engine.storage import Storage
from ..plan.preparation import FAULTS
from ..plan.quality import RowRule
from ..quality.rule_flags import breaks
from .table import EvidenceTable

TIME_COLUMN = "quarantined_at_utc"

_FAULT_LIST = "ARRAY<STRUCT<rule: STRING, `column`: STRING, text: STRING, hex: STRING, reason: STRING>>"
_TYPES = {"timestamptz": "TIMESTAMP", "timestamp": "TIMESTAMP_NTZ"}


def quarantine_rows(rejected: DataFrame, flags: Mapping[int, RowRule], labels: Json, table: EvidenceTable) -> DataFrame:
    """One row for each rejected one, naming all that it broke, in the table's columns and with their field ids."""
    row = as_json(f"struct({', '.join(map(quoted, visible(rejected.columns)))})")
    parsed = rejected.selectExpr(
        "*", f"{row} AS __cf_row", f"from_json(concat('[', {FAULTS}, ']'), '{_FAULT_LIST}') AS __cf_list"
    )

    def listed(part: str, of_rule: Mapping[int, str], separator: str) -> str:
        cases = [f"CASE WHEN {breaks([flag])} THEN {literal(text)} END" for flag, text in of_rule.items()]
        return f"concat_ws('{separator}', {', '.join([f'array_distinct(__cf_list.{part})', *cases])})"

    # A value that couldn't be read is NULL in the row, so its original text is added under the column's name.
    member = "to_json(map(coalesce(f.`column`, '_corrupt_record'), coalesce(f.text, CAST(unhex(f.hex) AS STRING))))"
    members = (
        f"transform(concat(array(__cf_row), transform(__cf_list, f -> {member})), o -> substr(o, 2, length(o) - 2))"
    )
    reasons = listed("reason", {flag: rule.get("message", rule["name"]) for flag, rule in flags.items()}, "; ")
    values = {name: literal(value) for name, value in labels.items()} | {
        "rule_name": listed("rule", {flag: rule["name"] for flag, rule in flags.items()}, ", "),
        "reason": reasons,
        "error_reason": reasons,
        "record_payload": f"concat('{{', array_join(array_remove({members}, ''), ','), '}}')",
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
