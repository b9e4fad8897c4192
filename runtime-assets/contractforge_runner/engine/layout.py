"""Brings a table's partitioning, sort order, properties and comments in line with the plan."""

import json
from typing import Any

from ..errors import PreparationError
from ..plan.evidence import EvidenceTablePlan
from ..plan.tables import TargetPlan
from .documents import Json
from .iceberg import Catalog, Metadata

Wanted = TargetPlan | EvidenceTablePlan

# The properties that the plan set, so that one taken out of the contract is taken off the table.
_MANAGED = "contractforge.managed-properties"


def lay_out(catalog: Catalog, transaction: Any, wanted: Wanted) -> bool:
    """Add what differs to the transaction, and say whether anything did."""
    current = catalog.parse(transaction.currentMetadata())
    steps = (_properties, _comments, _partitioning, _sort_order)
    changed = [step(catalog, transaction, current, wanted) for step in steps]
    return any(changed)


def _column(current: Metadata, name: str, field: str) -> Json:
    for each in current.columns:
        if each["name"].lower() == name.lower():
            return each
    raise PreparationError(f"extensions.aws.iceberg.{field}: the table has no column named '{name}'.")


def _properties(_: Catalog, transaction: Any, current: Metadata, wanted: Wanted) -> bool:
    properties = {**wanted["properties"], _MANAGED: json.dumps(sorted(wanted["properties"]))}
    differing = {name: value for name, value in properties.items() if current.properties.get(name) != value}
    if not differing:
        return False
    update = transaction.updateProperties()
    for name, value in differing.items():
        update.set(name, value)
    for name in set(json.loads(current.properties.get(_MANAGED, "[]"))) - set(properties):
        update.remove(name)
    update.commit()
    return True


def _comments(_: Catalog, transaction: Any, current: Metadata, wanted: Wanted) -> bool:
    if "comments" not in wanted:
        return False
    comments = {name.lower(): text for name, text in wanted["comments"].items()}
    stale = [c["name"] for c in current.columns if comments.get(c["name"].lower(), c.get("doc")) != c.get("doc")]
    if not stale:
        return False
    update = transaction.updateSchema()
    for name in stale:
        update.updateColumnDoc(name, comments[name.lower()])
    update.commit()
    return True


def _partitioning(catalog: Catalog, transaction: Any, current: Metadata, wanted: Wanted) -> bool:
    if "partitionBy" not in wanted:
        return False
    existing = {(f["source-id"], f["transform"]): f["name"] for f in current.partitioning if f["transform"] != "void"}
    columns = [(_column(current, each["column"], "partition_by"), each["transform"]) for each in wanted["partitionBy"]]
    planned = {(column["id"], transform): column["name"] for column, transform in columns}
    if planned.keys() == existing.keys():
        return False
    update = transaction.updateSpec()
    for key in existing.keys() - planned.keys():
        update.removeField(existing[key])
    for key, name in planned.items():
        if key not in existing:
            transform = catalog.java("transforms.Transforms").fromString(key[1])
            update.addField(catalog.java("expressions.Expressions").transform(name, transform))
    update.commit()
    return True


def _sort_order(catalog: Catalog, transaction: Any, current: Metadata, wanted: Wanted) -> bool:
    if "sortOrder" not in wanted:
        return False
    columns = [(_column(current, each["column"], "sort_order"), each) for each in wanted["sortOrder"]]
    planned = [(column["id"], each["direction"], f"nulls-{each['nulls']}") for column, each in columns]
    if planned == [(each["source-id"], each["direction"], each["null-order"]) for each in current.sort_order]:
        return False
    update = transaction.replaceSortOrder()
    for column, each in columns:
        nulls = catalog.java("NullOrder").valueOf(f"NULLS_{each['nulls'].upper()}")
        getattr(update, each["direction"])(catalog.java("expressions.Expressions").ref(column["name"]), nulls)
    update.commit()
    return True
