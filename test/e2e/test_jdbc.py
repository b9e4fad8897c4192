"""The JDBC reader against real PostgreSQL."""

import json
from decimal import Decimal

import pytest
from servers.postgres import PASSWORD
from servers.process import free_port

from contractforge_runner.errors import ContractForgeError, SourceError, SourceUnavailableError, StateError

AUTH = {"username": "{{ secret:prod/db/username }}", "password": "{{ secret:prod/db/password }}"}


class Table:
    """A PostgreSQL table of the test's own, and the contract that loads it."""

    def __init__(self, lake, postgres):
        self._lake, self._postgres = lake, postgres
        self.name = lake.database

    def sql(self, script):
        return self._postgres.sql(script.replace("$t", self.name))

    def load(self, source=None, login=None, aws=None, **fields):
        relation = {} if "query" in (source or {}) else {"table": self.name}
        source = {"type": "postgres", "url": "{{ secret:prod/db/url }}", "auth": AUTH, **relation, **(source or {})}
        secrets = {"prod/db": json.dumps(self._postgres.login | (login or {}))}
        return self._lake.run({"source": source, "extensions": {"aws": aws or {}}}, secrets=secrets, **fields)


@pytest.fixture
def table(lake, postgres):
    return Table(lake, postgres)


def by(column, **more):
    return {"incremental": {"watermark_column": column, **more}}


def test_postgres_types_are_stored_the_same_in_any_time_zone(spark, lake, table):
    key = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
    table.sql(f"""
        CREATE TABLE $t (id uuid, doc jsonb, ids uuid[], amount numeric, naive timestamp, zoned timestamptz);
        INSERT INTO $t VALUES ('{key}', '{{"a": 1}}', '{{{key},NULL}}', 12345678901234567890.123456789012345678,
                               '2026-03-08 02:30:00.123456', '2026-03-08 02:30:00-03');
    """)
    zones = spark._jvm.java.util.TimeZone
    # 02:30 on that day doesn't exist in New York.
    for zone in ("America/New_York", "Asia/Tokyo"):
        zones.setDefault(zones.getTimeZone(zone))
        table.load()

    amount = Decimal("12345678901234567890.123456789012345678")
    row = (key, '{"a": 1}', f"[{key}, null]", amount, "2026-03-08 02:30:00.123456", "2026-03-08 05:30:00")
    assert lake.values("id", "doc", "string(ids)", "amount", "string(naive)", "string(zoned)") == [row, row]


def test_a_numeric_that_doesnt_fit_is_named_and_loads_once_its_type_is_declared(lake, table):
    table.sql("CREATE TABLE $t (total numeric)")
    for value in ("123456789012345678901234", "0.1234567890123456789", "NaN"):
        table.sql(f"TRUNCATE $t; INSERT INTO $t VALUES (NULL), ('{value}')")
        with pytest.raises(SourceError, match=f"column 'total' holds {value}, which overflows"):
            table.load()
    assert not lake.exists()

    table.sql("INSERT INTO $t VALUES (123456789012345678901234)")
    run = table.load({"read": {"schema": "total DECIMAL(38,2)"}})
    assert lake.values("total") == [(Decimal(123456789012345678901234),), (None,)]
    assert run["rows_quarantined"] == 1


def test_rows_that_commit_late_load_once_at_the_watermark_and_within_the_lookback(lake, table):
    def load():
        return table.load(by("AT"), aws={"jdbc": {"lookback": "5 minutes"}})

    table.sql("CREATE TABLE $t (id int, at timestamp)")
    table.sql(
        "INSERT INTO $t VALUES (1, '2026-01-01 11:00'), (2, '2026-01-01 11:58'), (3, '2026-01-01 12:00'), (4, NULL)"
    )
    assert load()["rows_written"] == 4

    table.sql("""
        INSERT INTO $t VALUES (5, '2026-01-01 12:00'), (6, '2026-01-01 11:55'), (7, '2026-01-01 11:54:59'),
                              (8, '2026-01-01 12:01'), (9, NULL), (3, '2026-01-01 12:00')
    """)
    run = load()
    assert (run["watermark_previous"], run["watermark_current"]) == ("2026-01-01 12:00:00", "2026-01-01 12:01:00")
    assert load()["skip_reason"] == "no_new_input"
    assert [n for (n,) in lake.values("id")] == [1, 2, 3, 3, 4, 5, 6, 8, 9]


def test_by_default_a_row_that_commits_a_minute_late_loads_and_a_rejected_outlier_blocks_nothing(lake, table):
    table.sql("CREATE TABLE $t (id int, at timestamp)")
    first = "(1, '2026-01-01 12:00'), (NULL, '2099-01-01'), (4, 'infinity')"
    for rows in (first, "(2, '2026-01-01 11:59'), (3, '2026-01-02')"):
        table.sql(f"INSERT INTO $t VALUES {rows}")
        table.load(by("at"), quality_rules={"not_null": ["id"]})
    assert lake.values("id") == [(1,), (2,), (3,)]
    assert len(lake.evidence("quarantine")) == 2


def test_a_new_column_or_a_longer_lookback_loads_nothing_twice(lake, table):
    table.sql("CREATE TABLE $t (seq int, v text); INSERT INTO $t VALUES (1, 'a'), (2, 'b'), (3, 'c')")
    table.load(by("seq"))
    table.sql("ALTER TABLE $t ADD note text DEFAULT 'x', ALTER seq TYPE bigint; INSERT INTO $t VALUES (3, 'd')")
    table.load(by("seq"), aws={"jdbc": {"lookback": 10}})
    assert lake.values("v") == [("a",), ("b",), ("c",), ("d",)]

    table.sql("ALTER TABLE $t DROP v; INSERT INTO $t VALUES (3)")
    with pytest.raises(StateError, match="no longer has v"):
        table.load(by("seq"))


def test_a_descending_watermark_starts_beyond_its_bound(lake, table):
    table.sql("CREATE TABLE $t (day date); INSERT INTO $t VALUES ('2026-01-09'), ('2026-01-08'), ('2026-01-07')")
    source = by("cf_src.day", sort_order="desc", initial_value="2026-01-09")
    no_lookback = {"jdbc": {"lookback": "0 days"}}
    table.load(source, aws=no_lookback)
    table.sql("INSERT INTO $t VALUES ('2026-01-06'), ('2026-01-08')")
    table.load(source, aws=no_lookback)
    assert lake.values("day(day)") == [(6,), (7,), (8,)]


def test_a_partitioned_query_is_evaluated_once_and_only_from_the_watermark(lake, table):
    table.sql("CREATE SEQUENCE $t_reads; CREATE TABLE $t AS SELECT generate_series(1, 100) AS id")
    table.sql(
        "CREATE FUNCTION $t_count(int) RETURNS int STABLE LANGUAGE sql AS $$ SELECT $1 + 0 * nextval('$t_reads') $$"
    )
    source = {
        "query": f"SELECT id, {table.name}_count(id) AS n FROM {table.name} -- every row",
        "read": {"partition_column": "id", "lower_bound": 20, "upper_bound": 60, "num_partitions": 3},
        **by("id", predicate="id <> {watermark}", watermark_value="50"),
    }
    keyed = {"mode": "upsert", "merge_keys": ["id"]}
    assert table.load(source, **keyed)["rows_written"] == 99
    table.sql("INSERT INTO $t VALUES (101)")
    assert table.load(source, **keyed)["rows_written"] == 1
    # The second run reads the row at the watermark, and the new one.
    assert table.sql("SELECT last_value FROM $t_reads") == "101"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (by("nope"), "no column named 'nope'; the rows have id"),
        (by("id", initial_value="soon"), "'soon' is not a int"),
        ({"table": "absent"}, 'relation "absent" does not exist'),
        ({"options": {"driver": "com.example.Driver"}}, "no JDBC driver"),
    ],
)
def test_a_wrong_contract_is_explained(table, source, message):
    table.sql("CREATE TABLE $t (id int)")
    with pytest.raises(ContractForgeError, match=message):
        table.load(source)


def test_a_database_that_is_down_may_be_retried_and_its_url_stays_secret(lake, table):
    with pytest.raises(SourceUnavailableError, match="connection_names"):
        table.load(login={"url": f"jdbc:postgresql://127.0.0.1:{free_port()}/postgres?password={PASSWORD}"})
    assert PASSWORD not in str(lake.evidence("errors") + lake.evidence("runs"))
