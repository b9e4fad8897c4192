"""Finds what an erasure's condition matches outside the table: rejected records, quarantine rows and source files."""

import re
from collections.abc import Sequence
from functools import reduce
from urllib.parse import unquote

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from ..commit.stored import kept_in
from ..engine.columns import folded, literal, quoted, visible
from ..engine.documents import Json
from ..errors import PreparationError
from ..evidence.quarantine import FAULT_LIST, FAULT_TEXT, MALFORMED, REF
from ..plan.preparation import FAULTS
from ..plan.repair import AS_READ
from ..prepare.steps import prepare, with_faults
from .aftermath import ROW_REF, quarantined
from .job import Job, in_one_batch
from .records import as_source_gave
from .undo import MOST_NAMED

_RECORD = "__cf_source_record"
_FILE = "__cf_file"
_KEYED = "__cf_keyed"


class Matcher:
    """A record that the condition can't judge, as it is malformed, matches if its text holds one of the values."""

    def __init__(self, job: Job, where: str, values: Sequence[str], keys: DataFrame | None) -> None:
        self._job = job
        self._where = where
        self._keys = keys
        assert job.target.schema is not None
        self._schema: StructType = job.target.schema
        alternatives = "|".join(map(re.escape, values)) or "(?!)"
        self._pattern = literal(rf"(?iu)(?<![\p{{L}}\p{{N}}])(?:{alternatives})(?![\p{{L}}\p{{N}}])")

    def rejected(self) -> DataFrame:
        """The reference of each matching record, whether or not it still awaits replay."""
        job = self._job
        batches = kept_in(job.kept.unexpired(job.ledger.state))["batches"]
        found = [self._in_payloads([batch["name"] for batch in batches])]
        for records in job.kept.read(batches):
            try:
                found.append(self._in_records(as_source_gave(records, job.plan)).select(REF))
            except (PreparationError, AnalysisException):
                faults = records.selectExpr(REF, AS_READ, f"{AS_READ}.{FAULTS}")
                found.append(faults.where(self._names_a_value(AS_READ)).select(REF))
        return reduce(DataFrame.union, found).distinct()

    def in_source(self) -> Json:
        """The source is not ours to change, and a rebuild or backfill would load these records again."""
        job = self._job
        source, labels = job.plan["source"], job.plan["evidence"]["labels"]
        facts = {"source": labels.get("source_path", source["kind"])}
        if source["kind"] != "files":
            return facts
        plan = in_one_batch(job.plan)
        root = job.host.source_uri(job.secrets.resolve(source["root"]).rstrip("/")).partition(":")[2].lstrip("/")
        try:
            batch = next(job.pipeline(plan, job.loader(plan, lambda _: None)).read(whole=True), None)
            if batch is None or batch.rows is None:
                return {**facts, "source_files": []}
            rows = self._in_records(with_faults(batch.rows).withColumn(_FILE, F.input_file_name()))
            uris = [uri for (uri,) in rows.select(_FILE).distinct().limit(MOST_NAMED).collect()]
        except Exception as error:
            return {**facts, "source_files": f"Any may hold them. They could not be searched: {job.record.tell(error)}"}
        return {
            **facts,
            "source_files": sorted({source["root"].rstrip("/") + unquote(uri).partition(root)[2] for uri in uris}),
        }

    def _names_a_value(self, record: str) -> str:
        texts = f"array_join(transform({FAULT_LIST}, f -> {FAULT_TEXT}), ' ')"
        return f"concat_ws(' ', CAST({record} AS STRING), {texts}) RLIKE {self._pattern}"

    def _in_records(self, rows: DataFrame) -> DataFrame:
        """A record that today's filter would drop holds its values all the same."""
        rows = rows.selectExpr("*", f"struct({', '.join(map(quoted, visible(rows.columns)))}) AS {_RECORD}")
        rows = prepare(rows, [step for step in self._job.plan["preparation"] if step["op"] != "filter"])[0]
        unjudged = f"{FAULTS} <> '' AND ({self._where} IS NULL OR exists({FAULT_LIST}, f -> f.`column` IS NULL))"
        return self._matching(rows, f"{unjudged} AND {self._names_a_value(_RECORD)}")

    def _in_payloads(self, kept: Sequence[str]) -> DataFrame:
        """For rows whose records are no longer kept, or never were."""
        rows = quarantined(self._job).selectExpr(f"{ROW_REF} AS {REF}", "t.record_payload AS __cf_payload")
        rows = rows.where(~F.substring_index(REF, "/", 1).isin(*kept, "") & (F.col("__cf_payload") != "{}"))
        rows = rows.select("*", F.from_json("__cf_payload", self._schema).alias("__cf_row")).select(
            "__cf_row.*", REF, "__cf_payload"
        )
        unjudged = f"contains(__cf_payload, '\"{MALFORMED}\"') OR {self._where} IS NULL"
        return self._matching(rows, f"__cf_payload RLIKE {self._pattern} AND ({unjudged})").select(REF)

    def _matching(self, rows: DataFrame, otherwise: str) -> DataFrame:
        present = folded(rows.columns)
        lacking = {f.name: F.lit(None).cast(f.dataType) for f in self._schema if f.name.lower() not in present}
        rows, keys = rows.withColumns(lacking), self._keys
        if keys is None:
            return rows.where(f"{self._where} OR {otherwise}")
        rows = rows.join(F.broadcast(keys.withColumn(_KEYED, F.lit(True))), keys.columns, "left")
        return rows.where(f"{_KEYED} OR {self._where} OR {otherwise}")
