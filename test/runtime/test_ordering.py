"""Which of a key's rows comes first, within one batch."""

import json

import pytest

from contractforge_runner.engine.text_order import is_misdated
from contractforge_runner.errors import PreparationError, QualityError
from contractforge_runner.prepare.deduplicate import RANK, ranked

NEWEST = {"deduplicate": {"keys": ["id"], "order_by": "seq DESC"}}
UPSERT = {"mode": "upsert", "merge_keys": ["id"]}

# Each list is in ascending order.
ORDERS = [
    [None, "-10", "-9.5", "0", "9", " 10 ", "1.5E3", "1e+21"],
    [
        "9007199254740992",
        "9007199254740993",
        "20260109120000000000000000000000009",
        "20260109120000000000000000000000010",
    ],
    ["1767225600.123456788", "1767225600.123456789"],
    ["2026-01-09", "2026-01-09T11:00:00+02:00", "2026-01-09 10:00:00", "2026-01-09T10:00:00.5Z", "2026-1-10"],
    ["2026-01-09T10:00:00.1234567Z", "2026-01-09 10:00:00.1234568"],
    ["00ff", "0100", "0a00", "1e50", "2000"],
    ["10", "9", "aa", "b"],
]


@pytest.mark.every_engine
def test_undeclared_text_orders_by_value_where_it_has_one(spark):
    texts = [(key, text, place) for key, order in enumerate(ORDERS) for place, text in enumerate(order, 1)]
    rows = spark.createDataFrame(texts, "id INT, seq STRING, place INT").selectExpr("*", "place AS __cf_delivery")
    order = [{"name": "seq", "descending": False, "nullsFirst": True, "undeclared": True}]
    found = ranked(rows, {"field": "", "keys": ["id"], "order": order}, "false", [])
    assert found.where(f"place <> {RANK}").collect() == []


def test_other_spellings_of_a_date_are_told_from_other_text(spark):
    dates = ["9/1/2026", "09.01.2026 10:00", "2026/01/09", "09-JAN-26", "Jan 9, 2026", "Fri, 09 Jan 2026 10:00:00 GMT"]
    dates += ["2026-01-09 10:00 PM", "2026-13-45"]
    others = ["2026-01-09", "20260109", "1.2.10", "2026-01-09_0001", "market 12", "0000002a:00000ac0:0002", "", None]
    rows = spark.createDataFrame([(text,) for text in dates + others], "seq STRING")
    assert [row.seq for row in rows.where(is_misdated("seq")).collect()] == dates


def test_a_date_of_unknown_order_asks_for_a_type_and_a_declared_string_orders_as_text(lake):
    rows = "(1, '10/01/2026'), (1, '9/01/2026'), (2, '9'), (2, '10')"
    with pytest.raises(PreparationError, match=r"'seq' holds text that looks like a date.*transform.cast"):
        lake.load("id, seq", rows, transform=NEWEST)
    lake.load("id, seq", rows, transform={**NEWEST, "cast": {"seq": "STRING"}})
    assert lake.values("id", "seq") == [(1, "9/01/2026"), (2, "9")]


def test_a_rejected_row_displaces_no_other_and_rows_without_a_key_are_no_duplicates(lake):
    rules = [
        {"name": "positive", "expression": "n > 0"},
        {"name": "small", "expression": "n < 99", "severity": "abort"},
    ]
    run = lake.load(
        "id, seq, n",
        "(1, 1, 5), (1, 2, -1), (2, 1, 99), (2, 2, 7), (2, 0, -1), (NULL, 1, 1), (NULL, 2, 2)",
        transform=NEWEST,
        quality_rules={"expressions": rules, "min_rows": 4, "max_null_ratio": {"id": 0.5}},
    )
    assert lake.values("id", "n") == [(1, 5), (2, 7), (None, 1), (None, 2)]
    superseded = json.loads(run["metrics_json"])["rows_superseded"]
    assert (run["rows_read"], run["rows_quarantined"], superseded, run["quality_status"]) == (6, 2, 1, "QUARANTINED")


def test_a_rejected_row_is_no_second_row_of_its_key(lake):
    lake.load("id, n", "(1, 5), (1, -1)", **UPSERT, quality_rules={"accepted_values": {"n": [5]}, "unique_key": "id"})
    assert lake.values("id", "n") == [(1, 5)]


def test_an_overwrite_that_rejects_most_rows_keeps_the_table(lake):
    fields = {"mode": "overwrite", "transform": {"cast": {"n": "INT"}}, "on_quality_fail": "warn"}
    lake.load("n", "('1'), ('2 kg'), ('3 kg')", **fields)
    with pytest.raises(QualityError, match=r"2 of 3 row.*'readable_values' \(2\).*max_quarantined_ratio"):
        lake.load("n", "('4'), ('5 kg'), ('6 kg')", **fields)
    assert lake.values("n") == [(1,)]


def test_a_tie_between_the_items_of_an_array_goes_to_the_later_one(lake):
    lake.write("a.json", '{"id": 1, "seq": 1, "v": ["z", "a"]}\n{"id": 2, "seq": 1, "v": ["a", "z"]}\n')
    source, shape = {"type": "json", "path": "s3://landing/a.json"}, {"arrays": [{"path": "v", "mode": "explode"}]}
    lake.run({"source": source, "layer": "silver", "shape": shape, "transform": NEWEST})
    assert lake.values("id", "v") == [(1, "a"), (2, "z")]


def test_filtered_rows_are_counted_even_if_none_is_left(lake):
    run = lake.load(
        "id, seq", "(1, '1'), (2, '2')", transform={**NEWEST, "cast": {"seq": "INT"}}, filter_expression="seq > 2"
    )
    assert (run["rows_read"], json.loads(run["metrics_json"])["rows_filtered"]) == (0, 2)
