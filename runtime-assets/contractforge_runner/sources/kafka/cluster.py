"""Asking a cluster for its partitions and offsets, with the Java client that Spark's connector brings."""

import re
from collections.abc import Collection, Mapping
from contextlib import closing
from typing import Any

from pyspark.sql import SparkSession

from ...engine.jvm import java_class
from ...errors import SourceError
from ...plan.kafka import Selection
from .offsets import Offsets, Partition

_PREFIX = "kafka."
_BYTES = "org.apache.kafka.common.serialization.ByteArrayDeserializer"
_NO_ID = "A" * 22
# py4j boxes anything less as an Integer, which Kafka refuses for a time. It is a day in January 1970.
_SMALLEST_LONG = 2**31


class Cluster:
    def __init__(self, spark: SparkSession, options: Mapping[str, str]) -> None:
        self._admin_client = java_class(spark, "org.apache.kafka.clients.admin.AdminClient")
        self._topic_partition = java_class(spark, "org.apache.kafka.common.TopicPartition")
        self._settings = settings = java_class(spark, "java.util.Properties")()
        for name, value in options.items():
            if name.startswith(_PREFIX) and name != "kafka.group.id":
                settings.setProperty(name.removeprefix(_PREFIX), value)
        settings.setProperty("key.deserializer", _BYTES)
        settings.setProperty("value.deserializer", _BYTES)
        try:
            self._consumer = java_class(spark, "org.apache.kafka.clients.consumer.KafkaConsumer")(settings)
        except TypeError as error:
            raise SourceError(
                "Spark has no Kafka connector. List spark-sql-kafka-0-10 and its dependencies under "
                "dependencies.extra_jars."
            ) from error

    def close(self) -> None:
        self._consumer.close()

    def partitions(self, selection: Selection) -> list[Partition]:
        if "pattern" in selection:
            topics = [topic for topic in self._consumer.listTopics() if re.fullmatch(selection["pattern"], topic)]
            return [partition for topic in sorted(topics) for partition in self._partitions_of(topic)]
        if "topics" in selection:
            return [partition for topic in selection["topics"] for partition in self._partitions_of(topic)]
        assigned = [Partition(topic, number) for topic, numbers in selection["assign"].items() for number in numbers]
        require_all(assigned, self.partitions({"topics": list(selection["assign"])}), "source.assign")
        return assigned

    def topic_ids(self, topics: Collection[str]) -> dict[str, str]:
        """A topic gets a new id when it is recreated. Brokers before Kafka 2.8 have none."""
        with closing(self._admin_client.create(self._settings)) as admin:
            described = admin.describeTopics(list(topics)).allTopicNames().get()
            ids = {topic: str(described[topic].topicId()) for topic in topics}
        return {topic: each for topic, each in ids.items() if each != _NO_ID}

    def earliest(self, partitions: Collection[Partition]) -> Offsets:
        found = self._consumer.beginningOffsets([self._java(partition) for partition in partitions])
        return {partition: found[self._java(partition)] for partition in partitions}

    def latest(self, partitions: Collection[Partition]) -> Offsets:
        found = self._consumer.endOffsets([self._java(partition) for partition in partitions])
        return {partition: found[self._java(partition)] for partition in partitions}

    def first_since(self, times: Mapping[Partition, int]) -> Offsets:
        """The first offset at or after each time, for the partitions that have one."""
        query = {self._java(partition): max(time, _SMALLEST_LONG) for partition, time in times.items()}
        found = self._consumer.offsetsForTimes(query)
        answers = {partition: found.get(self._java(partition)) for partition in times}
        return {partition: answer.offset() for partition, answer in answers.items() if answer is not None}

    def _partitions_of(self, topic: str) -> list[Partition]:
        numbers = sorted(info.partition() for info in self._consumer.partitionsFor(topic) or ())
        if not numbers:
            raise SourceError(f"Kafka has no topic '{topic}'. Check the topic's name and source.bootstrap_servers.")
        return [Partition(topic, number) for number in numbers]

    def _java(self, partition: Partition) -> Any:
        return self._topic_partition(*partition)


def require_all(named: Collection[Partition], existing: Collection[Partition], field: str) -> None:
    unknown = sorted(set(named) - set(existing))
    if unknown:
        raise SourceError(f"{field} names {unknown[0]}, which the source doesn't have. Correct or remove it.")
