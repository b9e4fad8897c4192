"""The connector's options, with their secrets filled in."""

import re
from urllib.parse import urlsplit

from ...errors import SourceError
from ...plan.kafka import KafkaPlan
from ...secrets import Secrets

_JAAS = "kafka.sasl.jaas.config"
_EVENT_HUBS_PORT = 9093


def connected(plan: KafkaPlan, secrets: Secrets) -> KafkaPlan:
    """The plan with `options` and `selection` ready to use."""
    options = {name: secrets.resolve(value) for name, value in plan["options"].items()}
    if '"' in plan["options"].get(_JAAS, ""):
        options[_JAAS] = secrets.resolve(plan["options"][_JAAS], escape=_jaas_text)
    selection = plan["selection"].copy()
    if "topics" in selection:
        selection["topics"] = [secrets.resolve(topic) for topic in selection["topics"]]
    if "connectionString" in plan:
        settings, entity = _event_hubs(secrets.resolve(plan["connectionString"]), secrets)
        options = {**settings, **options}
        selection = selection or {"topics": [_hub(entity)]}
    return {**plan, "options": options, "selection": selection}


def _event_hubs(connection_string: str, secrets: Secrets) -> tuple[dict[str, str], str | None]:
    parts = {name.strip().lower(): value for name, _, value in (p.partition("=") for p in connection_string.split(";"))}
    secrets.hide(parts.get("sharedaccesskey", ""))
    namespace = urlsplit(parts.get("endpoint", "")).hostname
    if not namespace:
        raise SourceError("source.connection_string has no 'Endpoint=sb://…' part. Check the secret that it names.")
    password = secrets.hide(_jaas_text(connection_string))
    login = "org.apache.kafka.common.security.plain.PlainLoginModule"
    settings = {
        "kafka.bootstrap.servers": f"{namespace}:{_EVENT_HUBS_PORT}",
        "kafka.security.protocol": "SASL_SSL",
        "kafka.sasl.mechanism": "PLAIN",
        _JAAS: f'{login} required username="$ConnectionString" password="{password}";',
    }
    return settings, parts.get("entitypath")


def _hub(entity: str | None) -> str:
    if not entity:
        raise SourceError("source.connection_string has no EntityPath. Set source.event_hub_name.")
    return entity


def _jaas_text(value: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", value)
