"""Makes a table that Athena created writable from Spark."""

from typing import Any

from .documents import Json

_DATA_PATH = "write.data.path"
_OLD_NAME = "write.object-storage.path"


def restate_data_path(table: Any, properties: Json) -> None:
    """Athena names the data folder by an old property, and newer Iceberg refuses to write where only that is set.

    The old one stays, for Athena's own writes.
    """
    hashed = properties.get("write.object-storage.enabled", "").lower() == "true"
    if hashed and _OLD_NAME in properties and _DATA_PATH not in properties:
        table.updateProperties().set(_DATA_PATH, properties[_OLD_NAME]).commit()
