"""A Task state that calls a service under the state machine's role. moto's own lack `.sync` or crash in it."""

import json
import time
from collections.abc import Callable
from typing import Any

from botocore.exceptions import ClientError
from moto.stepfunctions.parser.api import HistoryEventType
from moto.stepfunctions.parser.asl.component.common.error_name.custom_error_name import CustomErrorName
from moto.stepfunctions.parser.asl.component.common.error_name.failure_event import FailureEvent, FailureEventException
from moto.stepfunctions.parser.asl.component.common.error_name.states_error_name import StatesErrorName
from moto.stepfunctions.parser.asl.component.state.exec.state_task.service.state_task_service import StateTaskService
from moto.stepfunctions.parser.asl.eval.environment import Environment

from .settings import Json, client, role_name


class Integration(StateTaskService):
    def _validate_service_integration_is_supported(self) -> None:
        """boto3 checks the operation and its parameters when it is called."""

    def _eval_service_task(self, env: Environment, normalised_parameters: Json, **_: Any) -> None:
        role = role_name(env.states.get_context()["Execution"]["RoleArn"])
        service = client(self._get_boto_service_name(), role)
        action = self._get_boto_service_action()
        model = service.meta.service_model.operation_model(service.meta.method_to_api_mapping[action])
        if action == "invoke":
            normalised_parameters["Payload"] = json.dumps(normalised_parameters["Payload"])
        else:
            self._to_boto_request(normalised_parameters, model.input_shape)
        try:
            result = getattr(service, action)(**normalised_parameters)
            del result["ResponseMetadata"]
            if action == "invoke":
                result["Payload"] = json.load(result["Payload"])
            if "FunctionError" in result:
                raise self._failure(env, CustomErrorName("Error"), _json(result["Payload"]))
            if self.resource.condition:
                result = self._wait(env, lambda: _POLLS[action](service, normalised_parameters | result))
        except ClientError as error:
            details = error.response["Error"]
            name = f"{self.resource.api_name.capitalize()}.{details['Code']}"
            raise self._failure(env, CustomErrorName(name), details["Message"]) from error
        if self.resource.api_name == "sfn":
            # Step Functions capitalises the members of every API.
            self._from_boto_response(result, model.output_shape)
        env.stack.append(json.loads(_json(result)))

    def _wait(self, env: Environment, poll: Callable[[], tuple[str, Json]]) -> Json:
        while True:
            state, description = poll()
            if state == "SUCCEEDED":
                return description
            if state != "RUNNING":
                raise self._failure(env, StatesErrorName.from_name("States.TaskFailed"), _json(description))
            time.sleep(0.5)

    def _failure(self, env: Environment, name: Any, cause: str) -> FailureEventException:
        resource = {"resource": self._get_sfn_resource(), "resourceType": self._get_sfn_resource_type()}
        details = {"taskFailedEventDetails": {"error": name.error_name, "cause": cause, **resource}}
        return FailureEventException(FailureEvent(env, name, HistoryEventType.TaskFailed, details))


def _json(value: Json) -> str:
    return json.dumps(value, default=lambda moment: moment.isoformat())


def _poll_job_run(glue: Any, started: Json) -> tuple[str, Json]:
    run = glue.get_job_run(JobName=started["JobName"], RunId=started["JobRunId"])["JobRun"]
    return run["JobRunState"], run


def _poll_query(athena: Any, started: Json) -> tuple[str, Json]:
    query = athena.get_query_execution(QueryExecutionId=started["QueryExecutionId"])["QueryExecution"]
    return query["Status"]["State"], {"QueryExecution": query}


_POLLS = {"start_job_run": _poll_job_run, "start_query_execution": _poll_query}
