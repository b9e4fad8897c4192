"""Making a plan ready to run."""

import json
import re
from collections.abc import Mapping
from typing import Never, NoReturn, TypeVar

from ..errors import ContractForgeError
from .job import JOB_PLAN_FORMAT, JobPlan, MaintenancePlan

Plan = TypeVar("Plan", JobPlan, MaintenancePlan)

_DEPLOY_VALUE = re.compile(r"\{\{ deploy:([^\s{}]+) \}\}")


def bind(plan: Plan, deploy_values: Mapping[str, str]) -> Plan:
    """Fill in the values that were unknown until the stack was deployed."""
    if plan.get("format") != JOB_PLAN_FORMAT:
        raise ContractForgeError(
            f"The JobPlan has format {plan.get('format')}, and this runner reads {JOB_PLAN_FORMAT}. "
            "Deploy the stack again."
        )

    def value(match: re.Match[str]) -> str:
        if match[1] not in deploy_values:
            raise ContractForgeError(f"The job was given no value for the parameter '{match[1]}'.")
        return json.dumps(deploy_values[match[1]])[1:-1]

    bound: Plan = json.loads(_DEPLOY_VALUE.sub(value, json.dumps(plan)))
    return bound


def unknown(what: str, kind: Never) -> NoReturn:
    """Ends a choice between the members of a union. The type check fails while a member has no branch."""
    raise ContractForgeError(f"The JobPlan has a {what} that this runner doesn't know: {kind}. Deploy the stack again.")
