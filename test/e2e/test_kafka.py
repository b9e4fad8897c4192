"""The Kafka and Event Hubs readers against a real broker."""

import json
from pathlib import Path

import pytest
from servers.kafka import HUB_CONNECTION, SASL_PASSWORD, SASL_USER

from contractforge_runner.errors import QualityError, SourceError, StateError

CHECKPOINT = "s3://state/checkpoint"
AS_TEXT = {"shape": {"columns": {"text": {"expression": "CAST(value AS STRING)"}}}}


@pytest.fixture
def topic(kafka):
    return kafka.create(partitions=2)


@pytest.fixture
def drain(lake, kafka, topic):
    def run(contract=None, **fields):
        source = {"type": "kafka_available_now", "bootstrap_servers": kafka.servers, "topic": topic}
        return lake.run(
            {"source": {**source, "checkpoint_location": CHECKPOINT, **fields}, **AS_TEXT, **(contract or {})}
        )

    return run


def texts(lake):
    return "".join(text for (text,) in lake.values("text"))


def test_a_run_that_fails_midway_resumes_without_writing_a_batch_twice(lake, kafka, topic, drain):
    kafka.send(topic, "abcd")
    no_c = {"quality_rules": {"expressions": [{"name": "no_c", "expression": "text <> 'c'", "severity": "abort"}]}}
    with pytest.raises(QualityError):
        drain(no_c, max_offsets_per_trigger=2)
    assert texts(lake) == "ab"

    assert drain(max_offsets_per_trigger=2)["rows_written"] == 2
    assert texts(lake) == "abcd"
    assert sorted(row["batch_id"] for row in lake.evidence("streams") if row["status"] == "SUCCESS") == ["0", "1"]


def test_a_compacted_topic_loads_as_a_current_state_table(lake, kafka, topic, drain):
    contract = {
        "shape": {
            "parse_json": [{"column": "value", "schema": "n INT", "alias": "body"}],
            "columns": {"key": {"alias": "id", "cast": "STRING"}, "body.n": "n", "partition": "part"},
        },
        "mode": "upsert",
        "merge_keys": ["id"],
        "quality_rules": {"not_null": ["n"]},
        # Every record ties, so their offsets decide.
        "extensions": {"aws": {"changes": {"sequence_by": "part", "delete_when": "value IS NULL"}}},
    }
    one, two = '{"n": 1}', '{"n": 2}'
    for key, values in {"a": [two, one], "b": [one, None], "c": [None, two], "d": [one]}.items():
        kafka.send(topic, values, key=key)
    drain(contract)
    kafka.send(topic, [None], key="d")
    assert drain(contract)["rows_deleted"] == 1
    assert lake.values("id", "n") == [("a", 1), ("c", 2)]


def test_dropped_offsets_fail_the_run_until_the_loss_is_accepted(lake, kafka, topic, drain):
    kafka.send(topic, "a", partition=1)
    drain()
    kafka.send(topic, "bcd", partition=1)
    kafka.drop_before(topic, 1, 3)
    with pytest.raises(SourceError, match=f"dropped unread offsets 1 to 2 of topic '{topic}', partition 1"):
        drain()

    run = drain(options={"failOnDataLoss": False})
    assert texts(lake) == "ad"
    assert "offsets 1 to 2" in run["source_metrics_json"]


def test_a_recreated_topic_fails_the_run_even_once_it_has_outgrown_the_old_offsets(kafka, topic, drain):
    kafka.send(topic, "a")
    drain()
    kafka.delete(topic)
    kafka.send(kafka.create(topic), "bc")
    with pytest.raises(SourceError, match="was recreated"):
        drain()
    assert drain(options={"failOnDataLoss": False})["rows_written"] == 2


def test_latest_is_fixed_by_the_first_run_and_later_partitions_are_read_whole(lake, kafka, topic, drain):
    kafka.send(topic, "x")
    assert drain(starting_offsets="latest")["rows_written"] == 0
    kafka.grow(topic, 3)
    kafka.send(topic, "a")
    kafka.send(topic, "y", aborted=True)
    kafka.send(topic, "b", partition=2)
    drain(starting_offsets="latest")
    assert texts(lake) == "ab"


def test_a_spark_checkpoint_is_adopted_unless_its_last_batch_is_in_doubt(spark, lake, kafka, topic, drain):
    kafka.send(topic, "ab")
    folder = lake.host().storage_uri(CHECKPOINT)
    options = {"kafka.bootstrap.servers": kafka.servers, "subscribe": topic, "startingOffsets": "earliest"}
    stream = spark.readStream.format("kafka").options(**options).load().writeStream.format("noop")
    stream.trigger(availableNow=True).start(checkpointLocation=folder).awaitTermination()
    kafka.send(topic, "c")

    unfinished = Path(folder.removeprefix("file:"), "offsets/1")
    unfinished.write_bytes(unfinished.with_name("0").read_bytes())
    with pytest.raises(StateError, match="began batch 1"):
        drain()
    unfinished.unlink()
    drain()
    assert texts(lake) == "c"
    assert [row["batch_id"] for row in lake.evidence("streams")] == ["1"]


def test_a_topic_is_not_appended_again_to_rows_whose_checkpoint_is_gone(lake, kafka, topic, drain):
    kafka.send(topic, "a")
    lake.spark.sql(f"CREATE TABLE {lake.name()} USING iceberg AS SELECT 'a' AS text")
    with pytest.raises(StateError, match="no record of what was loaded"):
        drain()
    assert texts(lake) == "a"


def test_a_bounded_read_takes_its_range_every_time(lake, kafka, topic):
    for second, value in enumerate("abcd"):
        kafka.send(topic, value, time=1_767_225_600_000 + second * 1000)
    kafka.send(topic, "z", partition=1)
    source = {
        "type": "kafka_bounded",
        "bootstrap_servers": kafka.servers,
        "assign": {topic: [0]},
        "starting_timestamp": "2026-01-01T00:00:01Z",
        "ending_offsets": {topic: {"0": 3}},
    }
    for _ in range(2):
        lake.run(AS_TEXT, source=source)
    assert texts(lake) == "bbcc"


def test_a_missing_topic_is_named(drain):
    with pytest.raises(SourceError, match="no topic 'absent'"):
        drain(topic="absent")


def test_sasl_signs_in_with_a_secret_that_reaches_no_evidence(lake, kafka, topic):
    kafka.send(topic, "a")
    login = 'org.apache.kafka.common.security.plain.PlainLoginModule required username="%s" password="%s";'
    options = {
        "kafka.security.protocol": "SASL_PLAINTEXT",
        "kafka.sasl.mechanism": "PLAIN",
        "kafka.sasl.jaas.config": login % (SASL_USER, "{{ secret:kafka/password }}"),
    }
    source = {"type": "kafka_bounded", "bootstrap_servers": kafka.sasl_servers, "topic": topic, "options": options}
    with pytest.raises(SourceError, match="Authentication failed"):
        lake.run(AS_TEXT, source=source, secrets={"kafka": "planted-wrong"})
    lake.run(AS_TEXT, source=source, secrets={"kafka": json.dumps({"password": SASL_PASSWORD})})

    assert texts(lake) == "a"
    assert "planted" not in str([lake.evidence(name) for name in ("runs", "errors", "lineage", "metadata")])


def test_event_hubs_signs_in_with_its_connection_string(lake, kafka):
    kafka.send(kafka.create("hub"), "abc")
    source = {
        "type": "eventhubs_available_now",
        "connection_string": "{{ secret:hub/connection }}",
        "starting_position": {"seqNo": 0, "isInclusive": False},
        "checkpoint_location": CHECKPOINT,
        "options": {"kafka.bootstrap.servers": kafka.sasl_servers, "kafka.security.protocol": "SASL_PLAINTEXT"},
    }
    lake.run(AS_TEXT, source=source, secrets={"hub": HUB_CONNECTION})
    assert texts(lake) == "bc"
