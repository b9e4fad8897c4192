import json
from datetime import date, datetime
from decimal import Decimal

import pytest

from contractforge_runner.errors import PreparationError
from contractforge_runner.plan.repair import MASKED


def test_steps_run_in_the_formats_order(lake):
    lake.load(
        "id, `Full Name`, price, noise",
        "('1', '  Ann   LEE ', '10', 0), ('2', '', '1', 0), ('3', ' ', '7', 0)",
        """
        select_columns: [id, Full Name, price]
        column_mapping: {Full Name: name}
        transform:
          cast: {id: BIGINT, price: INT}
          standardize:
            name: {trim: true, lower: true, normalize_whitespace: true, empty_as_null: true}
          derive: {price: price * 100, fee: price * 0.1}
          composite_keys: {key: [id, name]}
        filter_expression: fee > 10 -- sees the derived column
        """,
    )
    assert lake.values("*") == [(1, "ann lee", 1000, 100, "1|ann lee"), (3, None, 700, 70, "3|")]


def test_different_tuples_never_share_a_composite_key(lake):
    tuples = r"('x|y','z'), ('x','y|z'), ('x',''), ('x',NULL), ('a\\','b|c'), ('a|b\\','c'), ('d\\u','v'), ('d\\u','v')"
    lake.load("a, b", tuples, "transform: {composite_keys: {k: [a, b]}, deduplicate: {keys: [k], order_by: a}}")
    keys = [key for (key,) in lake.values("k")]
    assert len(keys) == 7
    assert {"x|", "d\\u|v"} <= set(keys)


def test_deduplicate_is_descending_by_default_and_breaks_ties_the_same_way(lake):
    fields = {"mode": "overwrite", "transform": {"deduplicate": {"keys": ["id"], "order_by": "seq"}}}
    rows = ["(1, 1, 'old')", "(1, 2, 'new')", "(2, 5, 'p')", "(2, 5, 'q')", "(2, 5, 'r')"]
    lake.load("id, seq, v", ", ".join(rows), **fields)
    first = lake.values("id", "v")
    lake.load("id, seq, v", ", ".join(reversed(rows)), **fields)
    assert first[0] == (1, "new")
    assert lake.values("id", "v") == first


@pytest.mark.every_engine
def test_json_is_parsed_zipped_exploded_and_flattened(lake):
    documents = """
        (1, '{"who": {"name": "a", "geo": {"x": 1}}, "skus": ["p", "q"], "units": [5]}'),
        (2, '{"who": {"name": "b"}}'), (3, '{"who": '), (4, '{"units": ["many"]}')"""
    run = lake.load(
        "id, raw",
        documents,
        """
        layer: silver
        schemas: {order: "who STRUCT<name: STRING, geo: STRUCT<x: INT>>, skus ARRAY<STRING>, units ARRAY<INT>"}
        shape:
          parse_json: [{column: raw, schema_ref: order, alias: o, drop_source: true}]
          zip_arrays: [{alias: lines, columns: {o.skus: sku, o.units: units}}]
          arrays:
            - {path: o.skus, mode: size, alias: n}
            - {path: o.skus, mode: first}
            - {path: o.units, mode: to_json, alias: text}
            - {path: lines, mode: explode, alias: line}
          columns: {id: {cast: BIGINT}, o.who: who, line: line, n: n, o_skus: first, text: text}
          flatten: {enabled: true, exclude: [who.geo]}
        """,
    )
    assert list(lake.rows()[0]) == ["id", "who_name", "line_sku", "line_units", "n", "first", "text"]
    assert lake.values("*") == [(1, "a", "p", 5, 2, "p", "[5]"), (1, "a", "q", None, 2, "p", "[5]")]
    originals = {json.loads(row["record_payload"])["raw"] for row in lake.evidence("quarantine")}
    # The contract leaves `raw` out, so the shared evidence doesn't quote it.
    assert (run["rows_quarantined"], originals) == (2, {MASKED})


def test_a_leaf_named_like_a_column_fails_instead_of_vanishing(lake):
    with pytest.raises(PreparationError, match="2 columns are named 'a_b'"):
        lake.load("a, a_b", "(named_struct('b', 1), 2)", "shape: {flatten: true}")


@pytest.mark.every_engine
def test_bad_casts_are_quarantined_with_their_text_even_past_a_filter(lake):
    run = lake.load(
        "id, amount, day, n",
        """(1, '5.2', '2026-01-31', '5.0'), (2, '5,2', '2026-01-31', '1'), (3, '1', '31/01/2026', '1'),
           (4, '1', '260131', '1.5'), (5, '2', '', ' ')""",
        """
        transform: {cast: {amount: "DECIMAL(9,2)", day: DATE, n: INT}}
        filter_expression: amount > 0
        """,
    )
    assert lake.values("*") == [(1, Decimal("5.20"), date(2026, 1, 31), 5), (5, Decimal(2), None, None)]
    rejected = {json.loads(row["record_payload"])["id"]: row for row in lake.evidence("quarantine")}
    assert json.loads(rejected[2]["record_payload"])["amount"] == "5,2"
    assert rejected[3]["reason"].startswith("The value of 'day' is not a valid DATE. Another spelling can be declared")
    assert rejected[4]["rule_name"] == "day_cast, n_cast"
    assert (run["rows_quarantined"], run["quality_status"]) == (3, "QUARANTINED")


@pytest.mark.every_engine
def test_declared_formats_read_local_numbers_and_dates(lake):
    run = lake.load(
        "amount, day, at",
        "('5,2', '31/01/2026', '31.01.26 07:08'), ('1.234,5', '2026-02-01', NULL), ('5.2', NULL, NULL)",
        """
        transform: {cast: {amount: "DECIMAL(9,2)", day: DATE, at: TIMESTAMP}}
        extensions:
          aws:
            formats:
              amount: {decimal_separator: ",", group_separator: "."}
              day: {date: dd/MM/yyyy}
              at: {timestamp: "dd.MM.yy HH:mm"}
        """,
    )
    assert lake.values("amount", "day", "CAST(at AS TIMESTAMP_NTZ)") == [
        (Decimal("5.2"), date(2026, 1, 31), datetime(2026, 1, 31, 7, 8)),
        (Decimal("1234.5"), date(2026, 2, 1), None),
    ]
    assert run["rows_quarantined"] == 1


def test_a_mapped_column_may_come_under_any_of_its_names(lake):
    for name in ("cust", "CLIENT", "customer"):
        lake.load(name, f"('{name}')", column_mapping={"cust": "customer", "client": "customer"})
    assert lake.values("customer") == [("CLIENT",), ("cust",), ("customer",)]


@pytest.mark.parametrize(
    ("contract", "message"),
    [
        ("column_mapping: {amuont: total}", "column_mapping: no column named 'amuont'"),
        ("transform: {cast: {amuont: INT}}", "transform.cast: no column named 'amuont'; did you mean 'amount'"),
        ("transform: {derive: {x: nope + 1}}", "transform.derive: .*`nope`"),
        ("column_mapping: {amount: id}", "column_mapping: the rows already have a column 'id'"),
        ("quality_rules: {expressions: [{name: r, expression: nope > 0}]}", "rule 'r': .*`nope`"),
    ],
)
def test_a_missing_column_is_named_with_its_field(lake, contract, message):
    with pytest.raises(PreparationError, match=message):
        lake.load("id, amount", "(1, 2)", contract)
