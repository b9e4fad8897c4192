"""The resource types and updates that moto's CloudFormation skips while reporting success."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from moto.cloudformation import parsing
from moto.cloudformation.models import ChangeSet
from moto.core.common_models import CloudFormationModel
from moto.iam.models import Role, iam_backends

from . import functions
from .settings import ACCOUNT, REGION, Json, client

# Nothing here fires on a schedule or raises an alarm, so these only have to exist.
_INERT = [
    "AWS::CDK::Metadata",
    "AWS::CloudWatch::Alarm",
    "AWS::CloudWatch::Dashboard",
    "AWS::ECR::Repository",
    "AWS::Events::Rule",
    "AWS::Glue::SecurityConfiguration",
    "AWS::KMS::Alias",
    "AWS::Lambda::Permission",
    "AWS::S3::BucketPolicy",
    "AWS::Scheduler::Schedule",
    "AWS::SNS::TopicPolicy",
    "AWS::SQS::QueuePolicy",
]


@dataclass(frozen=True)
class _Handler:
    # Each takes the resource's properties.
    create: Callable[[Json], object] = lambda properties: None
    update: Callable[[Json], object] = lambda properties: None
    name: Callable[[Json], str | None] = lambda properties: properties.get("Name")


def _update_job(properties: Json) -> None:
    update = {key: value for key, value in properties.items() if key not in ("Name", "Tags")}
    client("glue").update_job(JobName=properties["Name"], JobUpdate=update)


def _put_policy(properties: Json) -> None:
    for role in properties["Roles"]:
        iam_backends[ACCOUNT]["aws"].get_role(role).put_policy(properties["PolicyName"], properties["PolicyDocument"])


_HANDLERS = {
    **dict.fromkeys(_INERT, _Handler()),
    "AWS::Athena::WorkGroup": _Handler(
        create=lambda properties: client("athena").create_work_group(
            Name=properties["Name"], Configuration=properties["WorkGroupConfiguration"]
        )
    ),
    "AWS::Glue::Database": _Handler(
        create=lambda properties: client("glue").create_database(DatabaseInput=properties["DatabaseInput"]),
        name=lambda properties: properties["DatabaseInput"]["Name"],
    ),
    "AWS::Glue::Job": _Handler(create=lambda properties: client("glue").create_job(**properties), update=_update_job),
    "AWS::Glue::Trigger": _Handler(name=lambda properties: f"start-{properties['Actions'][0]['JobName']}"),
    "AWS::Lambda::Function": _Handler(create=functions.deploy, update=functions.deploy, name=functions.name_of),
    "AWS::IAM::Policy": _Handler(create=_put_policy, update=_put_policy),
}


def _model(kind: str, handler: _Handler) -> type[CloudFormationModel]:
    class Model(CloudFormationModel):
        def __init__(self, name: str) -> None:
            self.physical_resource_id = name

        @staticmethod
        def cloudformation_name_type() -> str:
            return ""

        @staticmethod
        def cloudformation_type() -> str:
            return kind

        @classmethod
        def has_cfn_attr(cls, attr: str) -> bool:
            return attr == "Arn"

        def get_cfn_attribute(self, attribute_name: str) -> str:
            return f"arn:aws:{kind.split('::')[1].lower()}:{REGION}:{ACCOUNT}:{self.physical_resource_id}"

        @classmethod
        def create_from_cloudformation_json(cls, name: str, resource: Json, *_: Any, **__: Any) -> "Model":
            handler.create(resource["Properties"])
            return cls(handler.name(resource["Properties"]) or name)

        @classmethod
        def update_from_cloudformation_json(cls, original_resource: Any, cloudformation_json: Json, **_: Any) -> Any:
            handler.update(cloudformation_json["Properties"])
            return original_resource

    return Model


def _update_role(original_resource: Role, cloudformation_json: Json, **_: Any) -> Role:
    for policy in cloudformation_json["Properties"].get("Policies", []):
        original_resource.put_policy(policy["PolicyName"], policy["PolicyDocument"])
    return original_resource


def install() -> None:
    parsing.get_model_map().update({kind: _model(kind, handler) for kind, handler in _HANDLERS.items()})
    Role.update_from_cloudformation_json = staticmethod(_update_role)

    apply = ChangeSet.apply

    def apply_with_outputs(change_set: ChangeSet) -> None:
        apply(change_set)
        change_set.stack.template_dict = change_set.template_dict
        change_set.stack.output_map = change_set.stack._create_output_map()

    ChangeSet.apply = apply_with_outputs
