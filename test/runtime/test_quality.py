import json

import pytest

from contractforge_runner.errors import ContractForgeError, QualityError
from contractforge_runner.quality.uniqueness import repeated_keys
from contractforge_runner.run import run_job


def results(lake):
    return {row["rule_name"]: (row["status"], row["failed_count"]) for row in lake.evidence("quality")}


@pytest.mark.every_engine
def test_every_rule_counts_the_same_rows_and_a_row_is_quarantined_once(lake):
    message = 'can\'t "x" \\ ${env:HOME}'
    run = lake.load(
        "id, kind, a",
        "(1, 'x', 1), (2, NULL, 1), (3, 'x', -1), (4, 'x', NULL), (5, 'bad', -1)",
        quality_rules={
            "required_columns": ["id"],
            "unique_key": ["id"],
            "min_rows": 2,
            "accepted_values": {"kind": ["x"]},
            "max_null_ratio": {"kind": 0.1, "a": 0.2},
            "expressions": [{"name": "positive", "expression": "a > 0", "message": message}],
        },
    )
    assert lake.values("id") == [(1,), (2,)]
    assert (run["rows_read"], run["rows_quarantined"], run["quality_status"]) == (5, 3, "QUARANTINED")
    assert results(lake) == {
        "required_columns": ("PASSED", 0),
        "unique_key": ("PASSED", 0),
        "min_rows": ("PASSED", 0),
        "kind_accepted_values": ("FAILED", 1),
        "kind_max_null_ratio": ("FAILED", 1),
        "a_max_null_ratio": ("PASSED", 1),
        "positive": ("FAILED", 3),
    }
    rejected = {json.loads(row["record_payload"])["id"]: row for row in lake.evidence("quarantine")}
    assert rejected[5]["rule_name"] == "kind_accepted_values, positive"
    assert rejected[3]["reason"] == message
    [positive] = [row for row in lake.evidence("quality") if row["rule_name"] == "positive"]
    assert positive["message"] == json.loads(positive["details_json"])["Message"] == message


def test_an_abort_rule_aborts_though_an_earlier_rule_quarantines_the_row(lake):
    rules = [{"name": "q", "expression": "a > 0"}, {"name": "stop", "expression": "a >= 0", "severity": "abort"}]
    with pytest.raises(QualityError, match="'stop' failed: 1 of 2"):
        lake.load("a", "(-1), (1)", quality_rules={"expressions": rules})
    assert results(lake) == {"q": ("FAILED", 1), "stop": ("FAILED", 1)}
    assert not lake.exists()
    assert lake.evidence("quarantine") == []


def test_rows_rejected_as_null_or_unreadable_do_not_abort(lake):
    run = lake.load(
        "id, a",
        "(NULL, '1'), (NULL, '2'), (1, 'oops'), (1, '3')",
        """
        transform: {cast: {a: INT}}
        quality_rules:
          not_null: [id]
          unique_key: [id]
          expressions: [{name: r, expression: id + a > 0, severity: abort}]
        """,
    )
    assert (run["status"], run["rows_quarantined"], lake.values("*")) == ("SUCCESS", 3, [(1, 3)])


def test_accepted_values_are_compared_exactly(lake):
    lake.load(
        "id, n, d, f, b",
        """(1, 9007199254740993, 1.50, 2D, true), (2, 9007199254740992, 1.50, 2D, true),
           (3, NULL, 1.51, 2D, true), (4, NULL, NULL, 2.5D, true), (5, NULL, NULL, NULL, false)""",
        "quality_rules: {accepted_values: {n: [1234.5678, 9007199254740993], d: [1.5], f: [2], b: [true]}}",
    )
    assert lake.values("id") == [(1,)]


@pytest.mark.parametrize(
    ("contract", "message"),
    [
        ("quality_rules: {required_columns: [gone], not_null: [gone]}", "no column named gone"),
        ("quality_rules: {min_rows: 2, not_null: [a]}", r"1 row\(s\), 1 too few"),
        ("on_quality_fail: fail\nquality_rules: {not_null: [a]}", "'a_not_null' failed"),
        ("on_quality_fail: fail\ntransform: {cast: {a: INT}}", "'a' is not a valid INT"),
        ("mode: upsert\nmerge_keys: [a]", "A merge key .a. is NULL"),
        ("mode: upsert\nmerge_keys: [id]\non_quality_fail: warn", "'merge_keys_unique' failed: 1 value"),
    ],
)
def test_failures_that_stop_a_first_load(lake, contract, message):
    with pytest.raises(QualityError, match=message):
        lake.load("id, a", "(1, 'x'), (1, NULL)", contract)
    assert not lake.exists()


def test_a_null_key_is_quarantined_when_the_contract_says_so(lake):
    run = lake.load("id", "(1), (NULL), (NULL)", mode="upsert", merge_keys=["id"], on_quality_fail="quarantine")
    assert (run["rows_written"], run["rows_quarantined"]) == (1, 2)


def test_warn_goes_on_past_an_abort_rule_without_the_quarantined_rows(lake):
    run = lake.load("id", "(1), (1), (NULL)", "on_quality_fail: warn\nquality_rules: {unique_key: id, not_null: id}")
    assert (run["status"], run["quality_status"], lake.values("id")) == ("SUCCESS", "FAILED", [(1,), (1,)])


def test_more_rules_than_a_word_has_bits_are_told_apart(lake):
    rules = [{"name": f"not_{n}", "expression": f"id <> {n}", "severity": "quarantine"} for n in range(130)]
    run = lake.load("id", "(0), (62), (63), (63), (129), (130)", quality_rules={"expressions": rules})
    assert (run["rows_written"], run["rows_quarantined"]) == (1, 5)
    failed = {row["rule_name"]: row["failed_count"] for row in lake.evidence("quality") if row["failed_count"]}
    assert failed == {"not_0": 1, "not_62": 1, "not_63": 2, "not_129": 1}
    assert sorted(row["rule_name"] for row in lake.evidence("quarantine")) == sorted([*failed, "not_63"])


@pytest.mark.every_engine
@pytest.mark.parametrize(
    ("keys", "repeated"),
    [
        (["id - 100000"], 0),
        (["IF(id = 7, -1, id - 100000)"], 1),
        (["IF(id < 2, NULL, id)"], 1),
        (["IF(id < 1, NULL, id)"], 0),
        (["string(id)", "id % 2"], 0),
        (["IF(id < 3, 'x', string(id))", "id % 2"], 1),
    ],
)
def test_repeated_keys_are_counted_exactly_in_a_large_batch(spark, keys, repeated):
    names = [f"key {index}" for index in range(len(keys))]
    rows = spark.range(200_000).selectExpr(*keys).toDF(*names)
    assert repeated_keys(rows, 200_000, names) == repeated


@pytest.mark.every_engine
def test_a_small_file_repeats_a_key_only_among_the_rows_that_are_kept(lake):
    source = {"type": "csv", "path": "s3://landing/in/", "options": {"header": True}}
    source["read"] = {"schema": "k DOUBLE, n INT"}
    contract = {"source": source, "mode": "append", "quality_rules": {"unique_key": ["k"], "not_null": ["n"]}}
    lake.write("in/a.csv", "k,n\n1,1\n1,\n2,1\n")
    assert lake.run(contract)["rows_written"] == 2
    lake.write("in/a.csv", "k,n\n0.0,1\n-0.0,1\n2,\n")
    with pytest.raises(QualityError, match="unique_key"):
        lake.run(contract)


def test_a_rule_of_an_unknown_kind_fails_the_run(lake):
    plan = lake.plan({"source": {"type": "sql", "query": "SELECT 1 AS id"}})
    plan["quality"]["rules"].append({"name": "later", "severity": "abort", "check": "freshness"})
    with pytest.raises(ContractForgeError, match="rule that this runner doesn't know: freshness"):
        run_job(lake.spark, plan, lake.host())
    assert not lake.exists()
