"""Stops a run dead at a boundary, from outside the product."""

from contextlib import contextmanager
from unittest.mock import patch

from contractforge_runner.evidence.table import EvidenceTable
from contractforge_runner.writing.target import Target

BOUNDARIES = ("before the commit", "after the commit", "between evidence writes")


class Killed(BaseException):
    """No handler of the runner's catches this, so nothing more is written."""


def _raise():
    raise Killed


@contextmanager
def dying(boundary, die=_raise):
    commit, append = Target.commit, EvidenceTable.append

    def commit_and_die(self, *arguments):
        if boundary != "before the commit":
            commit(self, *arguments)
        if boundary != "between evidence writes":
            die()

    def append_or_die(self, files, publication):
        if self.table.name().endswith(("_runs", "_lineage")):
            die()
        append(self, files, publication)

    # A dead run tidies nothing.
    dead = patch.multiple(Target, commit=commit_and_die, discard_draft=lambda _: None)
    with dead, patch.object(EvidenceTable, "append", append_or_die):
        yield
