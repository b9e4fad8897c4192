"""Folders named `name=value`, as columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from urllib.parse import quote

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from ...engine.columns import column
from .data_file import DataFile
from .scan import unescaped

_PARTITION = re.compile(r"/([^=/]+)=[^/]*(?=/)")


def in_folders(files: Sequence[DataFile], base: str, name_of: Callable[[str], str | None]) -> list[DataFile]:
    """The files with their `folders` below `base`. `name_of` gives a folder's column, if it is to have one."""
    keyed = ((file, _PARTITION.findall(file.name, len(base))) for file in files)
    return [
        replace(file, folders=tuple({name: key for key in keys if (name := name_of(key))}.items())) if keys else file
        for file, keys in keyed
    ]


def folders_of(files: Sequence[DataFile]) -> list[tuple[str, str]]:
    return list(dict(folder for file in files for folder in file.folders).items())


def with_folders(rows: DataFrame, folders: Sequence[tuple[str, str]]) -> DataFrame:
    """A file's own column beats a folder of the same name."""
    held = set(rows.columns)
    added = [folder_value(key).alias(name) for name, key in folders if name not in held]
    return rows.select(*map(column, rows.columns), *added) if added else rows


def folder_value(key: str) -> Column:
    """Always text: a guessed type could differ in the next run, and `month=01` would lose its zero."""
    value = F.regexp_extract(F.input_file_name(), rf".*/(?:\Q{quote(key)}\E|\Q{key}\E)=([^/]*)/", 1)
    # The URI's escapes lie over Hive's own.
    return F.when(~value.isin("", "__HIVE_DEFAULT_PARTITION__"), unescaped(unescaped(value)))
