"""Random declared types, the types in which a source might send them, and values of those."""

from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

from value_oracle import SpelledTime

NUMBERS = ["string", "bigint", "double", "decimal(30,10)"]
# For each declared type, the types that it may be sent in.
SENT_AS = {
    **dict.fromkeys(["smallint", "int", "bigint", "float", "double"], (*NUMBERS, *NUMBERS, "boolean")),
    **dict.fromkeys(["decimal(9,2)", "decimal(38,12)"], NUMBERS),
    "boolean": ["string", "boolean", "bigint", "double"],
    **dict.fromkeys(["date", "timestamp"], ("string", "string", "date", "timestamp", "bigint", "double")),
    "varchar(6)": ["string", "bigint", "boolean"],
    "string": [*NUMBERS, "boolean", "date", "timestamp", ("array", "string"), ("struct", {"n": "decimal(30,10)"})],
}
NAMES = ["lon", "lat", "userId", "Amount", "v", "key", "value", "bad"]
WHOLES = [0, 1, -1, 2, 32768, 2**24 + 1, 2**31, -(2**31), 2**53, 2**53 + 1, 2**63 - 1, -(2**63), 1767225600000]
WORDS = ["1,5", "12f", "5 x", "0x1F", "-", "1e999", "1e50", "5.0", "1E3", " 7 ", "+.5", "007", "true", "No", "null!"]
WORDS += ["04/03/2026", "2026-02-30", "1234-5", "2026-01-05 x", "2026-06-01 10:00 IST", 'a"b\\', "a, 1.50", "æ😀", "{'"]
SPELLINGS = ["%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%d-%b-%Y", "%a, %d %b %Y"]


def ddl(kind):
    if isinstance(kind, str):
        return kind
    container, inner = kind
    if container == "struct":
        return f"struct<{', '.join(f'`{name}`: {ddl(each)}' for name, each in inner.items())}>"
    return f"array<{ddl(inner)}>" if container == "array" else f"map<string, {ddl(inner)}>"


def types(random, depth):
    """A declared type, and a sent one whose fields differ in type, order, letter case and presence."""
    container = random.choice(["struct", "struct", "array", "map"]) if depth else None
    if container is None:
        declared = random.choice(list(SENT_AS))
        return declared, random.choice(SENT_AS[declared])
    if container != "struct":
        declared, sent = types(random, depth - 1)
        return (container, declared), (container, sent) if random.random() < 0.95 else "bigint"
    fields = {name: types(random, random.randrange(depth)) for name in random.sample(NAMES, random.randint(1, 3))}
    spell = [str, str.upper, str.lower]
    sent = [(random.choice(spell)(name), kind) for name, (_, kind) in fields.items() if random.random() < 0.9]
    sent = random.sample([*sent, ("extra", "double")], len(sent) + 1)
    return ("struct", {name: kind for name, (kind, _) in fields.items()}), ("struct", dict(sent))


def value(random, sent, declared):
    """Mostly one that suits the declared type, so that deep values are not all quarantined."""
    if random.random() < 0.1:
        return None
    if isinstance(sent, str):
        return _scalar(random, sent, declared)
    container, inner = sent
    wanted = declared[1] if isinstance(declared, tuple) else None
    if container == "struct":
        fields = {name.lower(): kind for name, kind in (wanted or {}).items()}
        return {name: value(random, kind, fields.get(name.lower())) for name, kind in inner.items()}
    items = [value(random, inner, wanted) for _ in range(random.randrange(3))]
    return items if container == "array" else dict(zip(random.sample(["a", "A", "1.50", 'q"'], 2), items, strict=False))


def _scalar(random, sent, declared):
    is_time = declared in ("date", "timestamp")
    if sent == "boolean":
        return random.random() < 0.5
    if sent in ("date", "timestamp"):
        time = _moment(random, UTC)
        return time.date() if sent == "date" else time
    if sent == "string":
        if random.random() < 0.25:
            return random.choice(WORDS)
        if is_time and random.random() < 0.8:
            return _spelled(random)
        return str(_scalar(random, random.choice(NUMBERS[1:]), declared))
    digits = {"boolean": 0, "date": 9.8, "timestamp": 9.8}.get(str(declared), random.choice([2, 4, 7, 15]))
    whole = random.randint(-int(10**digits), int(10**digits))
    if sent == "bigint":
        return random.choice(WHOLES) if random.random() < 0.2 else whole
    fraction = Decimal(random.choice([0, 0, 5 * 10**9, 5 * 10**7, random.randrange(10**6, 10**10)])).scaleb(-10)
    return float(whole + fraction) if sent == "double" else whole + fraction


def _moment(random, zone):
    start = datetime(random.choice([1900, 1969, 2026, 9000]), 1, 1, tzinfo=zone)
    return start + timedelta(seconds=random.randrange(10**9), microseconds=random.choice([0, 500000, 123456]))


def _spelled(random):
    zone, mark = random.choice([(0, ""), (0, "Z"), (0, " UTC"), (330, "%z"), (-480, " %z")])
    time = _moment(random, timezone(timedelta(minutes=zone)))
    day = random.choice(SPELLINGS)
    clock = random.choice([" %H:%M:%S.%f", "T%H:%M:%S.%f789", " %I:%M:%S.%f %p"])
    if random.random() < 0.3:
        time, clock, mark = time.replace(hour=0, minute=0, second=0, microsecond=0, tzinfo=UTC), "", ""
    text = SpelledTime(time.strftime(day + clock + mark))
    text.time = time
    return text
