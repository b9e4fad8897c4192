"""Follows columns through the plan that Spark's analyzer has resolved."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame

from contractforge_runner.plan.tables import CATALOG

# `database.table`, or the empty string for the step's own source, and a column.
Column = tuple[str, str]

_ATTRIBUTE = re.compile(r"(.*)#(\d+)L?", re.DOTALL)
_SUBQUERY = re.compile(r"(?:scalar-subquery|exists|list)#\d+")

_NAMED_EXPRESSIONS = {"Project": "projectList", "Aggregate": "aggregateExpressions", "Window": "windowExpressions"}
_CHOOSING_ROWS = {"Filter", "Join", "Sort", "Aggregate"}

# Expressions whose result is the value of one of their operands, and which operands those can be.
_KEEPING = {
    **dict.fromkeys(["Alias", "Cast", "Lower", "Upper", "StringTrim", "StringTrimLeft", "StringTrimRight"], slice(1)),
    **dict.fromkeys(["AggregateExpression", "WindowExpression", "Lag", "Lead", "First", "Last"], slice(1)),
    **dict.fromkeys(["AnyValue", "Max", "Min", "MaxBy", "MinBy"], slice(1)),
    **dict.fromkeys(["Coalesce", "Nvl", "NullIf"], slice(None)),
    "If": slice(1, None),
}


@dataclass(frozen=True)
class Origins:
    # A field of a struct is named by its path, as `address.street`.
    copies: frozenset[Column] = frozenset()
    # The copied columns are among these, and so are the structs of copied fields.
    columns: frozenset[Column] = frozenset()


def _merged(parts: Iterable[Origins]) -> Origins:
    parts = list(parts)
    return Origins(frozenset().union(*(p.copies for p in parts)), frozenset().union(*(p.columns for p in parts)))


def _items(sequence: Any) -> list[Any]:
    return [sequence.apply(at) for at in range(sequence.size())]


def _attributes(attributes: Any) -> list[tuple[str, str]]:
    """The name and id of each, in one call to the JVM."""
    matches = map(_ATTRIBUTE.fullmatch, attributes.mkString("\0").split("\0"))
    return [(match[1], match[2]) for match in matches if match]


def _kept(expression: Any) -> Iterator[tuple[str, str]]:
    """The id of each attribute whose values an expression can give, with a `.field` for each step into a struct."""
    kind = expression.nodeName()
    if kind == "AttributeReference":
        yield str(expression.exprId().id()), ""
    elif kind in ("GetStructField", "GetArrayStructFields"):
        whole = expression.child()
        struct = whole.dataType() if kind == "GetStructField" else whole.dataType().elementType()
        field = struct.fieldNames()[expression.ordinal()]
        yield from ((key, f"{path}.{field}") for key, path in _kept(whole))
    elif kind == "CaseWhen" or kind in _KEEPING:
        operands = _items(expression.children())
        for operand in [*operands[1::2], operands[-1]] if kind == "CaseWhen" else operands[_KEEPING[kind]]:
            yield from _kept(operand)


class Lineage:
    """The origins of each attribute seen so far. It is told of a frame, and then of each that is built on the last."""

    def __init__(self) -> None:
        self.uses: set[Column] = set()
        self._origins: dict[str, Origins] = {}
        self._common_tables: dict[int, list[Origins]] = {}
        self._last: Any = None

    def begin(self, source: DataFrame) -> None:
        self._last = source._jdf.queryExecution().analyzed()
        self._read("", self._last)

    def follow(self, rows: DataFrame) -> None:
        plan = rows._jdf.queryExecution().analyzed()
        self._visit(plan)
        self._last = plan

    def carry(self, values: DataFrame, rows: DataFrame) -> None:
        """For `rows` whose new columns only type or clean those of `values`, however involved the SQL for that is."""
        self.follow(values)
        carried = self.columns()
        self._last = rows._jdf.queryExecution().analyzed()
        for name, key in _attributes(self._last.output()):
            self._origins.setdefault(key, carried.get(name.lower(), Origins()))

    def columns(self) -> dict[str, Origins]:
        """Those of the last frame, by name in lower case."""
        return {name.lower(): self._of([key]) for name, key in _attributes(self._last.output())}

    def _of(self, keys: Iterable[str]) -> Origins:
        return _merged(self._origins.get(key, Origins()) for key in keys)

    def _referenced(self, tree: Any) -> Origins:
        return self._of(key for _, key in _attributes(tree.references()))

    def _outputs(self, node: Any) -> list[Origins]:
        return [self._of([key]) for _, key in _attributes(node.output())]

    def _read(self, table: str, node: Any) -> None:
        for name, key in _attributes(node.output()):
            self._origins[key] = Origins(frozenset([(table, name)]), frozenset([(table, name)]))

    def _visit(self, node: Any) -> None:
        if node.equals(self._last):
            return
        kind, children, subqueries = node.nodeName(), _items(node.children()), _items(node.subqueries())
        for each in [*children, *subqueries]:
            self._visit(each)
        selected = [_merged(self._outputs(each)).columns for each in subqueries]
        self.uses.update(*selected)
        if kind in _CHOOSING_ROWS:
            self.uses |= self._referenced(node).columns
        elif kind in ("Intersect", "Except"):
            self.uses |= _merged(self._outputs(children[1])).columns

        if kind == "DataSourceV2Relation":
            self._read(node.table().name().removeprefix(f"{CATALOG}."), node)
        elif kind == "CTERelationDef":
            self._common_tables[node.id()] = self._outputs(node)
        elif kind == "CTERelationRef":
            self._by_position(node, [self._common_tables.get(node.cteId(), [])])
        elif kind == "Union":
            self._by_position(node, map(self._outputs, children))
        elif kind == "Expand":
            self._by_position(node, (map(self._computed, _items(row)) for row in _items(node.projections())))
        else:
            self._name_new(node, kind, selected)

    def _by_position(self, node: Any, rows: Iterable[Iterable[Origins]]) -> None:
        merged = list(map(_merged, zip(*rows, strict=True)))
        self._origins.update(zip((key for _, key in _attributes(node.output())), merged, strict=False))

    def _name_new(self, node: Any, kind: str, selected: list[frozenset[Column]]) -> None:
        keys = [key for _, key in _attributes(node.output())]
        new = [(at, key) for at, key in enumerate(keys) if key not in self._origins]
        if kind not in _NAMED_EXPRESSIONS:
            self._origins.update((key, Origins(columns=self._referenced(node).columns)) for _, key in new)
            return
        expressions = getattr(node, _NAMED_EXPRESSIONS[kind])()
        passed_through = len(keys) - expressions.size()
        for at, key in new:
            expression = expressions.apply(at - passed_through)
            origins = self._computed(expression)
            # A node lists its subqueries in the order of its expressions.
            held = len(_SUBQUERY.findall(expression.toString())) if selected else 0
            self._origins[key] = Origins(origins.copies, origins.columns.union(*selected[:held]))
            selected = selected[held:]

    def _computed(self, expression: Any) -> Origins:
        copies = ((table, name + path) for key, path in _kept(expression) for table, name in self._of([key]).copies)
        return Origins(frozenset(copies), self._referenced(expression).columns)
