"""Remembers which files were loaded, by name and version, so that late and back-dated files are never missed."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ...errors import SourceError, StateError
from ...plan.state import FilesProgress
from .data_file import DataFile

_FORMAT = 1
_CHUNK_BYTES = 1 << 20


@dataclass
class Changes:
    new: list[DataFile] = field(default_factory=list)
    rewritten: list[DataFile] = field(default_factory=list)


class SeenFiles:
    """Stored as folder, then file name, then `size:modified:digest`. A deleted file stays, in case it comes back."""

    def __init__(self, stored: FilesProgress | None) -> None:
        if stored is not None and stored.get("files_format") != _FORMAT:
            raise StateError(
                "The stored progress isn't a list of files that this version can read. "
                "To start afresh, change extensions.aws.progress.generation."
            )
        self._folders: dict[str, dict[str, str]] = (
            {folder: dict(names) for folder, names in stored["folders"].items()} if stored else {}
        )

    def stored(self) -> FilesProgress:
        return {"files_format": _FORMAT, "folders": self._folders}

    def add(self, files: Sequence[DataFile]) -> None:
        for file in files:
            folder, _, name = file.name.rpartition("/")
            self._folders.setdefault(folder, {})[name] = f"{file.size}:{file.modified}:{_digest(file)}"

    def changes(self, files: Sequence[DataFile]) -> Changes:
        changes = Changes()
        for file in files:
            folder, _, name = file.name.rpartition("/")
            version = self._folders.get(folder, {}).get(name)
            if version is None:
                changes.new.append(file)
            elif not _is_version(file, version):
                changes.rewritten.append(file)
        return changes


def up_to(start_after: str, files: Sequence[DataFile], root: str) -> list[DataFile]:
    """The files that the contract says were loaded before it took over: up to a time, or up to a file's name."""
    try:
        moment = datetime.fromisoformat(start_after)
    except ValueError:
        last = start_after if "://" in start_after else f"{root}/{start_after}"
        if not any(file.name == last for file in files):
            raise SourceError(
                f"extensions.aws.progress.start_after is '{start_after}', which is neither a time such as "
                f"2026-01-31T00:00:00Z nor a data file under {root}."
            ) from None
        return [file for file in files if file.name <= last]
    limit = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000
    return [file for file in files if file.modified <= limit]


def _is_version(file: DataFile, version: str) -> bool:
    """The same bytes uploaded again have a new time, yet are no rewrite."""
    size, modified, digest = version.split(":", 2)
    if int(size) != file.size:
        return False
    if digest and file.etag:
        return digest == file.etag
    return int(modified) == file.modified or (digest != "" and digest == _digest(file))


def _digest(file: DataFile) -> str:
    if file.local_path is None:
        return file.etag
    checksum = 0
    with open(file.local_path, "rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
    return f"{checksum:08x}"
