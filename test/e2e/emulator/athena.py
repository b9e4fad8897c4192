"""Gives moto's Athena an engine, and the shape of Athena's answers."""

import json
import time
from threading import Thread
from typing import Any

from moto.athena.models import Execution
from moto.athena.responses import AthenaResponse
from moto.core.exceptions import JsonRESTError
from werkzeug import Request

from . import trino
from .settings import ADMINISTRATOR, Json, client, signer, split_s3

_start_query = AthenaResponse.start_query_execution
_describe_query = AthenaResponse.get_query_execution


def _start(response: AthenaResponse) -> Any:
    answer = _start_query(response)
    if isinstance(answer, str):
        query = response.athena_backend.executions[json.loads(answer)["QueryExecutionId"]]
        Thread(target=_run, args=(query, _caller(response)), daemon=True).start()
    return answer


def _run(query: Execution, caller: str) -> None:
    # Athena reads and writes with its caller's rights, so Trino has a catalog for each of the two callers.
    catalog = "awsdatacatalog" if caller == ADMINISTRATOR else "as_state_machine"
    database = (query.context or {}).get("Database", "default")
    try:
        query.columns, query.rows = trino.run(query.query, catalog, database, query.execution_parameters or [])
        client("s3", caller).put_object(**_output(query), Body=json.dumps(query.rows))
        status = {"State": "SUCCEEDED"}
    except Exception as error:
        status = {"State": "FAILED", "StateChangeReason": str(error)}
    query.end_time = time.time()
    vars(query).setdefault("outcome", status)


def _describe(response: AthenaResponse) -> str:
    description = json.loads(_describe_query(response))
    description["QueryExecution"]["Status"] |= getattr(_query(response), "outcome", {"State": "RUNNING"})
    return json.dumps(description)


def _stop(response: AthenaResponse) -> str:
    vars(_query(response)).setdefault("outcome", {"State": "CANCELLED"})
    return "{}"


def _results(response: AthenaResponse) -> str:
    query = _query(response)
    if getattr(query, "outcome", None) != {"State": "SUCCEEDED"}:
        raise JsonRESTError("InvalidRequestException", "Query has not yet finished, or did not succeed.")
    client("s3", _caller(response)).get_object(**_output(query))
    is_select = query.query.lstrip("( \n").upper().startswith(("SELECT", "WITH", "VALUES"))
    rows = [[column["name"] for column in query.columns], *query.rows] if is_select else []
    first = int(response._get_param("NextToken") or 0)
    end = first + int(response._get_param("MaxResults") or 1000)
    columns = [{"Name": column["name"], "Type": column["typeSignature"]["rawType"]} for column in query.columns]
    page = {"Rows": [{"Data": list(map(_cell, row))} for row in rows[first:end]]}
    more = {"NextToken": str(end)} if end < len(rows) else {}
    return json.dumps({"ResultSet": {**page, "ResultSetMetadata": {"ColumnInfo": columns}}, **more})


def _cell(value: Any) -> Json:
    return {} if value is None else {"VarCharValue": value if isinstance(value, str) else json.dumps(value)}


def _output(query: Execution) -> Json:
    enforced = query.workgroup.configuration.get("ResultConfiguration") if query.workgroup else None
    uri = f"{enforced['OutputLocation']}{query.id}.csv" if enforced else query.config["OutputLocation"]
    return dict(zip(("Bucket", "Key"), split_s3(uri), strict=True))


def _query(response: AthenaResponse) -> Execution:
    return response.athena_backend.executions[response._get_param("QueryExecutionId")]


def _caller(response: AthenaResponse) -> str:
    return signer(response.headers)[0]


def as_json_rpc(request: Request) -> Request:
    """The SDK for JavaScript calls Athena by REST, which moto doesn't speak. Any other request stays as it is."""
    match request.path.split("/")[1:]:
        case ["query-executions"]:
            operation, body = "StartQueryExecution", json.loads(request.get_data())
        case ["query-executions", query, *action]:
            operation = {"": "GetQueryExecution", "results": "GetQueryResults", "stop": "StopQueryExecution"}[
                "/".join(action)
            ]
            body = {"QueryExecutionId": query, **request.args.to_dict()}
        case _:
            return request
    headers = {"Authorization": request.headers["Authorization"], "X-Amz-Target": f"AmazonAthena.{operation}"}
    return Request.from_values(base_url=request.host_url, method="POST", headers=headers, json=body)


def install() -> None:
    AthenaResponse.start_query_execution = _start
    AthenaResponse.get_query_execution = _describe
    AthenaResponse.stop_query_execution = _stop
    AthenaResponse.get_query_results = _results
