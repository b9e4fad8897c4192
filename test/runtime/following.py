"""Steps that read only what changed in a table."""

import json

KEYED = {"mode": "upsert", "merge_keys": ["id"]}


class Chain:
    """A bronze table that a job of ours writes, and a step that follows it."""

    def __init__(self, lake, query="SELECT * FROM {bronze}", **fields):
        self.lake, self.bronze, self._sequence = lake, lake.name("bronze"), 0
        tables = {name: lake.name(name) for name in ("bronze", "names")}
        self.contract = {
            "source": {"type": "sql", "query": query.format(**tables)},
            "extensions": {"aws": {"incremental": f"{lake.database}.bronze"}},
            **fields,
        }

    def send(self, rows):
        """`rows` has each id's new `n`, or None to delete it."""
        self._sequence += 1
        values = ", ".join(f"({key}, {n or 0}, {n is None}, {self._sequence})" for key, n in rows.items())
        changes = {"aws": {"changes": {"sequence_by": "seq", "delete_when": "gone"}}}
        self.lake.load("id, n, gone, seq", values, **KEYED, target={"table": "bronze"}, extensions=changes)

    def call(self, procedure, arguments):
        self.lake.spark.sql(
            f"CALL glue_catalog.system.{procedure}(table => '{self.lake.database}.bronze', {arguments})"
        )

    def compact(self):
        self.call("rewrite_data_files", "options => map('rewrite-all', 'true')")

    def expire(self):
        table = self.lake.spark._jvm.org.apache.iceberg.spark.Spark3Util.loadIcebergTable(
            self.lake.spark._jsparkSession, self.bronze
        )
        table.expireSnapshots().expireOlderThan(2**62).retainLast(1).commit()

    def follow(self, **fields):
        run = self.lake.run(self.contract, **fields)
        return json.loads(run["source_metrics_json"]).get("incremental"), run["rows_read"]
