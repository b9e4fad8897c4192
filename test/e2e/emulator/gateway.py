"""Stands in front of moto: checks and records each call that a role makes, and serves the tests under /rig/."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from io import BytesIO
from typing import Any

from botocore.exceptions import ClientError
from moto.stepfunctions.parser.models import stepfunctions_parser_backends
from werkzeug import Request, Response

from . import athena, functions, glue
from .iam import decide
from .permissions import needed
from .settings import ACCOUNT, ADMINISTRATOR, REGION, STATE_MACHINE, Json, client, role_name, signer


class Gateway:
    def __init__(self, moto: Any) -> None:
        self._moto = moto
        self._checks: list[Json] = []

    def __call__(self, environ: Json, start_response: Any) -> Iterable[bytes]:
        request = athena.as_json_rpc(Request(environ))
        environ, body = request.environ, request.get_data()
        environ.update({"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))})
        caller, service = signer(request.headers)
        if caller:
            # Temporary keys are those of the bootstrap roles that the CDK assumes, which aren't ours to test.
            trusted = caller == ADMINISTRATOR or caller.startswith("ASIA")
            refusal = None if trusted else self._refusal(caller, service, request)
            answer = refusal or (functions.invoke(request) if service == "lambda" else self._moto)
        elif request.path.startswith("/rig/"):
            answer = Response(json.dumps(self._control(request.path[5:], json.loads(body)), default=str))
        else:
            answer = Response("Unsigned request", 403)

        def respond(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            # S3A repeats an object's KMS key when it copies it, which its SDK will do only over HTTPS.
            return start_response(status, [each for each in headers if "-encryption" not in each[0].lower()], *rest)

        return answer(environ, respond)

    def _refusal(self, caller: str, service: str, request: Request) -> Response | None:
        role = caller
        if caller == STATE_MACHINE:
            (machine,) = stepfunctions_parser_backends[ACCOUNT][REGION].state_machines
            role = role_name(machine.roleArn)
        try:
            checks = [{**asdict(need), "decision": decide(role, need)} for need in needed(service, request)]
        except Exception as error:
            checks = [{"action": f"{service}:?", "resource": request.full_path, "decision": f"Unknown: {error!r}"}]
        self._checks += [{"role": role, **check} for check in checks]
        denied = next((check for check in checks if check["decision"] != "Allowed"), None)
        if denied is None:
            return None
        message = f"User: {role} is not authorized to perform: {denied['action']} on resource: {denied['resource']}"
        if service == "s3":
            return Response(f"<Error><Code>AccessDenied</Code><Message>{message}</Message></Error>", 403)
        return Response(json.dumps({"__type": "AccessDeniedException", "Message": message}), 400)

    def _control(self, command: str, body: Json) -> Any:
        match command:
            case "checks":
                return self._checks
            case "throttle":
                return glue.throttle_next_start(body["job"])
            case "backdate":
                return glue.backdate(body["job"], body["days"])
            case "call":
                return _call(**body)
        raise NotImplementedError(command)


def _call(service: str, operation: str, parameters: Json, caller: str = ADMINISTRATOR) -> Json:
    """Any boto3 call, so that the tests need no SDK client for each service."""
    try:
        result = getattr(client(service, caller), operation)(**parameters)
    except ClientError as error:
        return {"error": error.response["Error"]}
    if "Body" in result:
        result["Body"] = result["Body"].read().decode("latin-1")
    return {"result": result}
