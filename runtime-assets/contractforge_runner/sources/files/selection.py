"""Which of the listed files are the contract's data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...errors import SourceError
from ...plan.files import FileSourcePlan
from .data_file import DataFile

# Writers' markers and working folders, and what desktop programs leave beside a file. `_day=1/` is a partition.
_NOT_DATA = re.compile(r"/(?:\.|_[^=/]*(?:/|$)|~\$|(?:Thumbs\.db|desktop\.ini)$)|(?:_\$folder\$|\._COPYING_)$")
_PLAIN_FOLDER = re.compile(r"/[^=/]*/")
# What upload tools call a file until all of it is there.
_UNFINISHED = re.compile(
    r"\.(part|partial|filepart|crdownload|download|uploading|incomplete|inprogress|tmp|temp)$", re.IGNORECASE
)


@dataclass
class Selection:
    # Oldest first.
    files: list[DataFile] = field(default_factory=list)
    # Data files that a read without recursion doesn't reach.
    nested: list[DataFile] = field(default_factory=list)
    unfinished: list[DataFile] = field(default_factory=list)
    # Whether the path's glob matches anything, data or not.
    matched: bool = False


def select_files(plan: FileSourcePlan, listed: Sequence[DataFile], root: str) -> Selection:
    if len(listed) > plan.get("maxListed", len(listed)):
        raise SourceError(
            f"{root} holds {len(listed)} files, more than source.read.file_regex_max_listed allows. "
            "Raise that limit, or narrow source.path."
        )
    glob = re.compile(plan.get("glob", ""))
    patterns = [(re.compile(pattern["regex"]), pattern["on"] == "name") for pattern in plan["patterns"]]
    after, before = plan.get("modifiedAfter", -1), plan.get("modifiedBefore", float("inf"))
    # An ending that a pattern spells out is data.
    asked_for = set(re.findall(r"[a-z]+", " ".join([glob.pattern, *(regex.pattern for regex, _ in patterns)]).lower()))
    selection = Selection()
    for file in sorted(listed, key=lambda file: (file.modified, file.name)):
        below_root = file.name[len(root) :]
        base_name = file.name.rpartition("/")[2]
        if not below_root and base_name.startswith(("_", ".")):
            raise SourceError(f"Spark doesn't read {file.name}, as its name starts with '{base_name[0]}'. Rename it.")
        matched = glob.match(below_root)
        selection.matched |= matched is not None
        if not matched or not file.size or _NOT_DATA.search(below_root) or not after < file.modified < before:
            continue
        if all(regex.search(base_name if on_name else below_root[1:]) for regex, on_name in patterns):
            reached = plan["recursive"] or not _PLAIN_FOLDER.search(below_root, matched.end())
            ending = _UNFINISHED.search(below_root)
            if ending and ending[1].lower() not in asked_for:
                selection.unfinished.append(file)
            else:
                (selection.files if reached else selection.nested).append(file)
    return selection
