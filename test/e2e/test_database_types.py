"""Every ordinary column type of PostgreSQL and MySQL, against real servers."""

import json

import pytest
from servers.mariadb import mariadb_server

AUTH = {"username": "{{ secret:db/username }}", "password": "{{ secret:db/password }}"}
UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"

# The column's type, a value in the database's SQL, the type that is stored, and the stored value as text.
POSTGRES = [
    ("smallint", "-32768", "int", "-32768"),
    ("integer", "2147483647", "int", "2147483647"),
    ("bigint", "9223372036854775807", "bigint", "9223372036854775807"),
    ("oid", "4294967295", "decimal(20,0)", "4294967295"),
    ("real", "0.1", "float", "0.1"),
    ("real", "'NaN'", "float", "NaN"),
    ("double precision", "0.30000000000000004", "double", "0.30000000000000004"),
    ("double precision", "'-Infinity'", "double", "-Infinity"),
    ("numeric(12,2)", "1234567890.12", "decimal(12,2)", "1234567890.12"),
    ("numeric", "1.5", "decimal(38,18)", "1.500000000000000000"),
    ("money", "1234.56", "string", "$1,234.56"),
    ("boolean", "true", "boolean", "true"),
    ("bit(1)", "B'1'", "boolean", "true"),
    ("bit(4)", "B'0101'", "binary", "0101"),
    ("varbit", "B'0101'", "string", "0101"),
    ("char(4)", "'ab'", "string", "ab  "),
    ("varchar(9)", "' æ😀 '", "string", " æ😀 "),
    ("text", "''", "string", ""),
    ("bytea", "'hi'", "binary", "hi"),
    ("date", "'0001-01-01'", "date", "0001-01-01"),
    ("date", "'9999-12-31'", "date", "9999-12-31"),
    ("timestamp", "'0001-01-01 00:00:00'", "timestamp", "0001-01-01 00:00:00"),
    ("timestamp", "'9999-12-31 23:59:59.999999'", "timestamp", "9999-12-31 23:59:59.999999"),
    ("timestamptz", "'1969-12-31 20:59:59.5-03'", "timestamp", "1969-12-31 23:59:59.5"),
    ("time", "'09:30:00.123456'", "string", "09:30:00.123456"),
    ("time", "'24:00'", "string", "24:00:00"),
    ("timetz", "'09:30:00.5+02'", "string", "09:30:00.5+02"),
    ("interval", "'1 month 2.5 seconds'", "string", "1 mon 00:00:02.5"),
    ("uuid", f"'{UUID}'", "string", UUID),
    ("json", """'{"a": 1.10}'""", "string", '{"a": 1.10}'),
    ("jsonb", "'[1e2]'", "string", "[100]"),
    ("xml", "'<a/>'", "string", "<a/>"),
    ("inet", "'192.0.2.1/24'", "string", "192.0.2.1/24"),
    ("macaddr", "'08:00:2b:01:02:03'", "string", "08:00:2b:01:02:03"),
    ("point", "'(1,2)'", "string", "(1,2)"),
    ("int4range", "'[1,3)'", "string", "[1,3)"),
    ("tsvector", "'a b'", "string", "'a' 'b'"),
    ("$t_mood", "'glad'", "string", "glad"),
    ("integer[]", "'{1,NULL}'", "array<int>", "[1, null]"),
    ("smallint[]", "'{}'", "array<int>", "[]"),
    ("text[]", "'{a,b}'", "array<string>", "[a, b]"),
    ("char(2)[]", "'{a}'", "array<string>", "[a ]"),
    ("numeric(5,2)[]", "'{1.5}'", "array<decimal(5,2)>", "[1.50]"),
    ("date[]", "'{2026-01-05}'", "array<date>", "[2026-01-05]"),
    ("timestamptz[]", "'{2026-01-05T10:00:00.123456Z}'", "array<timestamp>", "[2026-01-05 10:00:00.123456]"),
    ("time[]", "'{09:30:00.5}'", "array<string>", "[09:30:00.5]"),
    ("jsonb[]", "ARRAY['1'::jsonb]", "array<string>", "[1]"),
    ("$t_mood[]", "'{glad}'", "array<string>", "[glad]"),
]
MYSQL = [
    ("tinyint(1)", "-1", "int", "-1"),
    ("boolean", "2", "int", "2"),
    ("tinyint unsigned", "255", "int", "255"),
    ("smallint unsigned", "65535", "int", "65535"),
    ("mediumint", "-8388608", "int", "-8388608"),
    ("int", "-2147483648", "int", "-2147483648"),
    ("int unsigned", "4294967295", "bigint", "4294967295"),
    ("int(5) zerofill", "42", "bigint", "42"),
    ("bigint", "9223372036854775807", "bigint", "9223372036854775807"),
    ("bigint unsigned", "18446744073709551615", "decimal(20,0)", "18446744073709551615"),
    ("decimal(12,2)", "1234567890.12", "decimal(12,2)", "1234567890.12"),
    ("decimal(60,2)", "1.5", "decimal(38,2)", "1.50"),
    ("float", "1234567.5", "double", "1234567.5"),
    ("float", "0.1", "double", "0.1"),
    ("double", "0.30000000000000004", "double", "0.30000000000000004"),
    ("bit(1)", "1", "boolean", "true"),
    ("bit(12)", "2049", "bigint", "2049"),
    ("bit(64)", "18446744073709551615", "decimal(20,0)", "18446744073709551615"),
    ("char(4)", "'ab'", "string", "ab"),
    ("varchar(9)", "' æ😀 '", "string", " æ😀 "),
    ("longtext", "''", "string", ""),
    ("varbinary(4)", "'hi'", "binary", "hi"),
    ("blob", "'hi'", "binary", "hi"),
    ("enum('sad', 'glad')", "'sad'", "string", "sad"),
    ("set('a', 'b', 'c')", "'a,b'", "string", "a,b"),
    ("json", "'[1]'", "string", "[1]"),
    ("date", "'0001-01-01'", "date", "0001-01-01"),
    ("datetime(6)", "'9999-12-31 23:59:59.999999'", "timestamp", "9999-12-31 23:59:59.999999"),
    ("timestamp(3) NULL", "'2026-01-05 10:00:00.5'", "timestamp", "2026-01-05 10:00:00.5"),
    ("time(6)", "'09:30:00.123456'", "string", "09:30:00.123456"),
    ("time", "'-838:59:59'", "string", "-838:59:59"),
    ("year", "2026", "int", "2026"),
]


class Database:
    def __init__(self, lake, server):
        self.lake, self.server = lake, server

    def sql(self, script):
        self.server.sql(script.replace("$t", self.lake.database))

    def load(self, source=None, **fields):
        source = {"type": "jdbc", "url": "{{ secret:db/url }}", "auth": AUTH, **(source or {})}
        relation = {} if "query" in source else {"table": self.lake.database}
        contract = {"source": {**source, **relation}, "mode": "overwrite", **fields}
        return self.lake.run(contract, secrets={"db": json.dumps(self.server.login)})

    def quarantined(self, column):
        return sorted(json.loads(row["record_payload"])[column] for row in self.lake.evidence("quarantine"))

    def check_types(self, columns):
        names = [f"c{index}" for index in range(len(columns))]
        self.sql(f"""
            CREATE TABLE $t ({", ".join(f"{name} {column[0]}" for name, column in zip(names, columns, strict=True))});
            INSERT INTO $t VALUES ({", ".join(column[1] for column in columns)}), ({", ".join(["NULL"] * len(names))})
        """)
        self.load()
        types = [kind for _, kind in self.lake.spark.table(self.lake.name()).dtypes]
        values, nulls = self.lake.values(*(f"string({name})" for name in names))
        found = [(c[0], c[1], kind, value) for c, kind, value in zip(columns, types, values, strict=True)]
        assert "\n".join(str(each) for each in found if each not in columns) == ""
        assert set(nulls) == {None}


@pytest.fixture(scope="module")
def mariadb():
    with mariadb_server() as server:
        yield server


@pytest.fixture
def mysql(lake, mariadb):
    return Database(lake, mariadb)


@pytest.fixture
def pg(lake, postgres):
    return Database(lake, postgres)


def test_every_postgres_type_is_stored_as_it_is(pg):
    pg.sql("CREATE TYPE $t_mood AS ENUM ('glad')")
    pg.check_types(POSTGRES)


def test_every_mysql_type_is_stored_as_it_is(mysql):
    mysql.check_types(MYSQL)


def test_a_postgres_value_without_a_place_is_quarantined_alone_and_loads_as_text(lake, pg):
    odd = {
        "day": ["infinity", "-infinity", "0044-03-15 BC", "10000-01-01", "1582-10-10"],
        "at": ["infinity"],
        "amount": ["NaN"],
    }
    pg.sql(
        """CREATE TABLE $t (day date, at timestamptz, amount numeric(9,2), "it's \\ ""odd"" å" date);
        INSERT INTO $t VALUES ('2026-01-05', '2026-01-05 10:00Z', 1.5, NULL), (NULL, NULL, NULL, 'infinity');"""
        + "".join(f"INSERT INTO $t ({name}) VALUES ('{value}');" for name, values in odd.items() for value in values)
    )
    pg.load()
    assert lake.values("string(day)", "string(at)", "string(amount)") == [("2026-01-05", "2026-01-05 10:00:00", "1.50")]
    payloads = [json.loads(row["record_payload"]) for row in lake.evidence("quarantine")]
    sent = [{name: value} for name, values in odd.items() for value in values] + [{'it\'s \\ "odd" å': "infinity"}]
    assert sorted(payloads, key=str) == sorted(sent, key=str)

    pg.load({"read": {"schema": "day STRING, at STRING, amount STRING"}}, target={"table": "texts"})
    stored = {value for row in lake.values("day", "at", "amount", table="texts") for value in row}
    assert stored == {None, "2026-01-05", "2026-01-05 10:00:00", "1.50", *odd["day"], "NaN"}


def test_a_postgres_array_that_doesnt_fit_is_quarantined_and_loads_once_it_is_declared(lake, pg):
    pg.sql("""
        CREATE TABLE $t (id int, grid int[], fine numeric[], days date[]);
        INSERT INTO $t VALUES (1, NULL, '{1.5}', '{}'), (2, '{{1,2},{3,4}}', NULL, NULL),
                              (3, NULL, '{0.1234567890123456789}', NULL), (4, NULL, NULL, '{infinity}')
    """)
    pg.load()
    assert (lake.values("id"), pg.quarantined("id")) == ([(1,)], [2, 3, 4])
    schema = "grid ARRAY<ARRAY<INT>>, fine ARRAY<DECIMAL(20,19)>, days ARRAY<STRING>"
    pg.load({"read": {"schema": schema}}, target={"table": "declared"})
    shown = "coalesce(string(grid), string(fine), string(days))"
    assert lake.values("id", shown, table="declared")[1:] == [
        (2, "[[1, 2], [3, 4]]"),
        (3, "[0.1234567890123456789]"),
        (4, "[infinity]"),
    ]


def test_postgres_money_and_times_take_the_declared_type(lake, pg):
    pg.sql("""
        CREATE TABLE $t (price money, fee money, opens time);
        INSERT INTO $t VALUES (1234.56, -0.5, '09:30:00.123456')
    """)
    cast = {"cost": "DOUBLE", "opens": "TIMESTAMP"}
    pg.load({"read": {"schema": "price DECIMAL(12,2)"}}, column_mapping={"fee": "cost"}, transform={"cast": cast})
    assert lake.values("string(price)", "cost", "string(opens)") == [("1234.56", -0.5, "1970-01-01 09:30:00.123456")]


def test_a_filter_still_runs_in_the_database(lake, pg):
    pg.sql("""
        CREATE SEQUENCE $t_reads;
        CREATE FUNCTION $t_count(int) RETURNS int STABLE LANGUAGE sql AS $$ SELECT $1 + 0 * nextval('$t_reads') $$;
        CREATE TABLE $t AS SELECT id, DATE '2026-01-01' + id AS day FROM generate_series(1, 100) id
    """)
    query = f"SELECT *, {lake.database}_count(id) AS n FROM {lake.database}"
    assert pg.load({"query": query}, filter_expression="day < DATE '2026-01-04'")["rows_written"] == 2
    assert pg.server.sql(f"SELECT last_value FROM {lake.database}_reads") == "2"


def test_a_mysql_zero_date_is_quarantined_alone_and_loads_as_text(lake, mysql):
    odd = ["0000-00-00 00:00:00", "2026-00-00 00:00:00", "2026-02-30 00:00:00"]
    values = ", ".join(f"('{value}', NULL)" for value in [*odd, "2026-01-05 10:00:00"])
    mysql.sql(f'CREATE TABLE $t (at datetime NOT NULL, `a\\"å` date); INSERT INTO $t VALUES {values}')
    mysql.load()
    assert (lake.values("string(at)"), mysql.quarantined("at")) == ([("2026-01-05 10:00:00",)], odd)
    assert "'at' is no day of the calendar. Declare the column STRING" in lake.evidence("quarantine")[0]["reason"]
    assert mysql.load({"read": {"schema": "at STRING"}}, target={"table": "texts"})["rows_written"] == 4


def test_a_mysql_tinyint_is_a_boolean_only_if_it_is_declared_and_0_or_1(lake, mysql):
    mysql.sql("CREATE TABLE $t (flag tinyint(1)); INSERT INTO $t VALUES (0), (1), (2), (-1)")
    mysql.load({"read": {"schema": "flag INT"}}, target={"table": "numbers"})
    assert lake.values("flag", table="numbers") == [(-1,), (0,), (1,), (2,)]
    mysql.load(transform={"cast": {"flag": "BOOLEAN"}})
    assert (lake.values("flag"), mysql.quarantined("flag")) == ([(False,), (True,)], ["-1", "2"])


@pytest.mark.parametrize("server", ["pg", "mysql"])
def test_a_single_bit_is_a_number_if_it_is_declared_one(lake, server, request):
    database = request.getfixturevalue(server)
    database.sql("CREATE TABLE $t (flag bit(1)); INSERT INTO $t VALUES (B'0'), (B'1')")
    database.load(transform={"cast": {"flag": "INT"}})
    assert lake.values("flag") == [(0,), (1,)]


def test_a_table_keeps_the_types_that_an_earlier_release_gave_it(lake, mysql):
    lake.load("active, built, opens", "(true, DATE '2000-01-01', TIMESTAMP '1970-01-01 00:00:00')", mode="overwrite")
    mysql.sql("""
        CREATE TABLE $t (flag tinyint(1), built year, opens time(6));
        INSERT INTO $t VALUES (0, 2026, '09:30:00.123456'), (1, NULL, '-01:00:00'), (2, 2026, NULL)
    """)
    mysql.load(column_mapping={"flag": "active"})
    assert lake.values("active", "string(built)", "string(opens)") == [
        (False, "2026-01-01", "1970-01-01 09:30:00.123456"),
        (True, None, "1969-12-31 23:00:00"),
    ]
    assert mysql.quarantined("flag") == ["2"]


def test_a_mysql_timestamp_is_its_instant_whatever_the_servers_zone(lake, mysql):
    mysql.sql("CREATE TABLE $t (at timestamp); INSERT INTO $t VALUES (FROM_UNIXTIME(1767225600))")
    mysql.sql("SET GLOBAL time_zone = '+02:00'")
    try:
        mysql.load()
    finally:
        mysql.sql("SET GLOBAL time_zone = SYSTEM")
    assert lake.values("string(at)") == [("2026-01-01 00:00:00",)]
