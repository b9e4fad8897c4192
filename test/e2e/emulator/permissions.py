"""Which IAM permissions an HTTP request needs, after the Service Authorization Reference.

A request that isn't known here raises, so that a new call can't pass unchecked.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from urllib.parse import parse_qs, unquote

from moto.athena.models import athena_backends
from moto.glue.models import glue_backends
from moto.s3.models import s3_backends
from moto.secretsmanager.models import secretsmanager_backends
from werkzeug import Request

from .functions import invoked_arn
from .settings import ACCOUNT, REGION, Json

_LISTING = {"list-type", "prefix", "delimiter", "max-keys", "continuation-token", "start-after", "marker"}
_IGNORED = {"x-id", "encoding-type", "fetch-owner", "partNumber"}


@dataclass(frozen=True)
class Permission:
    action: str
    resource: str
    context: tuple[tuple[str, str], ...] = ()


def needed(service: str, request: Request) -> list[Permission]:
    if service == "s3":
        return list(_s3(request))
    if service == "sns":
        form = parse_qs(request.get_data(as_text=True))
        return [Permission(f"sns:{form['Action'][0]}", form["TopicArn"][0])]
    if service == "lambda":
        return [Permission("lambda:InvokeFunction", invoked_arn(request))]
    operation = request.headers["X-Amz-Target"].rpartition(".")[2]
    resources = _RESOURCES[service](operation, json.loads(request.get_data()))
    return [Permission(f"{service}:{operation}", resource, _tags(resource)) for resource in resources]


def _tags(resource: str) -> tuple[tuple[str, str], ...]:
    tags = glue_backends[ACCOUNT][REGION].get_tags(resource) if ":job/" in resource else {}
    return tuple((f"aws:ResourceTag/{name}", value) for name, value in tags.items())


def _s3(request: Request) -> Iterator[Permission]:
    bucket, _, key = request.path[1:].partition("/")
    query = set(request.args) - _IGNORED
    match request.method, bool(key):
        case "GET", False if query == {"location"}:
            yield Permission("s3:GetBucketLocation", f"arn:aws:s3:::{bucket}")
        case "GET" | "HEAD", False if query <= _LISTING:
            yield _listing(bucket, request.args.get("prefix"))
        case "POST", False if query == {"delete"}:
            for name in re.findall("<Key>(.*?)</Key>", request.get_data(as_text=True)):
                yield _on_object("DeleteObject", bucket, unescape(name))
        case "GET" | "HEAD", True if not query:
            yield from _read(bucket, key, decrypts=request.method == "GET")
        case "PUT" | "POST", True if query <= {"uploads", "uploadId"}:
            yield _on_object("PutObject", bucket, key)
            yield from _on_key("GenerateDataKey", bucket)
            if source := request.headers.get("X-Amz-Copy-Source"):
                source_bucket, _, source_key = unquote(source).lstrip("/").partition("/")
                yield from _read(source_bucket, source_key, decrypts=True)
        case "DELETE", True if query <= {"uploadId"}:
            yield _on_object("AbortMultipartUpload" if query else "DeleteObject", bucket, key)
        case _:
            raise NotImplementedError(f"S3 {request.method} {request.full_path}")


def _read(bucket: str, key: str, decrypts: bool) -> Iterator[Permission]:
    yield _on_object("GetObject", bucket, key)
    found = s3_backends[ACCOUNT]["aws"].buckets.get(bucket)
    if found is None or key not in found.keys:
        # Only a caller who may list a key learns that it is missing. Anyone else gets 403.
        yield _listing(bucket, key)
    elif decrypts:
        yield from _on_key("Decrypt", bucket)


def _listing(bucket: str, prefix: str | None) -> Permission:
    return Permission("s3:ListBucket", f"arn:aws:s3:::{bucket}", (("s3:prefix", prefix),) if prefix else ())


def _on_object(action: str, bucket: str, key: str) -> Permission:
    return Permission(f"s3:{action}", f"arn:aws:s3:::{bucket}/{key}")


def _on_key(action: str, bucket: str) -> Iterator[Permission]:
    """S3 uses the bucket's KMS key on the caller's behalf."""
    found = s3_backends[ACCOUNT]["aws"].buckets.get(bucket)
    for key in re.findall(r"arn:aws:kms:[\w:/-]+", str(found and found.encryption)):
        yield Permission(f"kms:{action}", key, (("kms:ViaService", f"s3.{REGION}.amazonaws.com"),))


def _arn(service: str, resource: str) -> str:
    return f"arn:aws:{service}:{REGION}:{ACCOUNT}:{resource}"


def _glue(operation: str, body: Json) -> list[str]:
    if "Job" in operation:
        return [_arn("glue", f"job/{body['JobName']}")]
    if operation == "StartTrigger":
        return [_arn("glue", f"trigger/{body['Name']}")]
    if operation.endswith("Database"):
        names = ["catalog", f"database/{body.get('Name') or body['DatabaseInput']['Name']}"]
    elif operation.endswith("Table"):
        database, table = body["DatabaseName"], body.get("Name") or body["TableInput"]["Name"]
        names = ["catalog", f"database/{database}", f"table/{database}/{table}"]
    elif operation == "GetTables":
        # Glue leaves out the tables that the caller may not see, instead of refusing.
        names = ["catalog", f"database/{body['DatabaseName']}"]
    else:
        raise NotImplementedError(f"Glue {operation}")
    return [_arn("glue", name) for name in names]


def _athena(operation: str, body: Json) -> list[str]:
    if "QueryExecutionId" in body:
        workgroup = athena_backends[ACCOUNT][REGION].executions[body["QueryExecutionId"]].workgroup.name
    else:
        workgroup = body.get("WorkGroup", "primary")
    return [_arn("athena", f"workgroup/{workgroup}")]


def _secrets(operation: str, body: Json) -> list[str]:
    return [secretsmanager_backends[ACCOUNT][REGION].secrets[body["SecretId"]].arn]


def _states(operation: str, body: Json) -> list[str]:
    return [body.get("stateMachineArn") or body["executionArn"]]


_RESOURCES = {"athena": _athena, "glue": _glue, "secretsmanager": _secrets, "states": _states}
