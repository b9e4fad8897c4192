"""A finished run as an OpenLineage event."""

import json
from collections.abc import Sequence
from uuid import NAMESPACE_URL, uuid5

from ..engine.documents import Json
from ..plan.evidence import ColumnOrigin, LineagePlan

_SPEC = "https://openlineage.io/spec"
_EVENT = f"{_SPEC}/2-0-2/OpenLineage.json#/$defs"
_PRODUCER = "pkg:npm/contractforge-cdk"


def _facet(schema_url: str, **fields: object) -> Json:
    return {"_producer": _PRODUCER, "_schemaURL": schema_url, **fields}


def _standard(version: str, name: str) -> str:
    return f"{_SPEC}/facets/{version}/{name}.json#/$defs/{name}"


def _input_field(origin: ColumnOrigin) -> Json:
    how = {"type": "DIRECT", "subtype": "IDENTITY" if origin["copied"] else "TRANSFORMATION"}
    return {
        "namespace": origin["namespace"],
        "name": origin["name"],
        "field": origin["field"],
        "transformations": [how],
    }


def lineage_event(plan: LineagePlan, run: Json, columns: Sequence[Json]) -> Json:
    ours = _facet(
        f"{_EVENT}/RunFacet",
        runId=run["run_id"],
        mode=run["mode"],
        layer=run["layer"],
        rowsRead=run["rows_read"],
        rowsWritten=run["rows_written"],
        icebergSnapshotAfter=run["table_version_after"],
        operationMetrics=json.loads(run["operation_metrics_json"]),
        startedAt=f"{run['started_at_utc']}Z",
        finishedAt=f"{run['finished_at_utc']}Z",
    )
    engine = _facet(_standard("1-1-1", "ProcessingEngineRunFacet"), name="spark", version=run["engine_version"])
    fields = [{"name": column["name"], "type": column["type"]} for column in columns]
    statistics = _facet(_standard("1-0-2", "OutputStatisticsOutputDatasetFacet"), rowCount=run["rows_written"])
    facets = {"schema": _facet(_standard("1-1-1", "SchemaDatasetFacet"), fields=fields)} if fields else {}
    if "columns" in plan:
        traced = {each["name"]: {"inputFields": list(map(_input_field, each["origins"]))} for each in plan["columns"]}
        facets["columnLineage"] = _facet(_standard("1-2-0", "ColumnLineageDatasetFacet"), fields=traced)
    output = {
        **plan["output"],
        "facets": facets,
        "outputFacets": {"outputStatistics": statistics},
    }
    return {
        "eventType": "COMPLETE",
        "eventTime": f"{run['finished_at_utc']}Z",
        "producer": _PRODUCER,
        "schemaURL": f"{_EVENT}/RunEvent",
        # The standard wants a UUID, so ours is kept in the facet.
        "run": {
            "runId": str(uuid5(NAMESPACE_URL, run["run_id"])),
            "facets": {"contractforge": ours, "processing_engine": engine},
        },
        "job": plan["job"],
        "inputs": plan["inputs"],
        "outputs": [output],
    }
