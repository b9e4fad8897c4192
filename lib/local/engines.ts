import type { GlueVersion } from '../plan/project-plan';
import type { Jar } from './maven';

/** The open-source parts of one Glue version. */
export interface Engine {
  readonly glueVersion: GlueVersion;
  /** The Python versions that will do, Glue's own first. */
  readonly pythonVersions: readonly string[];
  /** Every Python package, pinned: nothing is resolved at install time. */
  readonly requirements: readonly string[];
  readonly jars: readonly Jar[];
  readonly kafkaJars: readonly Jar[];
}

const jar = (coordinates: string, sha256: string): Jar => ({ coordinates, sha256 });

const SQLITE = jar(
  'org.xerial:sqlite-jdbc:3.50.3.0',
  'a3f53a2aa15ae9425a9e793bbe9c8e5288febeb4b65ef5c1a4e80d4c2045cf08',
);

const XML = jar(
  'com.databricks:spark-xml_2.12:0.18.0',
  '439c130f5d62424171c14120253363679a89fdacfc9a53bdba8dd71e240db4f9',
);

const KAFKA_FOR_SPARK_3 = [
  jar(
    'org.apache.spark:spark-sql-kafka-0-10_2.12:3.5.5',
    '26e2ada52ed32d9310960749da074f3bfa9c20354c282303d1bd87b78856814c',
  ),
  jar(
    'org.apache.spark:spark-token-provider-kafka-0-10_2.12:3.5.5',
    '475f1ba3d06afef4ab0ddb9e27f0490c07c1f5870212c7f178e7dfbbc433ec1d',
  ),
  jar('org.apache.kafka:kafka-clients:3.4.1', '9d0a9058c8ede79db6e54ae378ed16fe8d1bead2894635a4aa6aa0b7981668c6'),
  jar('org.apache.commons:commons-pool2:2.11.1', 'ea0505ee7515e58b1ac0e686e4d1a5d9f7d808e251a61bc371aa0595b9963f83'),
];

/** The drivers of the databases that a local run can reach, by class. */
export const JDBC_DRIVERS: Readonly<Record<string, Jar>> = {
  'org.postgresql.Driver': jar(
    'org.postgresql:postgresql:42.7.15',
    '9776fca62dfc84f312d5c1aff9791f6f3cf56d518a8eca4a3a8dca7a95ef8881',
  ),
  'com.mysql.cj.jdbc.Driver': jar(
    'com.mysql:mysql-connector-j:8.4.0',
    'd77962877d010777cff997015da90ee689f0f4bb76848340e1488f2b83332af5',
  ),
  'com.microsoft.sqlserver.jdbc.SQLServerDriver': jar(
    'com.microsoft.sqlserver:mssql-jdbc:13.2.1.jre11',
    '2d137aa308c78932878952fe3624ea090ecfe644414b8b23e71a305f425698c5',
  ),
};

/** boto3 and urllib3, which Glue bundles, with what they need. */
const CLIENTS = [
  'boto3==1.40.61',
  'botocore==1.40.76',
  'idna==3.22',
  'jmespath==1.1.0',
  'python-dateutil==2.9.0.post0',
  's3transfer==0.14.0',
  'six==1.17.0',
  'urllib3==2.8.1',
];

const ENGINES: readonly Engine[] = [
  {
    glueVersion: '5.0',
    pythonVersions: ['3.11', '3.12', '3.13', '3.14', '3.15'],
    requirements: ['pyspark==3.5.4', 'py4j==0.10.9.7', ...CLIENTS],
    jars: [
      jar(
        'org.apache.iceberg:iceberg-spark-runtime-3.5_2.12:1.7.1',
        'cdf7357865d8d91764e0f147a2d76bc3e1e2b8792ddc0d3be329b3d34aaf218c',
      ),
      jar('org.apache.spark:spark-avro_2.12:3.5.4', '4157aaf06b6094f6d061cf65ddecc65f5d973fa53d31d2492a39af0d75546dc9'),
      XML,
      SQLITE,
    ],
    kafkaJars: KAFKA_FOR_SPARK_3,
  },
  {
    glueVersion: '5.1',
    pythonVersions: ['3.11', '3.12', '3.13', '3.14', '3.15'],
    requirements: ['pyspark==3.5.6', 'py4j==0.10.9.7', ...CLIENTS],
    jars: [
      jar(
        'org.apache.iceberg:iceberg-spark-runtime-3.5_2.12:1.10.0',
        '70f9471870b2d456167d703c829f098a446b86bb1379eee338c0efa03a341026',
      ),
      jar('org.apache.spark:spark-avro_2.12:3.5.6', '933ab859ec96aca9b4628b26e1b9ac4e67156f38f6936fb495d7df1486f6ee24'),
      XML,
      SQLITE,
    ],
    kafkaJars: KAFKA_FOR_SPARK_3,
  },
  {
    glueVersion: '6.0',
    pythonVersions: ['3.13', '3.12', '3.11', '3.14', '3.15'],
    requirements: ['pyspark==4.1.1', 'py4j==0.10.9.9', ...CLIENTS],
    jars: [
      jar(
        'org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.11.0',
        'd6ea6c5d099288daeb7d5a92061bd3d7d8f296492632b42378e5f2f0e3066242',
      ),
      jar('org.apache.spark:spark-avro_2.13:4.1.1', '6a19d90bc3b6e88d8db0fa36a19273aa10fea2dbd7a62bb60e4cedd73051b32d'),
      SQLITE,
    ],
    kafkaJars: [
      jar(
        'org.apache.spark:spark-sql-kafka-0-10_2.13:4.1.1',
        '9c1ce986f548e6b1dcb0e2dfe2f253a0bc58f2232a32a0c9c6c674dd25a8570c',
      ),
      jar(
        'org.apache.spark:spark-token-provider-kafka-0-10_2.13:4.1.1',
        'e510adc37b03d01d0a190d0dab472b5538e05eaa77454f7e9477156d7a6820ae',
      ),
      jar('org.apache.kafka:kafka-clients:3.9.1', '7568b998572d256f0b7bc0afdc1b7a2588b8b08415c62ce314c864a6851ae9d9'),
      jar(
        'org.apache.commons:commons-pool2:2.12.1',
        '5273c8bc8c0dca2211175c0d27efbd7228efae99689aac001a8e1ef8e872e9ef',
      ),
    ],
  },
];

/** `CONTRACTFORGE_GLUE_VERSION` comes first, so that a project can be tried on another engine without an edit. */
export function chooseEngine(glueVersion: GlueVersion = '5.1'): Engine {
  const wanted = process.env.CONTRACTFORGE_GLUE_VERSION || glueVersion;
  const engine = ENGINES.find((each) => each.glueVersion === wanted);
  if (!engine) {
    const known = ENGINES.map((each) => each.glueVersion).join(', ');
    throw new Error(
      `There is no local engine for Glue '${wanted}'. Set CONTRACTFORGE_GLUE_VERSION to one of ${known}.`,
    );
  }
  return engine;
}
