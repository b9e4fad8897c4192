"""`upsert` and `hash_diff_upsert`: only new and changed rows reach the MERGE."""

from ..engine.columns import comparable
from .actions import ACTION, count_actions
from .change import HASH, Change, Counts, Incoming, assign, insert


def upsert(incoming: Incoming) -> Change:
    if incoming.existing is None or not incoming.count:
        return Change(Counts(inserted=incoming.count), incoming.rows if incoming.count else None)
    if "hash" in incoming.plan:
        names, same = [*incoming.names, "`row_hash`"], f"s.{HASH} <=> t.{HASH}"
    else:
        # One comparison of two structs, since hundreds of ANDs would make a tree too deep for Spark.
        left, right = (", ".join(comparable(field, side) for field in incoming.fields) for side in ("s.", "t."))
        names, same = incoming.names, f"struct({left}) <=> struct({right})"
    action = f"CASE WHEN t.__cf_found IS NULL THEN 'insert' WHEN NOT ({same}) THEN 'update' END AS {ACTION}"
    judged = incoming.join(incoming.existing).selectExpr(*(f"s.{name}" for name in names), action)
    rows, found, held = count_actions(incoming, judged, ["insert", "update"])
    counts = Counts(found["insert"], found["update"], unchanged=incoming.count - sum(found.values()))
    if not counts.unchanged:
        # There is nothing to leave out, which spares a large batch the join to its actions.
        rows = incoming.rows
    if not counts.updated:
        return Change(counts, rows if counts.inserted else None, held=held)
    merge = f"ON {incoming.same_key} WHEN MATCHED THEN {assign(names)}"
    if counts.inserted:
        merge += f" WHEN NOT MATCHED THEN {insert(names, incoming.schema)}"
    return Change(counts, rows, merge=merge, held=held)
