import json
from pathlib import Path

import pytest

from contractforge_local.host import LocalHost
from contractforge_runner.errors import SecretError
from contractforge_runner.plan.redaction import REDACTED
from contractforge_runner.secrets import Secrets

ARN = "arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-AbCdEf"
# The planner's redaction is held to the same cases.
CASES = json.loads((Path(__file__).parents[1] / "support/redaction-cases.json").read_text())


def secrets(**values):
    return Secrets(LocalHost(Path(), secrets=values))


def test_an_id_ends_at_the_last_slash():
    store = secrets(**{ARN: '{"user": "ana", "port": 5432}', "plain": "{{ secret:plain/again }}"})
    assert store.resolve(f"{{{{ SECRET:{ARN}/user }}}}:{{{{secret: {ARN}/port}}}}") == "ana:5432"
    assert store.resolve("{{ secret:plain/any }}") == "{{ secret:plain/again }}"


def test_a_key_missing_from_a_json_secret_is_an_error_that_shows_no_value():
    with pytest.raises(SecretError, match=r"'db' .* under 'pasword'") as raised:
        secrets(db='{"password": "hunter2"}').resolve("{{ secret:db/pasword }}")
    assert "hunter2" not in str(raised.value)


def test_resolved_values_are_redacted_in_any_spelling():
    store = secrets(db=json.dumps({"password": 'p@ss "w"', "pin": "7"}))
    store.resolve("{{ secret:db/password }} {{ secret:db/pin }}")
    text = store.redact('p@ss "w" | p%40ss%20%22w%22 | p@ss \\"w\\" | 7 | line 170')
    assert text == " | ".join([REDACTED] * 4 + ["line 170"])


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_credentials_are_redacted_by_their_look(text, expected):
    once = secrets().redact(text)
    assert once == expected.replace("#", REDACTED)
    assert secrets().redact(once) == once
