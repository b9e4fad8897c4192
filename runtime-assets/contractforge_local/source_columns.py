"""What a source holds, as the runner's own readers find it."""

import re

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import types as T

from contractforge_runner import sources
from contractforge_runner.engine.columns import quoted, visible
from contractforge_runner.errors import SourceError
from contractforge_runner.host import Host
from contractforge_runner.plan.column_check import SparkColumn
from contractforge_runner.plan.job import JobPlan
from contractforge_runner.secrets import Secrets


def source_rows(spark: SparkSession, plan: JobPlan, host: Host) -> DataFrame:
    """The rows that a first run would read."""
    context = sources.ReadContext(
        spark=spark,
        host=host,
        secrets=Secrets(host),
        tracks_progress=False,
        progress=None,
        start_after=None,
        target_types={},
        scratch_uri=host.storage_uri(f"s3://scratch/{host.run_id}"),
    )
    batch = next(iter(sources.read(plan["source"], context)), None)
    if batch is None or batch.rows is None:
        raise SourceError("It holds no records.")
    return batch.rows


def columns_of(rows: DataFrame) -> list[SparkColumn]:
    own = set(visible(rows.columns))
    return [{"name": field.name, "type": ddl(field.dataType)} for field in rows.schema if field.name in own]


def ddl(kind: T.DataType) -> str:
    """Like `simpleString`, but Spark can read it back whatever the fields are called."""
    match kind:
        case T.StructType():
            return f"struct<{', '.join(f'{_name(field.name)}: {ddl(field.dataType)}' for field in kind)}>"
        case T.ArrayType():
            return f"array<{ddl(kind.elementType)}>"
        case T.MapType():
            return f"map<{ddl(kind.keyType)}, {ddl(kind.valueType)}>"
        case T.NullType():
            # A sample that has no value for a column tells no type.
            return "string"
    return kind.simpleString()


def _name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else quoted(name)
