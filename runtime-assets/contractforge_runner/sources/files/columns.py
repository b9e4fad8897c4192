"""What the contract, the table and earlier runs say about the columns of a source's files."""

import json
from collections.abc import Iterable, Mapping, Sequence

from pyspark.sql.types import DataType, NullType, StringType, StructType

from ...engine.columns import WORKING_PREFIX, folded
from ...errors import SourceError
from ...plan.formats import FileFormatPlan
from ..reader import ReadContext
from .nested import leaves, struct_of, with_leaves, without_void


class SourceColumns:
    def __init__(self, plan: FileFormatPlan, context: ReadContext) -> None:
        self._plan = plan
        self._target = {name.lower(): kind for name, kind in context.target_types.items()}
        self._text, self._whole = folded(plan["text"]), folded(plan["whole"])
        self._used = folded([*plan["needs"], *plan["words"]])
        self._spellings: dict[str, str] = {}
        self.declared = [column["name"] for column in [*plan.get("columns", []), *plan["hints"]]]
        for name in [*self.declared, *plan["needs"], *plan["derived"], *context.target_types]:
            self._spellings.setdefault(name.lower(), name)
        earlier = StructType.fromJson(json.loads(context.fields)) if context.fields else StructType()
        self.seen = {self.name_of(field.name): field.dataType for field in earlier}
        self.known = folded([*self.declared, *plan["needs"], *plan["aliases"], *self.seen, *self._target])
        selected = [*plan["selected"], *plan["text"]] if plan["selected"] else []
        self._wanted = folded([*self.declared, *selected] if selected or "columns" in plan else [])

    @property
    def has_table(self) -> bool:
        return bool(self._target)

    def spelling(self, name: str) -> str:
        """The contract's spelling, else the table's, else that of the first file to have the column."""
        if name.startswith(WORKING_PREFIX):
            raise SourceError(f"The source has a column '{name}', but names that start {WORKING_PREFIX} are reserved.")
        return self._spellings.setdefault(name.lower(), name)

    def name_of(self, key: str) -> str:
        """The name under which a column is read. `column_mapping` makes one column of its old and new names."""
        return self.spelling(self._plan["aliases"].get(key.lower(), key))

    def names_of(self, header: Sequence[str]) -> list[str]:
        """In a file that has two of a column's names, they are different columns."""
        taken, names = folded(header), []
        for key in header:
            name = self.name_of(key)
            names.append(self.spelling(key) if name.lower() in taken else name)
            taken.add(name.lower())
        return names

    def is_wanted(self, name: str) -> bool:
        """Whether a column gets past `read.schema` and `select_columns`."""
        return not self._wanted or name.lower() in self._wanted

    def stays_text(self, *path: str) -> bool:
        return not self._text.isdisjoint(self._written(path))

    def stays_whole(self, *path: str) -> bool:
        return not self._whole.isdisjoint(self._written(path))

    def stored_type(self, *path: str) -> DataType | None:
        """The table's type for a field whose values reach the table as they are."""
        stored = (self._plan["storedAs"].get(name, name) for name in self._written(path))
        return next((self._target[name.lower()] for name in stored if name and name.lower() in self._target), None)

    def in_table(self, name: str) -> bool:
        """Whether the table has the column, under whatever name and type, or the leaves that it is flattened to."""
        stored = [name, self._plan["storedAs"].get(name.lower()) or name, *self._renamed(name)]
        if not folded(stored).isdisjoint(self._target):
            return True
        separator = self._plan.get("flattenSeparator")
        nested = separator is not None and isinstance(self.seen.get(name), StructType)
        return nested and any(column.startswith(f"{name}{separator}".lower()) for column in self._target)

    def is_used(self, name: str) -> bool:
        return name.lower() in self._used

    def takes_folder(self, name: str) -> bool:
        """Whether a `name=value` folder adds a column that neither the table nor the contract would be surprised by."""
        if name.lower() in folded(self._plan["derived"]):
            return self.is_used(name)
        return not self.has_table or self.in_table(name) or self.is_used(name)

    def expected(self, every_stored: bool) -> list[str]:
        """The columns that the rows must have even if no file does. A misspelt name is never among them."""
        separator = self._plan.get("flattenSeparator")
        # A table may be older than the record of what was seen.
        needs = self._plan["needs"]
        stored = [name for name in needs if self.in_table(name) and not (separator and separator in name)]
        seen = [name for name in self.seen if self.is_used(name) or (every_stored and self.in_table(name))]
        optional = [name for name in map(self.name_of, [*seen, *stored]) if name.lower() not in self._plan["required"]]
        return list(dict.fromkeys([*self.declared, *([] if "columns" in self._plan else optional)]))

    def settled(self, name: str, kind: DataType) -> DataType:
        """A column's type in the rows, given what this batch tells. Void if it can wait for its first value."""
        if kind == NullType():
            known = [StringType() if self.stays_whole(name) else None, self.stored_type(name), self.seen.get(name)]
            kind = next((each for each in known if each is not None), kind)
        told = without_void(kind)
        if self._plan["schemaPolicy"] != "strict" and not (told == NullType() and self.is_used(name)):
            return told
        # The column can't wait, and text holds whatever comes later.
        return with_leaves(kind, (StringType() if leaf == NullType() else leaf for leaf in leaves(kind)))

    def saw(self, types: Mapping[str, DataType]) -> None:
        for name, kind in types.items():
            if kind != NullType() or name not in self.seen:
                self.seen[name] = kind

    def stored(self) -> str:
        """For the next run's `ReadContext.fields`."""
        return struct_of(self.seen).json()

    def check_belongs(self, file: str, names: Iterable[str]) -> None:
        """The names aren't quoted: in a file that has lost its header, they are someone's data."""
        if not self.has_table and "columns" not in self._plan:
            return
        # `names` may be costly to go through.
        verdicts = (name.lower() in self.known or name.lower() in self._used for name in names)
        if not next(verdicts, True) and not any(verdicts):
            raise SourceError(
                f"{file} has no column in common with {'the table' if self.has_table else 'source.read.schema'}. "
                "Give it its header, name its columns in column_mapping, or leave it out with "
                "source.options.pathGlobFilter."
            )

    def check_not_respelled(self, file: str, names: Iterable[str]) -> None:
        """`read.schema` would leave `Order Id` out, and fill `order_id` with NULL."""
        if "columns" not in self._plan:
            return
        held = {self._plan["aliases"].get(name.lower(), name).lower(): name for name in names}
        left_out = {_letters(name): name for lowered, name in held.items() if lowered not in self._wanted}
        for name in self.declared if left_out else ():
            if name.lower() not in held and (other := left_out.get(_letters(name))):
                raise SourceError(
                    f"{file} has no column '{name}', but has '{other}'. If they are the same, add "
                    f"{json.dumps({other: name})} to column_mapping. If not, name both in source.read.schema."
                )

    def _renamed(self, name: str) -> list[str]:
        return [alias for alias, read_as in self._plan["aliases"].items() if read_as.lower() == name.lower()]

    def _written(self, path: Sequence[str]) -> list[str]:
        """The ways in which a contract names a field."""
        return [separator.join(path).lower() for separator in (".", self._plan.get("flattenSeparator", "."))]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
