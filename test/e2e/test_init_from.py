"""`init --from`, and then the commands that it names, on a project that nobody has edited."""

import json
import os
import subprocess
from pathlib import Path

from servers.postgres import PASSWORD, USER

CLI = Path(__file__).parents[2] / "dist/bin/contractforge-cdk.js"
# Set this to try a larger schema.
TABLES = int(os.environ.get("CONTRACTFORGE_TEST_TABLES", "4"))

SCHEMA = """
CREATE SCHEMA sh_op; CREATE SCHEMA shxop; CREATE TABLE shxop.decoy (id int);
SET search_path = sh_op;
CREATE TABLE "Order Lines" (
  line smallint, "order" bigint, "Unit Price" numeric(8, 2), rate numeric, at timestamptz, local_at timestamp, t time,
  tags text[], doc jsonb, token uuid, is_active boolean, raw bytea, PRIMARY KEY ("order", line)
);
COMMENT ON TABLE "Order Lines" IS 'Lines of {{ orders }}';
INSERT INTO "Order Lines"
VALUES (1, 7, 2.50, 0.125, now(), now(), '10:00', '{a,b}', '{"a": 1}', md5('a')::uuid, true, 'x');
CREATE TABLE log (day date, said text) PARTITION BY RANGE (day);
CREATE TABLE log_rest PARTITION OF log DEFAULT;
INSERT INTO log VALUES ('2026-01-01', 'a'), ('2026-01-01', 'a');
CREATE TABLE empty (id int PRIMARY KEY);
CREATE VIEW seen AS SELECT * FROM log;
"""


def cli(folder, *arguments):
    done = subprocess.run(["node", CLI, *arguments], capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    assert PASSWORD not in done.stdout + done.stderr
    return json.loads(done.stdout)


def test_a_schema_and_a_sample_give_a_project_that_runs(postgres, tmp_path):
    plain = {f"t{number}": 1 for number in range(TABLES - 3)}
    more = "".join(f"CREATE TABLE {name} (id int PRIMARY KEY); INSERT INTO {name} VALUES (1);" for name in plain)
    postgres.sql(SCHEMA + more)
    project, sample = tmp_path / "shop", tmp_path / "Visits-2026-01-05.csv"
    sample.write_text("visit_id;zip;kind;on;email\n" + "".join(f"{n};0100{n};web;2026-01-05;a@b\n" for n in range(4)))

    url = f"{postgres.url}?user={USER}&password={PASSWORD}"
    made = cli(tmp_path, "init", project, "--from", url, "--schema", "sh_op")
    cli(tmp_path, "init", project, "--from", sample)

    lines = (project / "contracts/order_lines.ingestion.yaml").read_text()
    assert "merge_keys: [order, line]" in lines and "`Unit Price` DECIMAL(8,2)" in lines
    visits = (project / "contracts/visits.ingestion.yaml").read_text()
    for text in ["visit_id BIGINT", "zip STRING", "on DATE", "#   unique_key: [visit_id]", "#     kind: [web]"]:
        assert text in visits
    holding = [path for path in project.rglob("*.*") if path.is_file() and PASSWORD in path.read_text()]
    assert holding == [project / ".contractforge/secrets.json"]

    _, tested, ran = (cli(project, *command.split()[2:]) for command in made["next"])
    assert {step["status"] for step in tested["steps"]} == {"PASSED"}
    written = {step["name"]: step["rows_written"] for step in ran["steps"]}
    assert written == {"order_lines": 1, "log": 2, "empty": 0, "visits": 4, **plain}
