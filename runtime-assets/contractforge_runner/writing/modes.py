"""From checked rows to the change that the contract's mode makes of them."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pyspark.sql import DataFrame
from pyspark.sql import types as T

from ..engine.columns import WORKING_PREFIX, folded, literal
from ..engine.frames import conformed
from ..errors import WriteRefusedError
from ..plan.binding import unknown
from ..plan.preparation import ABSENT, DELETES, DELIVERY, EFFECTIVE, FAULTS
from ..plan.state import State
from ..plan.write import WritePlan
from ..prepare.deduplicate import DUPLICATE, RANK, has_timeline
from ..quality.batch import Checked, changes_of
from .absent_columns import inherited, lacks
from .change import Change, Counts, Incoming
from .history import add_versions, current_versions
from .key_scope import narrow
from .merge import Strategy
from .row_hash import hash_inputs
from .schema_policy import Evolution, evolve
from .sequences import Locator, Memory
from .snapshot import reconcile
from .target import Target
from .timeline import place_versions
from .upsert import upsert, written_anew

_CARRIED = (FAULTS, DELETES, EFFECTIVE, ABSENT, DELIVERY, RANK)
_TIMES = (T.DateType, T.TimestampType, T.TimestampNTZType)


@dataclass(frozen=True)
class Proposal:
    """A write that has passed every check and touched nothing yet."""

    evolution: Evolution
    change: Change
    hash_columns: list[str] | None
    memory: Memory | None = None

    def stage(self, state: State, open_folder: Callable[[], str]) -> State:
        """Write what later runs must know of this one, and return the state that names it."""
        return self.memory.store(self.change.remembered, state, open_folder) if self.memory else state


def _append(incoming: Incoming) -> Change:
    return Change(Counts(inserted=incoming.count), incoming.rows if incoming.count else None)


def _overwrite(incoming: Incoming) -> Change:
    if incoming.existing is None:
        return _append(incoming)
    return Change(Counts(inserted=incoming.count, deleted=incoming.existing.count()), incoming.rows, replace=True)


def _change(incoming: Incoming) -> Change:
    match action := incoming.plan["action"]:
        case "add":
            return _append(incoming)
        case "replace":
            return _overwrite(incoming)
        case "merge":
            return upsert(incoming)
        case "version":
            return place_versions(incoming) if has_timeline(incoming.plan) else add_versions(incoming)
        case "reconcile":
            return reconcile(incoming)
    unknown("write action", action)
    return None


def control_columns(plan: WritePlan) -> T.StructType:
    kinds = {name: T._parse_datatype_json_value(kind) for name, kind in plan["control"].items()}
    return T.StructType([T.StructField(name, kind) for name, kind in kinds.items()])


def _sequence(fields: Sequence[T.StructField], plan: WritePlan) -> list[tuple[T.StructField, bool]]:
    """Of an order that `deduplicate` gives, only the leading times count across runs."""
    by_name = {field.name.lower(): field for field in fields}
    columns = []
    for each in plan["sequence"]["order"] if "sequence" in plan else []:
        field = by_name[each["name"].lower()]
        may_be_time = isinstance(field.dataType, (*_TIMES, T.StringType) if each["undeclared"] else _TIMES)
        if plan["sequence"]["timesOnly"] and not may_be_time:
            break
        columns.append((field, each["undeclared"]))
    return columns


def _ordering(sequence: Sequence[tuple[T.StructField, bool]], plan: WritePlan) -> str:
    """What remembered sequences are about."""
    names = [field.name for field, _ in sequence]
    if history := plan.get("history"):
        names += [history["sequence"]["name"] if "sequence" in history else "", history.get("effective", "")]
    return json.dumps([plan["keys"], names]).lower()


def _rivals(checked: Checked, plan: WritePlan) -> DataFrame | None:
    """The kept rows and the earlier states of their keys, if the batch has any."""
    if not checked.superseded_count:
        return None
    if changes_of(plan):
        return checked.accepted.where(f"NOT {DUPLICATE}")
    return checked.accepted if plan["deduplicatesKeys"] else None


def evolution_for(rows: DataFrame, target: Target, plan: WritePlan) -> Evolution:
    control = control_columns(plan)
    own = [f for f in rows.schema if not (f.name.startswith(WORKING_PREFIX) or f.name.lower() in control.names)]
    return evolve(target.schema, T.StructType(own), control, plan["schema"])


def _incoming(
    checked: Checked, derived: set[str], target: Target, plan: WritePlan, now: str, state: State, uri: Locator
) -> tuple[Incoming, Evolution]:
    control, count, evolution = control_columns(plan), checked.kept_count, evolution_for(checked.rows, target, plan)
    fields = [field for field in evolution.schema if field.name.lower() not in control.names]
    present, absent = folded(checked.rows.columns), checked.absent - folded(plan["keys"])
    lacking = {field.name: lacks(field.name) for field in fields if field.name.lower() in absent}
    lacking |= {field.name: "true" for field in fields if field.name.lower() not in present}
    columns = T.StructType([*fields, *(field for field in checked.rows.schema if field.name in _CARRIED)])
    rows = conformed(checked.kept, columns)
    existing = target.read(evolution.schema) if target.has_rows and not plan["blind"] else None
    bounds: list[str] = []
    if existing is not None and not plan["replacesAll"]:
        existing, bounds = narrow(existing, target.row_count, rows, count, plan["keys"])
    hashed = hash_inputs(fields, plan["hash"], derived) if "hash" in plan else None
    sequence = _sequence(fields, plan)
    incoming = Incoming(
        rows=rows,
        count=count,
        fields=fields,
        lacks=lacking,
        rejected=checked.rejected,
        existing=existing,
        table_count=target.row_count,
        bounds=bounds,
        schema=evolution.schema,
        plan=plan,
        now=f"TIMESTAMP {literal(now)}",
        hashed=hashed,
        sequence=sequence,
        memory=Memory.of(rows.sparkSession, uri, state, _ordering(sequence, plan)),
    )
    rivals = _rivals(checked, plan)
    if rivals is not None and any(when != "true" for when in lacking.values()):
        current: DataFrame = current_versions(incoming) if "history" in plan else incoming.stored
        rows = inherited(incoming, conformed(rivals, columns), current, DELETES if plan["deletes"] else "false")
    return replace(incoming, rows=rows), evolution


def propose(
    checked: Checked, derived: set[str], target: Target, plan: WritePlan, now: str, state: State, uri: Locator
) -> Proposal:
    """`state` is the progress that the table's rows belong to."""
    incoming, evolution = _incoming(checked, derived, target, plan, now, state, uri)
    change, count, hashed = _change(incoming), incoming.count, incoming.hashed
    if plan["replacesAll"] and not count and change.counts.deleted and not plan["allowEmpty"]:
        raise WriteRefusedError(
            f"Nothing was written. The source gave no row to load, which would remove all {change.counts.deleted} "
            f"row(s) of {target.label}. Check the source; if it may be empty, set extensions.aws.allow_empty: true."
        )
    if change.merge and target.metadata:
        counts = change.counts
        strategy = Strategy.of(counts.updated + counts.deleted, counts.inserted, change.merge, target.metadata)
        # Spark 4 refuses a query of a table that has since gained a column.
        anew = strategy.anew and plan["action"] == "merge" and not evolution.changes
        change = replace(change, strategy=strategy, whole=written_anew(incoming, change) if anew else None)
    columns = None if hashed is None else [field.name for field in hashed]
    return Proposal(evolution, change, columns, incoming.memory)
