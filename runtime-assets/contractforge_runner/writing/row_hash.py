"""`row_hash`: SHA-256 over a row's values as text, joined by byte 0x1F, with byte 0x00 for NULL."""

from collections.abc import Sequence

from pyspark.sql.types import ArrayType, BinaryType, MapType, StringType, StructField, StructType

from ..engine.columns import as_json, folded, quoted
from ..errors import PreparationError
from ..plan.write import HashPlan


def hash_inputs(fields: Sequence[StructField], plan: HashPlan, derived: set[str]) -> list[StructField]:
    """Listed columns in their listed order, or else all but the excluded in table order."""
    if "columns" in plan:
        by_name = {field.name.lower(): field for field in fields}
        return [by_name[name.lower()] for name in plan["columns"]]
    excluded = (folded(plan["exclude"]) | (derived if plan["excludeDerived"] else set())) - folded(plan["include"])
    inputs = [field for field in fields if field.name.lower() not in excluded]
    if not inputs and plan["excludeDerived"]:
        raise PreparationError("hash_exclude_columns: no column is left to hash. Exclude fewer, or list hash_keys.")
    return inputs


def row_hash(fields: Sequence[StructField]) -> str:
    values = [f"coalesce({_text(field)}, '\\u0000')" for field in fields] or ["''"]
    return f"sha2(concat_ws('\\u001F', {', '.join(values)}), 256)"


def _text(field: StructField) -> str:
    """Text in which neither special byte can stand, so different rows never join to the same bytes."""
    name = quoted(field.name)
    if isinstance(field.dataType, StringType):
        for code, special in enumerate(("\\u0010", "\\u001F", "\\u0000")):
            name = f"replace({name}, '{special}', '\\u0010{code}')"
        return name
    if isinstance(field.dataType, ArrayType | MapType | StructType):
        return as_json(name)
    return f"hex({name})" if isinstance(field.dataType, BinaryType) else f"CAST({name} AS STRING)"
