"""How a failure is told in the shared evidence, so that it quotes no personal or left-out value."""

import json
import re
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame

from ..engine.columns import folded, visible
from ..engine.explaining import java_causes
from ..engine.jvm import reason
from ..errors import ContractForgeError
from ..plan.job import JobPlan
from ..plan.preparation import ABSENT
from ..plan.repair import MASKED

_WITHHELD = "(the text is withheld, as it may quote a personal or left-out value; look for it in Spark's own log)"
# Failures of storage, the catalog and the machine, which never see a value.
_ABOUT_NO_VALUE = re.compile(
    r"(software\.amazon|com\.amazon|org\.apache\.iceberg\.exceptions|java\.net|java\.nio\.file)\.|"
    r"java\.(io\.FileNotFoundException|lang\.OutOfMemoryError)"
)
_KIND = re.compile(r"\[[A-Z][A-Z_.0-9]+\]")
# Quoted text, unless it is a field of a contract or one of our commands.
_QUOTED = re.compile(r"(?<!\w)'(?!(?:source|transform|extensions|shape)\.)[^'\n]+'(?!\w)|(?<!\w)`(?!repair )[^`\n]+`")


@dataclass
class ErrorTeller:
    plan: JobPlan
    # Column names that are surely names, and those that may be a record that was taken for a header.
    _names: set[str] = field(default_factory=set)
    _doubtful: set[str] = field(default_factory=set)
    # The values in an erasure's condition. While there are any, every contract is private.
    _erased: set[str] | None = None

    def hide(self, values: Iterable[str]) -> None:
        self._erased = set(values)

    @property
    def _is_private(self) -> bool:
        return "privacy" in self.plan or self._erased is not None

    def note_columns(self, rows: DataFrame, stored: Iterable[str]) -> None:
        """Only a file's first line can turn values into names, and then the file lacks the columns that we expect."""
        if "privacy" not in self.plan:
            return
        names, known = set(visible(rows.columns)), folded(stored)
        self._names |= known
        expected = known | set(self.plan["privacy"]["masked"])
        source = self.plan["source"]
        headed = (source["kind"] == "files" or source["kind"] == "http_file") and source["format"]["name"] == "csv"
        if headed and (not expected & folded(names) or ABSENT in rows.columns):
            self._doubtful |= {name for name in names if not self._is_ours(name)}
        else:
            self._names |= folded(names)

    def message(self, error: BaseException) -> str:
        text = reason(error)
        if not self._is_private:
            return text
        for each in _chain(error):
            if not _is_plain(each) and (said := reason(each)):
                text = text.replace(said, " ".join([*_KIND.findall(said)[:1], _class_of(each), _WITHHELD]))
        for name in sorted(self._doubtful | (self._erased or set()), key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", MASKED, text)
        return _QUOTED.sub(lambda found: found[0] if self._is_ours(found[0][1:-1]) else f"'{MASKED}'", text)

    def trace(self, error: BaseException) -> str:
        if not self._is_private:
            return "".join(traceback.format_exception(error))
        return "".join(
            f"{''.join(traceback.format_tb(each.__traceback__))}{type(each).__name__}: {self.message(each)}\n"
            for each in reversed(list(_chain(error)))
        )

    def watermark(self, value: str | None) -> str | None:
        followed = folded(str(self.plan["evidence"]["labels"].get("watermark_column", "")).split("|"))
        return MASKED if value and "privacy" in self.plan and followed & set(self.plan["privacy"]["masked"]) else value

    def _is_ours(self, text: str) -> bool:
        """Whether the contract or the table has this text, so that it tells nothing about a record."""
        spelled = rf"(?<!\w){re.escape(json.dumps(text)[1:-1])}(?!\w)"
        return text.lower() in self._names or re.search(spelled, json.dumps(self.plan), re.IGNORECASE) is not None


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _class_of(error: BaseException) -> str:
    causes = java_causes(error) if isinstance(error, Exception) else []
    return str(causes[-1].getClass().getName()) if causes else type(error).__name__


def _is_plain(error: BaseException) -> bool:
    """Our own errors and Spark's analysis quote names at most. Whatever else ran over the rows may quote one."""
    return isinstance(error, ContractForgeError | AnalysisException) or bool(_ABOUT_NO_VALUE.match(_class_of(error)))
