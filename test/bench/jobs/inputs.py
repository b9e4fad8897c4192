"""Makes a case's input, and says how a contract and how bare Spark read it."""

from contextlib import ExitStack
from functools import cached_property

from cases import SMALL_WAVE
from servers.kafka import kafka_server
from servers.postgres import PASSWORD, USER, postgres_server


class Inputs(ExitStack):
    def __init__(self, spark, folder):
        super().__init__()
        self._spark = spark
        self._folder = folder
        self._made = set()
        folder.mkdir(exist_ok=True)

    @cached_property
    def _postgres(self):
        return self.enter_context(postgres_server())

    @cached_property
    def _kafka(self):
        return self.enter_context(kafka_server(self._spark))

    def make(self, case, wave):
        """Returns the contract's `source`, and the format, options, schema and columns for bare Spark."""
        wave = 1 if case.source == "seen" else wave
        count = case.count(wave)
        name = f"{case.source}_{case.columns}_{count}_{case.changed if wave == 2 else 0}"
        rows = case.sent(self._spark, wave)
        fresh = name not in self._made
        self._made.add(name)
        schema = ", ".join(f"{column} {kind}" for column, kind in case.types.items())
        if case.source == "postgres":
            return self._table(name, rows if fresh else None, count)
        if case.source == "kafka":
            return self._topic(rows, wave, schema)
        return self._files(case, name, rows if fresh else None, wave, schema)

    def _files(self, case, name, rows, wave, schema):
        kind = {"csv": "csv", "many": "csv", "seen": "csv", "json": "json"}.get(case.source, "parquet")
        options = {"header": "true"} if kind == "csv" else {}
        if rows is not None:
            if kind == "json":
                rows = rows.selectExpr("named_struct('detail', struct(*), 'tags', array(region, status)) AS order")
            limit = 10 if case.source == "many" and wave == 2 else 0
            rows.write.format(kind).options(**options, maxRecordsPerFile=limit).save(str(self._folder / name))
        source = {"type": kind, "format": kind, "path": f"s3://landing/{name}/", "options": options}
        if case.source == "seen":
            source["type"] = "incremental_files"
        bare = {"format": kind, "options": {**options, "path": str(self._folder / name)}, "schema": schema}
        if kind == "json":
            bare |= {"schema": f"order STRUCT<detail: STRUCT<{schema}>>", "columns": ["order.detail.*"]}
        return source, bare

    def _table(self, name, rows, count):
        login = {"user": USER, "password": PASSWORD, "driver": "org.postgresql.Driver"}
        if rows is not None:
            rows.write.jdbc(f"{self._postgres.url}?reWriteBatchedInserts=true", name, properties=login)
            self._postgres.sql(f"CREATE INDEX ON {name} (id); VACUUM ANALYZE {name};")
        split = {"partition_column": "id", "lower_bound": 0, "upper_bound": count, "num_partitions": 2}
        # The driver finds the password in a file, so that neither adapter needs Secrets Manager.
        passwords = self._folder / "pgpass"
        passwords.write_text(f"*:*:*:{USER}:{PASSWORD}\n")
        options = {"user": USER, "driver": login["driver"]}
        source = {"type": "postgres", "url": self._postgres.url, "table": name, "options": options}
        source["read"] = {**split, "fetchsize": 10_000}
        spark_split = {"partitionColumn": "id", "lowerBound": 0, "upperBound": count, "numPartitions": 2}
        bare = {**options, **spark_split, "url": self._postgres.url, "dbtable": name, "fetchsize": 10_000}
        return source, {"format": "jdbc", "options": bare}

    def _topic(self, rows, wave, schema):
        servers = {"kafka.bootstrap.servers": self._kafka.servers}
        if wave == 1:
            self._kafka.create("orders", partitions=2)
        messages = rows.selectExpr("to_json(struct(*)) AS value", "CAST(id % 2 AS INT) AS partition")
        messages.write.format("kafka").options(**servers, topic="orders").save()
        source = {"type": "kafka_available_now", "bootstrap_servers": self._kafka.servers, "topic": "orders"}
        source |= {"starting_offsets": "earliest", "checkpoint_location": "s3://warehouse/checkpoint"}
        start = SMALL_WAVE // 2 * (wave - 1)
        options = {**servers, "subscribe": "orders", "startingOffsets": f'{{"orders":{{"0":{start},"1":{start}}}}}'}
        columns = [f"inline(array(from_json(string(value), '{schema}')))"]
        return source, {"format": "kafka", "options": options, "columns": columns}
