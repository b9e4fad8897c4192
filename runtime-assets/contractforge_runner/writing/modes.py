"""From checked rows to the change that the contract's mode makes of them."""

from dataclasses import dataclass, replace

from pyspark.sql.types import StructField, StructType, _parse_datatype_json_value

from ..engine.columns import WORKING_PREFIX, folded, literal
from ..errors import WriteRefusedError
from ..plan.binding import unknown
from ..plan.write import WritePlan
from ..quality.batch import Checked
from .change import Change, Counts, Incoming
from .history import DELETES, EFFECTIVE, add_versions
from .key_scope import narrow
from .merge import Reach
from .row_hash import hash_inputs, row_hash
from .schema_policy import Evolution, evolve
from .snapshot import reconcile
from .target import Target
from .upsert import upsert


@dataclass(frozen=True)
class Proposal:
    """A write that has passed every check and touched nothing yet."""

    evolution: Evolution
    change: Change
    hash_columns: list[str] | None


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
            return add_versions(incoming)
        case "reconcile":
            return reconcile(incoming)
    unknown("write action", action)
    return None


def control_columns(plan: WritePlan) -> StructType:
    return StructType([StructField(name, _parse_datatype_json_value(kind)) for name, kind in plan["control"].items()])


def propose(checked: Checked, derived: set[str], target: Target, plan: WritePlan, now: str) -> Proposal:
    rows, count, rejected = checked.kept, checked.kept_count, checked.rejected
    control = control_columns(plan)
    own = [f for f in rows.schema if not f.name.startswith(WORKING_PREFIX) and f.name.lower() not in control.names]
    evolution = evolve(target.schema, StructType(own), control, plan["schema"])
    present = folded(field.name for field in own)
    fields = [field for field in evolution.schema if field.name.lower() in present]
    carried = [field for field in rows.schema if field.name in (DELETES, EFFECTIVE)]
    rows = rows.to(StructType([*fields, *carried]))
    hashed = hash_inputs(fields, plan["hash"], derived) if "hash" in plan else None
    if hashed is not None:
        rows = rows.selectExpr("*", f"{row_hash(hashed)} AS row_hash")
    existing = target.read(evolution.schema) if target.has_rows and not plan["blind"] else None
    bounds: list[str] = []
    if existing is not None and not plan["replacesAll"]:
        existing, bounds = narrow(existing, target.row_count, rows, count, plan["keys"])
    moment = f"TIMESTAMP {literal(now)}"
    incoming = Incoming(rows, count, fields, rejected, existing, bounds, evolution.schema, plan, moment)
    change = _change(incoming)
    if plan["replacesAll"] and not count and change.counts.deleted and not plan["allowEmpty"]:
        raise WriteRefusedError(
            f"Nothing was written. The source gave no row to load, which would remove all {change.counts.deleted} "
            f"row(s) of {target.label}. Check the source; if it may be empty, set extensions.aws.allow_empty: true."
        )
    counts = change.counts
    change = replace(change, reach=Reach.of(counts.updated + counts.deleted, counts.inserted, target.row_count))
    return Proposal(evolution, change, None if hashed is None else [field.name for field in hashed])
