"""Turns what an upstream table no longer holds into deletes of the step's own keys."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pyspark.sql import DataFrame

from ..engine.columns import quoted
from ..engine.frames import pinned, release
from ..plan.job import JobPlan
from ..plan.preparation import DELETES, FAULTS
from ..prepare.deduplicate import DUPLICATE, RANK
from ..prepare.steps import prepare, with_faults
from ..quality.batch import Checked, judged
from ..quality.rule_flags import FLAG_PREFIX
from ..sources.incremental import stopped
from ..sources.reader import Retraction
from .target import Target

_REJECTED = "__cf_rejected"


@contextmanager
def with_deletes(checked: Checked, retraction: Retraction, plan: JobPlan, target: Target) -> Iterator[Checked]:
    """The batch with a delete for each key that has gone. A key that is sent again has not, even in a rejected row."""
    keys = list(plan["write"]["keys"])
    if target.schema is None or not target.has_rows:
        yield checked
        return
    if retraction.removed is None:
        stored = target.read(target.schema)
        gone = stored.where("is_current") if "history" in plan["write"] else stored
        gone = gone.selectExpr(*map(quoted, keys), f"false AS {_REJECTED}")
    else:
        gone = _keys(retraction.removed, plan)
    held = pinned(
        gone.join(checked.rows.selectExpr(*map(quoted, keys)), keys, "left_anti").dropna(subset=[*map(quoted, keys)])
    )
    try:
        gone = held
        if retraction.whole and not held.where(_REJECTED).isEmpty():
            # A rejected row wrote nothing, so its key may be in the table for another row's sake.
            gone = held.join(_keys(retraction.whole(), plan), keys, "left_anti")
        gone = gone.selectExpr(*map(quoted, keys)).distinct()
        count = gone.count()
        if count and plan["source"]["kind"] == "query" and plan["source"]["incremental"]["onRemoval"] == "version":
            raise stopped(f"The upstream table no longer holds {count} key(s)")
        yield _extended(checked, gone, count) if count else checked
    finally:
        release(held)


def _keys(rows: DataFrame, plan: JobPlan) -> DataFrame:
    """The keys that these upstream rows give, and whether each row is rejected."""
    prepared, rejected = judged(prepare(with_faults(rows), plan["preparation"])[0], plan["quality"])
    return prepared.selectExpr(*map(quoted, plan["write"]["keys"]), f"{rejected} AS {_REJECTED}")


def _extended(checked: Checked, gone: DataFrame, count: int) -> Checked:
    rows = checked.rows if DELETES in checked.rows.columns else checked.rows.selectExpr("*", f"false AS {DELETES}")
    values = {FAULTS: "''", DELETES: "true", RANK: "1", DUPLICATE: "false"}
    values |= {name: "0L" for name in rows.columns if name.startswith(FLAG_PREFIX)}
    deletes = gone.selectExpr("*", *(f"{sql} AS {name}" for name, sql in values.items() if name in rows.columns))
    return replace(checked, rows=rows.unionByName(deletes, allowMissingColumns=True), count=checked.count + count)
