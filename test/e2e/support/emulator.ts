import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fetchJars, type Provisioned, pythonEnvironment, sparkEnvironment } from '../../../lib/local';
import { type Server, startServer } from './server';

export const ACCOUNT = '123456789012';
export const REGION = 'us-east-1';

/** What Glue's image has for reaching S3 and the catalog. hadoop-aws matches pyspark's Hadoop. */
const AWS_JARS = [
  ['org.apache.iceberg:iceberg-aws-bundle:1.10.0', '172370cfc32a5f1ae5399b210e86fc04a366dc29a112d97ac8ffc74df7525596'],
  ['org.apache.hadoop:hadoop-aws:3.3.4', '53f9ae03c681a30a50aa17524bd9790ab596b28481858e54efd989a826ed3a4a'],
  ['com.amazonaws:aws-java-sdk-bundle:1.12.262', '873fe7cf495126619997bec21c44de5d992544aea7e632fdc77adb1a0915bae5'],
] as const;

/** One permission that a role's call needed, and what its policies said. */
export interface AccessCheck {
  readonly role: string;
  readonly action: string;
  readonly resource: string;
  readonly decision: string;
}

/** Patched moto on a loopback port. See test/e2e/emulator. */
export class Emulator {
  readonly endpoint: string;
  /** For a process that calls the emulator as the administrator. It holds no AWS setting of the user's. */
  readonly env: NodeJS.ProcessEnv;

  constructor(
    private readonly port: number,
    private readonly folder: string,
  ) {
    this.endpoint = `http://127.0.0.1:${port}`;
    const noSettings = join(folder, 'aws-config');
    writeFileSync(noSettings, '');
    const inherited = Object.entries(process.env).filter(([name]) => !/^AWS_|_PROXY$/i.test(name));
    this.env = {
      ...Object.fromEntries(inherited),
      AWS_ACCESS_KEY_ID: 'administrator',
      AWS_SECRET_ACCESS_KEY: 'unused',
      AWS_REGION: REGION,
      AWS_ENDPOINT_URL: this.endpoint,
      // moto finds a template's bucket in its URL only under this host name.
      AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION: `http://localhost:${port}`,
      AWS_CONFIG_FILE: noSettings,
      AWS_SHARED_CREDENTIALS_FILE: noSettings,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_REQUEST_CHECKSUM_CALCULATION: 'when_required',
      AWS_RESPONSE_CHECKSUM_VALIDATION: 'when_required',
      CDK_HOME: join(folder, 'cdk-home'),
    };
  }

  /** Each job run gets a folder here, with its `output.log`. */
  get runsFolder(): string {
    return join(this.folder, 'glue-runs');
  }

  async start(spark: Provisioned, trinoPort: number): Promise<Server> {
    const source = join(__dirname, '../emulator');
    const requirements = readFileSync(join(source, 'requirements.txt'), 'utf8').match(/^\w.*/gm) ?? [];
    const python = await pythonEnvironment({ name: 'moto', pythonVersions: spark.engine.pythonVersions, requirements });
    const awsJars = await fetchJars(
      AWS_JARS.map(([coordinates, sha256]) => ({ coordinates, sha256 })),
      { python: spark.python, javaHome: spark.java.home },
    );
    const sparkEnv = sparkEnvironment(spark, [`-Djava.io.tmpdir=${this.folder}`], this.env);
    const settings = {
      port: this.port,
      node: process.execPath,
      trino: `http://127.0.0.1:${trinoPort}`,
      glue: { folder: this.runsFolder, python: spark.python, jars: [...spark.jars, ...awsJars], env: sparkEnv },
    };
    return startServer({
      name: 'moto',
      command: python,
      args: ['-m', 'emulator'],
      env: {
        ...sparkEnv,
        PYTHONPATH: join(source, '..'),
        MOTO_PORT: String(this.port),
        EMULATOR_SETTINGS: JSON.stringify(settings),
      },
      logFile: join(this.folder, 'moto.log'),
      ready: async () => Array.isArray(await this.checks()),
    });
  }

  /** Any call, named as boto3 names it. A failure's `name` is the service's error code. */
  // biome-ignore lint/suspicious/noExplicitAny: the answer's shape depends on the operation.
  async call(service: string, operation: string, parameters: object = {}, role?: string): Promise<any> {
    const { result, error } = await this.control('call', { service, operation, parameters, caller: role });
    if (error) throw Object.assign(new Error(error.Message), { name: error.Code });
    return result;
  }

  /** Every check so far, in order. */
  checks(): Promise<AccessCheck[]> {
    return this.control('checks', {});
  }

  async throttleNextStart(job: string): Promise<void> {
    await this.control('throttle', { job });
  }

  /** Makes a job look as if it was created so many days earlier. */
  async backdate(job: string, days: number): Promise<void> {
    await this.control('backdate', { job, days });
  }

  private async control(command: string, body: object) {
    const response = await fetch(`${this.endpoint}/rig/${command}`, { method: 'POST', body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`The emulator failed. See ${join(this.folder, 'moto.log')}`);
    return JSON.parse(await response.text());
  }
}
