"""One Apache Kafka broker in KRaft mode, fetched with Maven. Its clients live in the JVM of a SparkSession."""

from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from py4j.java_gateway import JavaMember
from pyspark.sql import SparkSession

from .process import accepts, free_port, run, serving

SASL_USER = "loader"
SASL_PASSWORD = 'planted-kafka-"Q\\7vR2'
# Event Hubs takes its whole connection string as the password of a fixed user.
HUB_CONNECTION = "Endpoint=sb://hub.invalid/;SharedAccessKeyName=r;SharedAccessKey=planted-hub-9fK=;EntityPath=hub"

_PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule"
_BYTES = "org.apache.kafka.common.serialization.ByteArraySerializer"


@dataclass(frozen=True)
class Kafka:
    spark: SparkSession
    servers: str
    # The same broker, behind SASL/PLAIN.
    sasl_servers: str

    def create(self, topic=None, partitions=1):
        topic = topic or f"topic-{uuid4().hex[:8]}"
        counts = self._jvm.java.util.Optional
        with self._admin() as admin:
            new = self._kafka.clients.admin.NewTopic(topic, counts.of(partitions), counts.empty())
            admin.createTopics([new]).all().get()
        return topic

    def delete(self, topic):
        with self._admin() as admin:
            admin.deleteTopics([topic]).all().get()

    def grow(self, topic, partitions):
        with self._admin() as admin:
            admin.createPartitions({topic: self._kafka.clients.admin.NewPartitions.increaseTo(partitions)}).all().get()

    def drop_before(self, topic, partition, offset):
        """What retention does."""
        # py4j doesn't find a static method that shares its name with an instance's.
        static = "z:org.apache.kafka.clients.admin.RecordsToDelete"
        records = JavaMember("beforeOffset", self, static, self._jvm._gateway_client)(offset)
        with self._admin() as admin:
            admin.deleteRecords({self._kafka.common.TopicPartition(topic, partition): records}).all().get()

    def send(self, topic, values, partition=0, *, key=None, time=None, aborted=False):
        settings = {"bootstrap.servers": self.servers, "key.serializer": _BYTES, "value.serializer": _BYTES}
        clients = self._kafka.clients.producer
        with closing(clients.KafkaProducer(settings | ({"transactional.id": topic} if aborted else {}))) as producer:
            if aborted:
                producer.initTransactions()
                producer.beginTransaction()
            for value in values:
                record = [None if text is None else text.encode() for text in (key, value)]
                producer.send(clients.ProducerRecord(topic, partition, time, *record)).get()
            if aborted:
                producer.abortTransaction()

    def _admin(self):
        return closing(self._kafka.clients.admin.AdminClient.create({"bootstrap.servers": self.servers}))

    @property
    def _jvm(self):
        return self.spark._jvm

    @property
    def _kafka(self):
        return self._jvm.org.apache.kafka


@contextmanager
def kafka_server(spark):
    with TemporaryDirectory(prefix="kafka-") as name:
        folder = Path(name)
        plugin = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
        pom = Path(__file__).with_name("kafka-pom.xml")
        run(["mvn", "-B", "-q", "-f", pom, plugin, f"-Dmdep.outputFile={folder / 'classpath'}"])
        java = ["java", "-Xmx1g", "-XX:TieredStopAtLevel=1", "-cp", (folder / "classpath").read_text()]

        plain, sasl, controller = (f"127.0.0.1:{free_port()}" for _ in range(3))
        password = SASL_PASSWORD.replace("\\", "\\\\").replace('"', '\\"')
        users = f'user_{SASL_USER}="{password}" user_$ConnectionString="{HUB_CONNECTION}"'
        settings = {
            "process.roles": "broker,controller",
            "node.id": "1",
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{plain},SASL_PLAINTEXT://{sasl},CONTROLLER://{controller}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
            "sasl.enabled.mechanisms": "PLAIN",
            "listener.name.sasl_plaintext.plain.sasl.jaas.config": f"{_PLAIN} required {users};".replace("\\", "\\\\"),
            "log.dirs": folder / "data",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
        }
        config = folder / "server.properties"
        config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        run([*java, "kafka.tools.StorageTool", "format", "-t", "contractforge-cdk-test", "-c", config])
        with serving([*java, "kafka.Kafka", config], folder / "log", lambda: accepts(plain)):
            yield Kafka(spark, plain, sasl)
