"""Files that no snapshot holds: those of failed writes, and metadata that has dropped out of the table's log."""

from typing import Any

from ..engine.iceberg import Catalog
from ..engine.jvm import java_class
from ..errors import ContractForgeError


class SharedFolderError(ContractForgeError):
    """The folder may hold another table's files, which would all look like orphans."""


def delete_orphans(catalog: Catalog, actions: Any, table: Any, location: str, cutoff: int) -> int:
    """Only `data` and `metadata` are swept, so anything else that people keep in the table's folder is safe."""
    path = java_class(catalog.spark, "org.apache.hadoop.fs.Path")
    folder = table.location().rstrip("/")
    if path(folder).toString() != path(location).toString():
        raise SharedFolderError(f"the table is at {folder}, not at {location}")
    files = path(folder).getFileSystem(catalog.spark.sparkContext._jsc.hadoopConfiguration())
    _assert_sole_owner(catalog, table, files.globStatus(path(f"{folder}/metadata/*.metadata.json")))
    deleted = 0
    for child in (f"{folder}/data", f"{folder}/metadata"):
        if files.exists(path(child)):
            result = actions.deleteOrphanFiles(table).location(child).olderThan(cutoff).execute()
            deleted += result.orphanFileLocations().size()
    return deleted


def _assert_sole_owner(catalog: Catalog, table: Any, metadata_files: Any) -> None:
    """A table that is renamed keeps its folder, and the job then creates a new table in the same one.

    Metadata without a snapshot holds no files. A job that loses the race to create a table leaves one behind.
    """
    by_age = sorted(metadata_files or [], key=lambda status: status.getModificationTime())
    for ordered in (by_age, reversed(by_age)):
        for status in ordered:
            uri = status.getPath().toString()
            metadata = catalog.java("TableMetadataParser").read(table.io(), uri)
            if metadata.snapshots().isEmpty():
                continue
            if metadata.uuid() != table.operations().current().uuid():
                raise SharedFolderError(f"{uri} belongs to another table")
            break
