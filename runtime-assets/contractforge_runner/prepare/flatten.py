"""Replaces struct columns with their leaves."""

from collections.abc import Iterator

from pyspark.sql import DataFrame
from pyspark.sql.types import DataType, StructType

from ..engine.columns import folded, quoted, require
from ..plan.preparation import FlattenStep


def flatten(rows: DataFrame, step: FlattenStep) -> DataFrame:
    """A leaf named like another column is kept, so that the step fails instead of losing one of the two."""
    require(rows, step["include"], "shape.flatten.include")
    include, exclude = folded(step["include"]), folded(step["exclude"])

    def leaves(path: list[str], kind: DataType) -> Iterator[list[str]]:
        if ".".join(path).lower() in exclude:
            return
        if isinstance(kind, StructType) and len(path) <= step["maxDepth"]:
            for child in kind:
                yield from leaves([*path, child.name], child.dataType)
        else:
            yield path

    values = []
    for field in rows.schema:
        name = field.name.lower()
        whole = name in exclude or (include and name not in include)
        for path in [[field.name]] if whole else leaves([field.name], field.dataType):
            values.append(f"{'.'.join(map(quoted, path))} AS {quoted(step['separator'].join(path))}")
    return rows.selectExpr(*values)
