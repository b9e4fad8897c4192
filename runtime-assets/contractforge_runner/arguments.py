"""A Glue job's arguments."""

import json
from base64 import b64decode
from collections.abc import Mapping
from typing import Any

_VALUE_ARGUMENT = "--CONTRACTFORGE_VALUE_"


def decoded(arguments: Mapping[str, str], name: str, default: Any) -> Any:
    """An argument that holds JSON in Base64."""
    return json.loads(b64decode(arguments[name])) if arguments.get(name) else default


def deploy_values(arguments: Mapping[str, str]) -> dict[str, str]:
    pairs = (value.partition("=") for name, value in arguments.items() if name.startswith(_VALUE_ARGUMENT))
    return {name: value for name, _, value in pairs}
