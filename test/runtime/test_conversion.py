"""Each case reads {(source type, declared type): {value: what is stored}}."""

import pytest

from contractforge_runner.prepare import convert
from converting import REJECTED, converted, faulty_columns, prepared


def check(lake, cases, formats=None):
    found = converted(lake, cases, formats)
    wrong = [
        (pair, value, found[pair][value], wanted)
        for pair, values in cases.items()
        for value, wanted in values.items()
        if found[pair][value] != wanted
    ]
    assert not wrong, "\n".join(map(str, wrong))


def rejected(*values):
    return dict.fromkeys(values, REJECTED)


@pytest.fixture(params=["each column alone", "columns together"])
def any_width(request, monkeypatch):
    if request.param == "columns together":
        monkeypatch.setattr(convert, "MANY_COLUMNS", 0)


@pytest.mark.every_engine
def test_the_whole_text_must_be_the_number(lake):
    check(lake, {
        ("STRING", "INT"): {
            " 5 ": "5", "+5": "5", "5.0": "5", "1e3": "1000", "1.50E1": "15", "-0.0": "0", "": None, " \t": None,
            **rejected("5.7", "0.1", "5.00000000000000000000000001", "1e-30", "2147483648", "1,000", "5x", "-", "true"),
        },
        ("STRING", "BIGINT"): {"9223372036854775807.0": "9223372036854775807", **rejected("9223372036854775808")},
        ("STRING", "DECIMAL(9,2)"): {
            "1.5": "1.50", "1.005": "1.01", "1e2": "100.00", ".5": "0.50",
            **rejected("1,5", "1 000", "10000000", "1e-999999999", "NaN", "5d", "1.2.3"),
        },
        ("STRING", "DOUBLE"): {
            "0.1": "0.1", "1e300": "1.0E300", "NaN": "NaN", "-inf": "-Infinity", " 2 ": "2.0",
            "9007199254740992": "9.007199254740992E15", "1" + "0" * 22: "1.0E22",
            **rejected("12f", "12d", "0x1p3", "1e999", "9007199254740993", "9223372036854775807", "1,5"),
        },
        ("STRING", "FLOAT"): {"0.1": "0.1", "16777216": "1.6777216E7", **rejected("1e50", "16777217", "12f")},
        ("STRING", "BOOLEAN"): {"TRUE": "true", "no": "false", "1": "true", "0.0": "false", **rejected("2", "ja")},
        ("STRING", "VARCHAR(3)"): {"NOK": "NOK", "æøå": "æøå", " ": " ", **rejected("Norwegian")},
    })  # fmt: skip


@pytest.mark.every_engine
def test_a_typed_value_converts_only_without_loss(lake):
    check(lake, {
        ("DOUBLE", "BIGINT"): {"5": "5", ("pow(2, 60)",): str(2**60), **rejected("5.7", "NaN", ("pow(2, 63)",))},
        ("DECIMAL(9,2)", "INT"): {"5.00": "5", **rejected("5.70")},
        ("BIGINT", "INT"): {"7": "7", **rejected("5000000000")},
        ("BIGINT", "DOUBLE"): {str(2**53): "9.007199254740992E15", **rejected(str(2**53 + 1))},
        ("DOUBLE", "FLOAT"): {"0.1": "0.1", "Infinity": "Infinity", **rejected("1e50")},
        ("DOUBLE", "DECIMAL(9,2)"): {"1.005": "1.01", **rejected("NaN", "1e50")},
        ("INT", "BOOLEAN"): {"0": "false", "1": "true", **rejected("2", "-1")},
        **{("BOOLEAN", number): rejected("true") for number in ("INT", "DOUBLE", "DECIMAL(9,2)")},
        ("DOUBLE", "STRING"): {"12345678.9": "12345678.9", "4712345678": "4712345678.0", "0.0001": "0.0001"},
        ("DECIMAL(20,10)", "STRING"): {"0": "0.0000000000"},
        ("BINARY", "STRING"): {"æ": "æ", **rejected(("X'ff00'",))},
        ("TIMESTAMP", "DATE"): {"2026-01-05 23:00:00": "2026-01-05", **rejected("+10000-01-01")},
        ("DATE", "TIMESTAMP_NTZ"): {"2026-01-05": "2026-01-05 00:00:00", **rejected("0000-12-31")},
        ("BIGINT", "TIMESTAMP"): {"1767225600": "2026-01-01 00:00:00", **rejected("1767225600000", "2026", "0")},
        ("DOUBLE", "TIMESTAMP"): {"1767225600.25": "2026-01-01 00:00:00.25"},
        ("TIMESTAMP", "BIGINT"): rejected("2026-01-05 23:00:00"),
        ("ARRAY<INT>", "INT"): rejected(("array(1)",)),
    })  # fmt: skip


@pytest.mark.every_engine
def test_a_time_loads_if_its_spelling_has_one_meaning(lake):
    days = ["2026-03-04", "2026/3/4", "2026.03.04", "4 Mar 2026", "04-MAR-2026", "March 4th, 2026", "04MAR2026"]
    days += ["2026-Mar-04", "Wednesday, 4 March 2026", "20260304", " 2026-03-04 ", "2026-03-04T23:30:00-05:00"]
    moments = ["2026-06-01 09:00:00", "2026-06-01T09:00Z", "2026-06-01T10:00:00+01:00", "2026-06-01 10:00:00 +0100"]
    moments += ["2026-06-01 10:00:00+01", "2026-06-01 10:00 Europe/London", "Mon, 01 Jun 2026 09:00:00 GMT"]
    moments += ["Jun 1, 2026 9:00 AM", "Mon Jun 01 09:00:00 +0000 2026", "01/Jun/2026:11:00:00 +0200", "1780304400"]
    moments += ["20260601T090000Z", "2026-06-01T10:00+01:00[Europe/London]", "2026-06-01 10:00:00 +0100 BST"]
    unclear = ["04/03/2026", "04-MAR-26", "2026-01-05 garbage", "1234-5", "2026", "260131", "10:30", "2026-02-30"]
    unclear += ["0000-01-01", "+12026-01-01", "Tue, 4 Mar 2026", "2026-06-01 10:00:00 BST", "2026-01-05T25:00:00"]
    unclear += ["1767225600000", "today", "2026-10-25 01:30 Europe/London", "2026-03-29 01:30 Europe/London"]
    times = {
        **dict.fromkeys(moments, "2026-06-01 09:00:00"),
        "2026-06-01T09:00:00.1234567Z": "2026-06-01 09:00:00.123456",
        "2026-06-01 09:00:00,5": "2026-06-01 09:00:00.5",
        "2026/06/01 12:05 am": "2026-06-01 00:05:00",
        "9999-12-31 23:59:59": "9999-12-31 23:59:59",
        "0001-01-01": "0001-01-01 00:00:00",
        **rejected(*unclear, "20260304", "9999-12-31T23:00:00-05:00", "0001-01-01T00:00:00+01:00"),
    }
    check(lake, {
        ("STRING", "DATE"): {**dict.fromkeys(days, "2026-03-04"), "9999-12-31": "9999-12-31", **rejected(*unclear)},
        ("STRING", "TIMESTAMP"): times,
        ("STRING", "TIMESTAMP_NTZ"): times,
    })  # fmt: skip


@pytest.mark.every_engine
def test_nested_values_convert_by_name_at_every_depth(lake):
    check(lake, {
        ("STRUCT<lat: DOUBLE, LON: STRING, more: INT>", "STRUCT<lon: DOUBLE, lat: DOUBLE, alt: INT>"): {
            ("struct(52.5, '13.4', 1)",): '{"lon":13.4,"lat":52.5,"alt":null}',
            **rejected(("struct(52.5, '13,4', 1)",)),
        },
        ("ARRAY<STRING>", "ARRAY<INT>"): {("array('1', NULL, '')",): "[1,null,null]", **rejected(("array('1', 'x')",))},
        ("MAP<STRING, STRING>", "MAP<INT, INT>"): {
            ("map('1', '2')",): '{"1":2}',
            **rejected(("map('1', '2', '01', '3')",), ("map('', '2')",), ("map('1', 'x')",)),
        },
        ("MAP<STRING, INT>", "STRUCT<a: STRING>"): {("map('A', 1, 'b', 2)",): '{"a":"1"}'},
        ("STRUCT<a: INT, b: STRING>", "MAP<STRING, STRING>"): {("struct(1, 'x')",): '{"a":"1","b":"x"}'},
        ("ARRAY<STRING>", "STRING"): {("array('a, b', 'c')",): '["a, b","c"]'},
        ("INT", "ARRAY<INT>"): rejected("1"),
    })  # fmt: skip


@pytest.mark.every_engine
def test_json_text_converts_with_keys_in_any_case_and_every_digit(lake):
    exact = "12345678901234567.8901"
    check(lake, {
        ("STRING", "STRUCT<u: STRUCT<userId: STRING>, ds: ARRAY<DECIMAL(22,4)>, b: BINARY>"): {
            f'{{"U": {{"USERID": 1.10}}, "Ds": [{exact}, "2", null], "b": "aGk=", "x": 1, "X": 2}}':
                f'{{"u":{{"userId":"1.10"}},"ds":[{exact},2.0000,null],"b":"aGk="}}',
            '{"u": null, "U": {}}': '{"u":{"userId":null},"ds":null,"b":null}',
            '{"u": {"\\u0055serId": "e"}}': '{"u":{"userId":"e"},"ds":null,"b":null}',
            '{"u": "{\\"userId\\": 2}", "ds": ""}': '{"u":{"userId":"2"},"ds":null,"b":null}',
            " null ": None,
            "": None,
            **rejected('{"u": {"userid": "a", "userId": "b"}}', '{"ds": ["1,5"]}', '{"ds": 1}', '{"u": []}', "[]", "5"),
            **rejected('{"u": ', '{"b": "?"}', "{} x", "{}{}", "{},{}", '{}],"x":[1', '{"ds": [01.5]}', '{"x": [1,}'),
        },
        ("STRING", "MAP<STRING, STRING>"): {
            f'{{"K": {{"n": [{exact}, 1e3, -2], "s": "1.5 \\" 2.5"}}, "k": true, "z": NaN}}':
                f'{{"K":"{{\\"n\\":[{exact},1e3,-2],\\"s\\":\\"1.5 \\\\\\" 2.5\\"}}","k":"true","z":"NaN"}}',
            **rejected('{"a": 1, "a": 2}'),
        },
        ("BINARY", "ARRAY<INT>"): {"[1, 2.0]": "[1,2]", "[]": "[]", **rejected("[1.5]", "[[1]]")},
    })  # fmt: skip


def test_a_type_may_nest_deeply(lake):
    kind, sent, stored = "INT", "1.0", "1"
    for _ in range(5):
        kind, sent, stored = f"ARRAY<STRUCT<a: {kind}>>", f'[{{"A":{sent}}}]', f'[{{"a":{stored}}}]'
    check(lake, {("STRING", kind): {sent: stored, stored: stored, **rejected(sent.replace("1.0", "1.5"))}})


@pytest.mark.every_engine
def test_each_of_many_fields_keeps_its_own_value(lake):
    kind = f"STRUCT<{', '.join(f'{name}: INT' for name in 'abcdef')}, t: STRING>"
    stored = '{"a":1,"b":null,"c":null,"d":4,"e":null,"f":6,"t":"x"}'
    sent = '{"f": 6, "d": "4", "c": "", "a": 1, "t": "x"}'
    check(lake, {("STRING", kind): {sent: stored, sent.upper().replace("X", "x"): stored, **rejected('{"e": 0.5}')}})


def test_formats_reach_nested_fields_and_leave_real_numbers_alone(lake):
    formats = {
        "": {"decimal_separator": ",", "group_separator": "."},
        ".day": {"date": "dd/MM/yyyy"},
        ".at": {"unit": "milliseconds"},
        ".zoned": {"timestamp": "dd.MM.yyyy HH:mm z"},
    }
    shown = '{{"n":[{}],"day":{},"at":{},"zoned":{}}}'.format
    cases = {
        '{"n": ["1.234,5", 1.234], "day": "04/03/2026"}': shown("1234.500,1.234", '"2026-03-04"', "null", "null"),
        '{"n": [], "at": -1, "zoned": "01.01.2026 01:00 CET"}': shown(
            "", "null", '"1969-12-31T23:59:59.999Z"', '"2026-01-01T00:00:00.000Z"'
        ),
        **rejected('{"n": ["1.5"]}', '{"at": 1767225600000000}', '{"zoned": "01.01.2026 01:00 IST"}'),
    }
    kind = "STRUCT<n: ARRAY<DECIMAL(9,3)>, day: DATE, at: TIMESTAMP, zoned: TIMESTAMP>"
    check(lake, {("STRING", kind): cases}, formats)


def test_each_of_many_columns_keeps_its_own_value_and_fault(lake, any_width):
    frame = lake.spark.sql("SELECT '1' AS a, 'x' AS b, '3' AS c, 4.5 AS d, '[5]' AS e, '[y]' AS f")
    casts = {**dict.fromkeys("abcd", "INT"), **dict.fromkeys("ef", "ARRAY<INT>")}
    [row] = prepared(lake, frame, transform={"cast": casts}).collect()
    assert (row[:6], faulty_columns(row)) == ((1, None, 3, None, [5], None), {"b", "d", "f"})


def test_shape_keeps_what_was_sent(lake):
    frame = lake.spark.sql(
        """SELECT CAST(NULL AS ARRAY<INT>) AS none, array(TIMESTAMP '2026-01-01 00:00:00.123456Z') AS times,
        '"a"' AS word, 'null' AS nothing, '{"userId": "p"}' AS user"""
    )
    parsed = {"word": "STRING", "nothing": "INT", "user": "userid STRING"}
    shape = {
        "parse_json": [{"column": name, "schema": schema} for name, schema in parsed.items()],
        "arrays": [{"path": "none", "mode": "size"}, {"path": "times", "mode": "to_json"}],
    }
    [row] = prepared(lake, frame, shape=shape).collect()
    assert tuple(row) == (None, '["2026-01-01T00:00:00.123456Z"]', "a", None, ("p",), "")


@pytest.mark.every_engine
def test_json_is_judged_alike_on_both_sides_of_what_counts_as_plainly_written(lake):
    def of(kind, values):
        cases = {f'{{"a":{sent},"other":1.5}}': found and f'{{"a":{found}}}' for sent, found in values.items()}
        return {("STRING", f"STRUCT<a: {kind}>"): {text: found or REJECTED for text, found in cases.items()}}

    check(lake, {
        **of("INT", {"999999999": "999999999", "2147483648": None, "5.7": None, "01": None, "null": "null"}),
        **of("DECIMAL(4,2)", {"-99.99": "-99.99", "1.005": "1.01", "99.999": None, "100": None, '"1,5"': None}),
        **of("DOUBLE", {"0.1": "0.1", "-0.0": "-0.0", "9007199254740993": None}),
        **of("DATE", {'"2026-02-28"': '"2026-02-28"', '"2026-02-30"': None, '"0000-01-01"': None}),
        **of("TIMESTAMP", {'"2026-01-05T10:00:00+02:00"': '"2026-01-05T08:00:00.000Z"', '"2026-01-05T25:00:00"': None}),
        **of("STRING", {'"x\\"y"': '"x\\"y"', "1.50": '"1.50"', '"x","A":"y"': None, '"x"}{"a":"y"': None}),
        **of("ARRAY<BOOLEAN>", {"[true, null]": "[true,null]", "[true,]": None, "[2]": None}),
    })  # fmt: skip
