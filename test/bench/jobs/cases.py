"""The workloads. Each loads a first wave untimed, so that tables exist, and is timed on a second."""

from dataclasses import dataclass

SMALL_WAVE = 1000
PEER_MODES = ("append", "overwrite", "upsert", "hash_diff_upsert")

TYPES = {"id": "BIGINT", "customer": "STRING", "status": "STRING", "region": "STRING", "amount": "DECIMAL(12,2)"}
TYPES |= {"units": "INT", "placed": "TIMESTAMP", "note": "STRING"}
GONE = "note = 'gone'"


@dataclass(frozen=True)
class Case:
    # csv, parquet, postgres, kafka, json (nested), wide (Parquet), many (10,000 files), seen (no input),
    # patch (1,000 rows of Parquet into a table of `rows`), feed (only the changed rows, a tenth of them deletes)
    source: str
    rows: int
    mode: str
    # The percentage of rows that differ between the waves.
    changed: int = 100
    # New rows in the second wave, as a percentage.
    added: int = 0
    columns: int = len(TYPES)

    @property
    def name(self):
        share = f"-{self.changed}%{f'+{self.added}%' if self.added else ''}" if self.keyed else ""
        size = f"{self.rows // 10**6}M" if self.rows >= 10**6 else f"{self.rows // 1000}k"
        return f"{self.source}{self.columns if self.more else ''}-{size}-{self.mode.split('_')[0]}{share}"

    @property
    def keyed(self):
        return self.mode not in ("append", "overwrite")

    @property
    def more(self):
        return {f"c{index}": ("BIGINT", "STRING")[index % 2] for index in range(self.columns - len(TYPES))}

    @property
    def types(self):
        return TYPES | self.more

    @property
    def contenders(self):
        if self.source == "seen":
            return ["ours", "baseline", "peer"]
        return ["ours", "baseline", *(["peer"] if self.mode in PEER_MODES and self.source != "feed" else []), "floor"]

    @property
    def seed(self):
        """The case whose first wave this one starts from. Keyed cases of one size and mode share theirs."""
        source = self.source if self.source in ("feed", "wide") else "parquet"
        return Case(source, self.rows, self.mode, columns=self.columns) if self.keyed else self

    def count(self, wave):
        if wave == 1:
            return self.rows if self.keyed else SMALL_WAVE
        return {"seen": 0, "patch": SMALL_WAVE}.get(self.source, self.rows * (100 + self.added) // 100)

    def expected(self, spark):
        """The rows that both waves leave in the table, before any is quarantined."""
        first, second = (spark.range(self.count(wave)).selectExpr(*self.values(wave)) for wave in (1, 2))
        earlier = first if self.mode == "append" else first.where(f"id >= {self.count(2)}")
        return second.where(f"NOT {GONE}").union(earlier)

    def sent(self, spark, wave):
        ids = spark.range(self.count(wave), numPartitions=2)
        return (ids.where(self._edited) if self.source == "feed" and wave == 2 else ids).selectExpr(*self.values(wave))

    @property
    def _edited(self):
        return f"pmod(hash(id, 1), 100) < {self.changed}"

    def values(self, wave):
        """SQL for each column, from `id`. One row in 997 breaks a rule."""
        edited = f"IF({wave} = 2 AND {self._edited}, 1, 0)"
        fed = edited if self.source == "feed" else "0"
        values = {
            "id": "id",
            "customer": "concat('C', pmod(hash(id), 50000))",
            "status": "IF(id % 997 = 5, 'lost', elt(CAST(id % 3 + 1 AS INT), 'paid', 'open', 'void'))",
            "region": "elt(CAST(id % 4 + 1 AS INT), 'n', 'e', 's', 'w')",
            "amount": f"pmod(hash(id, 2), 100000) / 100 + {edited}",
            "units": "pmod(hash(id, 3), 20) + 1",
            "placed": f"timestamp_seconds(1767225600 + id + {fed})",
            "note": f"IF({fed} = 1 AND id % 10 = 0, 'gone', md5(string(id)))",
        } | {name: f"pmod(hash(id, {name[1:]}), 1000)" for name in self.more}
        return [f"CAST({values[name]} AS {kind}) AS {name}" for name, kind in self.types.items()]

    def contract(self, source):
        """Ten rules, or a hundred on the wide table."""
        rules = {
            "not_null": ["id", "customer", "status", "placed", *list(self.more)[:90]],
            "unique_key": ["id"],
            "accepted_values": {"status": ["paid", "open", "void"], "region": ["n", "e", "s", "w"]},
            "expressions": [
                {"name": "amount_sign", "expression": "amount >= 0", "severity": "quarantine"},
                {"name": "units_range", "expression": "units BETWEEN 1 AND 20", "severity": "abort"},
                {"name": "note_length", "expression": "length(note) < 40", "severity": "warn"},
            ],
        }
        contract = {"source": source, "mode": self.mode, "layer": "silver", "quality_rules": rules}
        if self.keyed:
            contract["merge_keys"] = ["id"]
        if self.source == "feed":
            contract["extensions"] = {"aws": {"changes": {"sequence_by": "placed", "delete_when": GONE}}}
        if self.mode == "hash_diff_upsert":
            contract["hash_keys"] = list(TYPES)[1:]
        if self.mode.startswith("snapshot"):
            source["read"] = {**source.get("read", {}), "source_complete": True}
        if self.source in ("csv", "many", "seen", "json"):
            contract["transform"] = {"cast": {name: kind for name, kind in TYPES.items() if kind != "STRING"}}
        if self.source == "json":
            contract["shape"] = {"columns": {f"order.detail.{name}": name for name in TYPES}}
        if self.source == "kafka":
            schema = ", ".join(f"{name} {kind}" for name, kind in TYPES.items())
            parse = {"column": "value", "cast_input": "STRING", "alias": "o", "schema": schema}
            contract["shape"] = {"parse_json": [parse], "columns": {f"o.{name}": name for name in TYPES}}
        return contract


def _large(source, rows):
    hash_diffs = [Case(source, rows, "hash_diff_upsert", share) for share in (0, 1, 100)]
    return [Case(source, rows, "append"), Case(source, rows, "upsert"), *hash_diffs]


CASES = [
    Case("seen", 1000, "append"),
    *(Case("csv", 1000, mode, 50) for mode in PEER_MODES),
    *(case for source in ("csv", "parquet", "postgres") for case in _large(source, 10**6)),
    Case("parquet", 10**6, "hash_diff_upsert", 1, added=1),
    *(Case("feed", rows, "upsert", 1) for rows in (10**6, 10**7)),
    *(Case("wide", 1000, "upsert", 50, columns=columns) for columns in (500, 1000, 2000)),
    *(Case("patch", rows, "upsert") for rows in (10**6, 10**7)),
    Case("wide", 100_000, "append", columns=300),
    Case("json", 10**6, "append"),
    Case("kafka", 10**6, "append"),
    Case("many", 100_000, "append"),
    Case("parquet", 10**6, "historical", 10),
    Case("parquet", 10**6, "snapshot_reconcile_soft_delete", 10),
    *(case for source in ("csv", "parquet", "postgres") for case in _large(source, 10**7)),
]

# Three contenders and three repeats get through these in about 20 minutes.
USUAL = ["csv-1k-upsert-50%", "csv-1M-append", "parquet-1M-append", "parquet-1M-hash-1%", "patch-1M-upsert-100%"]
