"""Remembers which files were loaded, by name and version, so that late and back-dated files are never missed."""

import zlib
from collections.abc import Mapping, Sequence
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
    # Loaded files that now lie somewhere else.
    moved: list[DataFile] = field(default_factory=list)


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

    def changes(self, files: Sequence[DataFile], listed: Sequence[DataFile], root: str) -> Changes:
        """`listed` is all that lies under `root`, selected or not."""
        changes, present = Changes(), {file.name: file for file in listed}
        former = _FormerPaths(self._folders, root)
        for file in files:
            version = self._version(file.name)
            if version is None:
                is_loaded = self._has_moved(file, present, root) or former.has(file)
                (changes.moved if is_loaded else changes.new).append(file)
            elif not _is_version(file, version):
                changes.rewritten.append(file)
        return changes

    def _version(self, name: str) -> str | None:
        folder, _, base_name = name.rpartition("/")
        return self._folders.get(folder, {}).get(base_name)

    def _has_moved(self, file: DataFile, present: Mapping[str, DataFile], root: str) -> bool:
        """Whether a loaded file with its content is gone from a path that is the tail of its own."""
        parts = file.name[len(root) + 1 :].split("/")
        paths = ("/".join([root, *parts[start:]]) for start in range(1, len(parts)))
        loaded = ((old, version) for old in paths if (version := self._version(old)))
        gone = [
            (old, version) for old, version in loaded if not (old in present and _is_version(present[old], version))
        ]
        return _is_copy(file, gone)


class _FormerPaths:
    """The files that were loaded while the contract had another path."""

    def __init__(self, folders: Mapping[str, Mapping[str, str]], root: str) -> None:
        self._root = root
        elsewhere = [folder for folder in folders if not f"{folder}/".startswith(f"{root}/")]
        self._is_first_run = len(elsewhere) == len(folders)
        self._by_base_name: dict[str, list[tuple[str, str]]] = {}
        for folder in elsewhere:
            for base_name, version in folders[folder].items():
                self._by_base_name.setdefault(base_name, []).append((f"{folder}/{base_name}", version))

    def has(self, file: DataFile) -> bool:
        """Right after the change the name is enough to compare two files. Later, their folders must agree too."""
        named = self._by_base_name.get(file.name.rpartition("/")[2], [])
        tail = file.name[len(self._root) :]
        return _is_copy(file, [each for each in named if self._is_first_run or each[0].endswith(tail)])


def _is_copy(file: DataFile, loaded: Sequence[tuple[str, str]]) -> bool:
    """Whether it has the content of one of these files, given by name and version. An S3 copy may get another ETag."""
    alike = [(name, version) for name, version in loaded if version.startswith(f"{file.size}:")]
    if any(_has_content(file, version) for _, version in alike):
        return True
    if alike and file.local_path is None:
        raise SourceError(
            f"{file.name} has the name and size of {alike[0][0]}, which was loaded, and the store doesn't tell whether "
            "they are the same. Leave copies out with source.read.file_regex or source.options.modifiedAfter, or give "
            "a new file another name."
        )
    return False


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


def _has_content(file: DataFile, version: str) -> bool:
    digest = version.split(":", 2)[2]
    return digest == _digest(file) if digest else _is_version(file, version)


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
