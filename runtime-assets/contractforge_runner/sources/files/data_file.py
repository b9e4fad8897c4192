"""One file to parse."""

from dataclasses import dataclass

_COMPRESSED = (".gz", ".bz2", ".deflate", ".zst", ".snappy", ".lz4")
_TYPICAL_COMPRESSION = 8


@dataclass(frozen=True, slots=True)
class DataFile:
    # Where Hadoop finds it.
    uri: str
    # What errors and progress call it: the contract's address, wherever a local run maps that.
    name: str
    size: int
    # Milliseconds since the epoch.
    modified: int = 0
    # The store's own digest of the content, if a listing gives one.
    etag: str = ""
    # The columns that its `name=value` folders give, each with the name as the folder writes it.
    folders: tuple[tuple[str, str], ...] = ()

    @property
    def local_path(self) -> str | None:
        return local_path(self.uri)

    @property
    def compressed(self) -> bool:
        return self.uri.endswith(_COMPRESSED)

    @property
    def text_size(self) -> int:
        """An estimate, if the file is compressed."""
        return self.size * _TYPICAL_COMPRESSION if self.compressed else self.size


def local_path(uri: str) -> str | None:
    return "/" + uri.removeprefix("file:").lstrip("/") if uri.startswith("file:") else None
