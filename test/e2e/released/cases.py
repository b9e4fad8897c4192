"""Contracts for each mode and kind of watermark, with what their source holds before and after an upgrade."""

import json
from dataclasses import dataclass
from pathlib import Path

from http_server import http_server

# Iceberg's metadata holds absolute paths, so the archive is made in this folder and must be unpacked in it.
FOLDER = Path("/tmp/contractforge-released-state")
ARCHIVE = Path(__file__).with_name("state.tar.xz")
DATABASE = "released"

TYPES = {"id": "INT", "n": "INT", "at": "TIMESTAMP", "price": "DECIMAL(9,2)", "rate": "DOUBLE", "paid": "BOOLEAN"}
COMMON = {"quality_rules": {"expressions": [{"name": "positive", "expression": "n > 0"}]}, "transform": {"cast": TYPES}}
KEYED = {"merge_keys": ["id"]}

# Each row is id, n, and the day of January. A negative n is rejected.
STOCK = [(1, 1, 1), (2, 1, 1), (3, 1, 1)]
CHANGED = [(1, 1, 1), (2, 2, 2), (4, 1, 2)]
MERGED = [(1, 1), (2, 2), (3, 1), (4, 1)]
EVENTS = [(8, 1, 1), (9, 1, 5), (10, 1, 5), (3, -1, 5), (4, -1, 9)]
MORE = [(11, 1, 5), (12, 1, 9), (13, 1, 10)]
EVERY_EVENT = [(number, 1) for number in range(8, 14)]


@dataclass(frozen=True)
class Case:
    source: str
    contract: dict
    before: list
    after: list
    # The id and n of the table's rows at the end.
    expected: list
    current: str = "true"


CASES = {
    "append": Case("new files", {}, EVENTS, MORE, EVERY_EVENT),
    "overwrite": Case("file", {"mode": "overwrite"}, STOCK, CHANGED, [(1, 1), (2, 2), (4, 1)]),
    "upsert": Case("file", {"mode": "upsert", **KEYED}, STOCK, CHANGED, MERGED),
    "hash_diff": Case(
        "file", {"mode": "hash_diff_upsert", "hash_strategy": "all_columns_except", **KEYED}, STOCK, CHANGED, MERGED
    ),
    "history": Case("file", {"mode": "historical", **KEYED}, STOCK, CHANGED, MERGED, "is_current"),
    "sequenced_history": Case(
        "file",
        {"mode": "historical", "scd2_sequence_by": "at", "scd2_effective_from_column": "at", **KEYED},
        STOCK,
        CHANGED,
        MERGED,
        "is_current",
    ),
    "snapshot": Case(
        "file",
        {"mode": "snapshot_reconcile_soft_delete", **KEYED},
        STOCK,
        CHANGED,
        [(1, 1), (2, 2), (4, 1)],
        "is_active",
    ),
    "columns": Case("file", {"watermark_columns": "at"}, EVENTS, EVENTS + MORE, EVERY_EVENT),
    "columns_of_new_files": Case("new files", {"watermark_columns": "at"}, EVENTS, EVENTS[:3] + MORE, EVERY_EVENT),
    "two_columns": Case(
        "file", {"watermark_columns": "at, id", "mode": "upsert", **KEYED}, EVENTS, EVENTS + MORE, EVERY_EVENT
    ),
    "text_column": Case("file", {"watermark_columns": "code"}, EVENTS, EVENTS + MORE, EVERY_EVENT),
    # These two watermarks moved over rejected rows, so their tie is at the ninth.
    "database": Case("database", {}, EVENTS, EVENTS + MORE[1:], [row for row in EVERY_EVENT if row[0] != 11]),
    "api": Case("api", {}, EVENTS, EVENTS + MORE[1:], [row for row in EVERY_EVENT if row[0] != 11]),
}


def record(number, n, day):
    described = {"price": "10.50", "rate": "0.1", "paid": "true", "note": "é" if number % 2 else None}
    return {"id": str(number), "code": str(number), "n": str(n), "at": f"2026-01-{day:02} 10:00:00.5", **described}


def run(lake, postgres, name, moment, deliver=True):
    """Has the source hold the case's rows of that moment, `before` or `after`, and runs its contract."""
    case = CASES[name]
    records = [record(*row) for row in getattr(case, moment)]
    contract = {**COMMON, **case.contract, "target": {"table": name}}
    if case.source == "api":
        with http_server(lambda _: records) as server:
            incremental = {"watermark_column": "at", "watermark_param": "since"}
            source = {"type": "rest_api", "url": server.url, "incremental": incremental}
            return lake.run(contract, source=source, extensions={"aws": {"http": {"allow_hosts": ["127.0.0.1"]}}})
    if case.source == "database":
        postgres.sql(
            "DROP TABLE IF EXISTS events;"
            "CREATE TABLE events (id int, n int, at timestamp, price numeric(9,2), rate float8, paid bool, note text);"
            "INSERT INTO events SELECT * FROM json_populate_recordset(NULL::events, :'records');",
            records=json.dumps(records),
        )
        auth = {"username": "{{ secret:db/username }}", "password": "{{ secret:db/password }}"}
        source = {"type": "postgres", "url": "{{ secret:db/url }}", "table": "events", "auth": auth}
        source["incremental"] = {"watermark_column": "at"}
        return lake.run(contract, source=source, secrets={"db": json.dumps(postgres.login)})
    if deliver:
        lines = [records[0].keys(), *([value or "" for value in each.values()] for each in records)]
        file = moment if case.source == "new files" else "all"
        lake.write(f"{name}/{file}.csv", "".join(",".join(line) + "\n" for line in lines))
    source = {"format": "csv", "path": f"s3://landing/{name}/", "options": {"header": True}}
    whole = {"type": "csv", "read": {"source_complete": True}}
    return lake.run(contract, source={**source, **(whole if case.source == "file" else {"type": "incremental_files"})})
