import json

import pytest

from contractforge_runner.plan.repair import MASKED
from repairing import files

SECRET = "b@example.com"
PERSONAL = {"annotations": {"columns": {"email": {"pii": {"type": "email"}}}}}


def shared(lake):
    return json.dumps([lake.evidence(name) for name in ("quarantine", "runs", "errors", "quality")], default=str)


def test_the_quarantine_masks_personal_values_and_all_that_is_made_of_them(lake):
    lake.write("in/a.csv", f"id,mail,n\n1,a@example.com,1\n2,{SECRET},x\n3,1,{SECRET},surplus\n")
    transform = {"cast": {"n": "INT"}, "derive": {"shouted": "upper(email)"}}
    lake.run(files(column_mapping={"mail": "email"}, transform=transform, **PERSONAL))
    bad, malformed = sorted((json.loads(row["record_payload"]) for row in lake.evidence("quarantine")), key=len)[::-1]
    assert bad == {"id": "2", "email": MASKED, "shouted": MASKED, "n": "x"}
    assert list(malformed) == ["_corrupt_record"]
    assert "a.csv" in malformed["_corrupt_record"]
    assert SECRET not in shared(lake).lower()


def test_the_quarantine_omits_columns_that_the_contract_leaves_out(lake):
    lake.write("in/a.csv", f"id,email,n\n1,a@example.com,1\n2,{SECRET},1,surplus\n3,{SECRET},\n")
    lake.run(files(select_columns=["id", "n"], quality_rules={"not_null": ["n"]}))
    assert len(lake.evidence("quarantine")) == 2
    assert SECRET not in shared(lake)


@pytest.mark.parametrize(
    ("content", "fields", "told"),
    [
        (f"id,email\n2,{SECRET}\n", {"transform": {"derive": {"n": "to_number(email, '999')"}}}, "withheld"),
        (f"2,{SECRET}\n3,c@example.com\n", {"quality_rules": {"not_null": ["email"]}}, "email"),
    ],
)
def test_an_error_quotes_no_personal_value(lake, content, fields, told):
    lake.write("in/a.csv", content)
    with pytest.raises(Exception, match=r".") as failure:
        lake.run(files(**fields, **PERSONAL))
    assert told in failure.value.contractforge_run["error_message"]
    assert SECRET not in shared(lake)
