"""Matches the column names of files to those of the contract and the table."""

from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame
from pyspark.sql.types import DataType

from ...engine.columns import WORKING_PREFIX, quoted
from ...errors import SourceError
from ...plan.formats import FileFormatPlan


class Names:
    def __init__(self, plan: FileFormatPlan, target_types: Mapping[str, DataType]) -> None:
        self._plan = plan
        self._spellings: dict[str, str] = {}
        self._text = {name.lower() for name in plan["text"]}
        self._target = {name.lower(): kind for name, kind in target_types.items()}
        for name in [*plan["names"], *target_types]:
            self.spelling(name)

    def spelling(self, name: str) -> str:
        """The contract's spelling, else the table's, else that of the first file to have the column."""
        if name.startswith(WORKING_PREFIX):
            raise SourceError(f"The source has a column '{name}', but names that start {WORKING_PREFIX} are reserved.")
        return self._spellings.setdefault(name.lower(), name)

    def stays_text(self, name: str) -> bool:
        return name.lower() in self._text

    def stored_type(self, name: str) -> DataType | None:
        """The table's type for a source column whose values reach the table as they are."""
        stored = self._plan["storedAs"].get(name, name)
        return None if stored is None else self._target.get(stored.lower())

    def check_files_agree(self, columns_by_file: Mapping[str, Sequence[str]]) -> None:
        """The schema policy sees only the files' columns taken together, in which a lost column is a run of NULLs."""
        policy = self._plan["schemaPolicy"]
        declared = [column["name"] for column in self._plan.get("columns", [])]
        offered = dict.fromkeys(name for columns in columns_by_file.values() for name in columns)
        first, first_columns = next(iter(columns_by_file.items()))
        if policy == "permissive":
            needed = [name for name in declared if name not in offered and self.stored_type(name) is None]
        else:
            needed = declared or [name for name in offered if policy == "strict" or self.stored_type(name)]
        for file, columns in columns_by_file.items():
            held = set(columns)
            if held.isdisjoint(first_columns):
                raise SourceError(
                    f"{file} and {first} have no column in common. Give both a header, "
                    "or leave one out with source.options.pathGlobFilter."
                )
            if missing := [name for name in needed if name not in held]:
                asker = "source.read.schema" if declared else f"schema_policy: {policy}"
                raise SourceError(
                    f"{file} has no column '{missing[0]}', which {asker} needs. Its columns are {', '.join(columns)}."
                )


def declared_only(rows: DataFrame, plan: FileFormatPlan, *working: str) -> DataFrame:
    """The columns of `read.schema`, if there is one."""
    if "columns" not in plan:
        return rows
    held = set(rows.columns)
    return rows.selectExpr(
        *(
            quoted(each["name"]) if each["name"] in held else f"CAST(NULL AS {each['type']}) AS {quoted(each['name'])}"
            for each in plan["columns"]
        ),
        *working,
    )
