"""`historical`: each change closes the key's current version at the moment when the next one opens."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..engine.columns import comparable, folded, literal, quoted
from ..errors import WriteRefusedError
from .actions import ACTION, count_actions
from .change import HASH, Change, Counts, Incoming, insert

# Working columns that the plan's preparation adds.
DELETES = "__cf_deletes"
EFFECTIVE = "__cf_effective"

_OPEN = ["CAST(NULL AS TIMESTAMP) AS valid_to", "true AS is_current", "CAST(NULL AS STRING) AS changed_columns"]


def add_versions(incoming: Incoming) -> Change:
    names = [*incoming.names, "`row_hash`"]
    opens = f"coalesce(s.{EFFECTIVE}, {incoming.now})"
    if incoming.existing is None:
        rows = incoming.rows.alias("s").where(f"NOT {DELETES}").selectExpr(*names, f"{opens} AS valid_from", *_OPEN)
        count = rows.count() if incoming.plan["history"]["deletes"] else incoming.count
        return Change(Counts(inserted=count, unchanged=incoming.count - count), rows if count else None)

    joined, action, floor = _classify(incoming, incoming.existing)
    # History is not re-sliced: a late change takes effect no earlier than the version that it follows.
    values = [*(f"s.{name}" for name in names), f"CAST(greatest({opens}, {floor}) AS TIMESTAMP) AS valid_from", *_OPEN]
    rows, found, held = count_actions(
        incoming, joined.selectExpr(*values, action), ["insert", "update", "delete", "late"]
    )
    if found["late"]:
        raise WriteRefusedError(
            f"Nothing was written. {found['late']} row(s) are no newer, by scd2_sequence_by, than their key's latest "
            "version, and scd2_late_arriving_policy is reject. Remove them from the source, or use ignore or apply."
        )
    closed = found["update"] + found["delete"]
    counts = Counts(found["insert"], found["update"], found["delete"], closed, incoming.count - sum(found.values()))
    if not closed:
        return Change(counts, rows if counts.inserted else None, held=held)
    # A changed key needs two source rows: one that matches the current version, and one that matches nothing.
    roles = f"CASE {ACTION} WHEN 'update' THEN array(true, false) ELSE array({ACTION} = 'delete') END"
    names += ["`valid_from`", "`valid_to`", "`is_current`", "`changed_columns`"]
    merge = f"""ON {incoming.same_key} AND t.is_current AND s.__cf_closes
        WHEN MATCHED THEN UPDATE SET t.is_current = false, t.valid_to = s.valid_from,
            t.changed_columns = CASE WHEN s.{ACTION} = 'delete' THEN 'DELETE' ELSE {_changed_columns(incoming)} END
        WHEN NOT MATCHED AND NOT s.__cf_closes THEN {insert(names, incoming.schema)}"""
    return Change(counts, rows.selectExpr("*", f"explode({roles}) AS __cf_closes"), merge=merge, held=held)


def _classify(incoming: Incoming, existing: DataFrame) -> tuple[DataFrame, str, str]:
    """The rows beside their key's versions, SQL for their action, and SQL for the earliest time that it may have."""
    history = incoming.plan["history"]
    joined = incoming.join(existing.where("is_current"))
    cases = [
        f"WHEN s.{DELETES} AND t.__cf_found IS NULL THEN NULL",
        f"WHEN NOT s.{DELETES} AND s.{HASH} = t.{HASH} THEN NULL",
    ]
    floor = "t.valid_from"
    if "orderedBy" in history:
        order = quoted(history["orderedBy"])
        past = existing.where("NOT is_current").groupBy(*map(F.expr, incoming.keys))
        summary = past.agg(
            F.expr(f"collect_set(struct(row_hash AS h, {order} AS o)) AS __cf_versions"),
            F.expr(f"max({order}) AS __cf_order"),
            F.expr("max(valid_to) AS __cf_closed"),
        )
        joined = joined.join(
            summary.alias("p"), F.expr(" AND ".join(f"p.{key} = s.{key}" for key in incoming.keys)), "left"
        )
        floor = "t.valid_from, p.__cf_closed"
        superseded = f"(t.__cf_found IS NULL OR s.{order} < t.{order}) AND s.{order} IS NOT NULL"
        known = f"array_contains(p.__cf_versions, struct(s.row_hash AS h, s.{order} AS o))"
        cases.append(f"WHEN NOT s.{DELETES} AND {superseded} AND {known} THEN NULL")
        if history["late"] != "apply":
            latest = f"coalesce(t.{order}, p.__cf_order)"
            verdict = "'late'" if history["late"] == "reject" else "NULL"
            cases.append(f"WHEN {latest} IS NOT NULL AND NOT coalesce(s.{order} > {latest}, false) THEN {verdict}")
    cases += [f"WHEN s.{DELETES} THEN 'delete'", "WHEN t.__cf_found IS NULL THEN 'insert'"]
    return joined, f"CASE {' '.join(cases)} ELSE 'update' END AS {ACTION}", floor


def _changed_columns(incoming: Incoming) -> str:
    skipped = folded([*incoming.plan["keys"], *incoming.plan["loadTime"]])
    differing = [
        f"CASE WHEN NOT ({comparable(field, 's.')} <=> {comparable(field, 't.')}) THEN {literal(field.name)} END"
        for field in incoming.fields
        if field.name.lower() not in skipped
    ]
    return f"concat_ws(',', {', '.join(differing or ['NULL'])})"
