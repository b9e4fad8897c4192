"""What a contract asks to be told, and the message that tells it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ..arguments import decoded

ALERTS_ARGUMENT = "--CONTRACTFORGE_ALERTS"
TOPIC_ARGUMENT = "--CONTRACTFORGE_ALERT_TOPIC"

LONGEST_SUBJECT = 99
LONGEST_DETAIL = 2000


@dataclass(frozen=True)
class AlertSettings:
    contract: str
    failure: bool = False
    quality: bool = False
    freshness_minutes: float | None = None
    runbook: str | None = None
    notify: str | None = None

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, str]) -> list[Self]:
        """Those of each contract of the job that asks for an alert."""
        settings = decoded(arguments, ALERTS_ARGUMENT, [])
        return [cls(**each) for each in (settings if isinstance(settings, list) else [settings])]


@dataclass(frozen=True)
class Notice:
    kind: str
    about: AlertSettings
    summary: str
    details: Mapping[str, object]

    def publish(self, sns: Any, topic_arn: str) -> None:
        headline = f"{self.about.contract}: {self.summary}"
        facts = {
            "Contract": self.about.contract,
            "Runbook": self.about.runbook or "none given",
            "Notify": self.about.notify,
            **self.details,
        }
        lines = [f"{name}: {str(value)[:LONGEST_DETAIL]}" for name, value in facts.items() if value is not None]
        attributes = {"kind": self.kind, "contract": self.about.contract}
        sns.publish(
            TopicArn=topic_arn,
            # SNS refuses a subject with a line break or a control character.
            Subject=re.sub(r"[^ -~]", "?", headline)[:LONGEST_SUBJECT],
            Message="\n".join([headline, "", *lines]),
            MessageAttributes={name: {"DataType": "String", "StringValue": text} for name, text in attributes.items()},
        )
