import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { provision } from '../../../lib/local';
import { type ProjectPlan, planProject } from '../../../lib/plan';
import { stackName } from '../../../lib/plan/names/stack-name';
import type { ExecutionInput, ExecutionReport } from '../../../lib/plan/pipeline/execution';
import { type CliResult, runCli, runNode } from '../support/cli';
import { ACCOUNT, Emulator, REGION } from '../support/emulator';
import { freePort, type Server, until } from '../support/server';
import { startTrino } from '../support/trino';
import { Feed } from './feed';

export interface Execution {
  readonly arn: string;
  readonly status: string;
  readonly error?: string;
  readonly report: ExecutionReport;
}

/** A copy of the project in `project/`, and an emulated account to deploy it to. */
export class DeployedRig {
  readonly folder = mkdtempSync(join(tmpdir(), 'contractforge-rig-'));
  readonly projectFile = join(this.folder, 'project/project.yaml');
  readonly cloudAssembly = join(this.folder, 'cdk.out');
  readonly feed = new Feed();
  aws!: Emulator;
  plan!: ProjectPlan;
  /** The deployed stack's outputs, by key. */
  outputs: Record<string, string> = {};
  private readonly servers: Server[] = [];

  async start(): Promise<void> {
    // The emulator's jars are those of one engine.
    delete process.env.CONTRACTFORGE_GLUE_VERSION;
    const spark = await provision({ glueVersion: '5.1' });
    cpSync(join(__dirname, 'project'), join(this.folder, 'project'), { recursive: true });
    this.servers.push(this.feed);
    this.edit('aws.environment.yaml', 'http://127.0.0.1:8000', await this.feed.start());

    this.aws = new Emulator(await freePort(), this.folder);
    const port = await freePort();
    this.servers.push(await this.aws.start(spark, port));
    const trino = { port, folder: join(this.folder, 'trino'), javaHome: spark.java.home, endpoint: this.aws.endpoint };
    this.servers.push(await startTrino(trino));
  }

  /** Set `KEEP_RIG` to read the logs of moto, Trino and the jobs afterwards. */
  async stop(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.stop()));
    if (process.env.KEEP_RIG) process.stderr.write(`The rig's files are in ${this.folder}\n`);
    else rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Replaces text in one of the project's files. */
  edit(name: string, before: string, after: string): void {
    const file = join(this.folder, 'project', name);
    writeFileSync(file, readFileSync(file, 'utf8').replace(before, after));
    this.plan = planProject({ projectFile: this.projectFile });
  }

  bootstrap(): Promise<void> {
    return this.cdk('bootstrap', `aws://${ACCOUNT}/${REGION}`, '--app=');
  }

  async deploy(...flags: string[]): Promise<void> {
    const app = ['--context', `project=${this.projectFile}`, '--output', this.cloudAssembly];
    await this.cdk('deploy', ...app, '--require-approval=never', ...flags);
    const { Stacks } = await this.aws.call('cloudformation', 'describe_stacks', { StackName: stackName(this.plan) });
    for (const { OutputKey, OutputValue } of Stacks[0].Outputs) this.outputs[OutputKey] = OutputValue;
  }

  /** Runs the state machine to its end. */
  async execute(input: ExecutionInput = {}): Promise<Execution> {
    const start = {
      stateMachineArn: this.outputs.StateMachineArn,
      name: `run-${Date.now()}`,
      input: JSON.stringify(input),
    };
    const { executionArn } = await this.aws.call('stepfunctions', 'start_execution', start);
    const { status, error, cause, output } = await until('the execution to end', async () => {
      const execution = await this.aws.call('stepfunctions', 'describe_execution', { executionArn });
      return execution.status !== 'RUNNING' && execution;
    });
    if (!(output ?? cause)?.startsWith('{')) throw new Error(`The execution gave no report. ${error}: ${cause}`);
    return { arn: executionArn, status, error, report: JSON.parse(output ?? cause) };
  }

  /** The result of a query on Trino, each value as Athena's text or null. */
  async sql(query: string): Promise<Record<string, string | null>[]> {
    const { WorkGroups } = await this.aws.call('athena', 'list_work_groups');
    const start = { QueryString: query, WorkGroup: WorkGroups.at(-1).Name };
    const id = { QueryExecutionId: (await this.aws.call('athena', 'start_query_execution', start)).QueryExecutionId };
    const { State, StateChangeReason } = await until('the query to end', async () => {
      const { Status } = (await this.aws.call('athena', 'get_query_execution', id)).QueryExecution;
      return Status.State !== 'RUNNING' && Status;
    });
    if (State !== 'SUCCEEDED') throw new Error(`${StateChangeReason}\n${query}`);
    const { Rows } = (await this.aws.call('athena', 'get_query_results', id)).ResultSet;
    const [names, ...rows] = Rows.map(({ Data }) => Data.map((cell) => cell.VarCharValue ?? null));
    return rows.map((row) => Object.fromEntries(row.map((value, at) => [names[at], value])));
  }

  /** Runs the built CLI against the emulator. */
  cli(...args: string[]): Promise<CliResult> {
    return runCli(args, this.aws.env);
  }

  /** For an SDK client that calls the emulator as the administrator. */
  get clientConfig() {
    const credentials = { accessKeyId: 'administrator', secretAccessKey: 'unused' };
    return { endpoint: this.aws.endpoint, region: REGION, credentials, forcePathStyle: true };
  }

  jobName(step: string): string {
    return this.plan.steps.find(({ name }) => name === step)?.jobName ?? step;
  }

  /** A step's Glue runs, newest first. */
  async jobRuns(step: string): Promise<{ Id: string; JobRunState: string; [member: string]: string }[]> {
    return (await this.aws.call('glue', 'get_job_runs', { JobName: this.jobName(step) })).JobRuns;
  }

  async roleOf(step: string): Promise<string> {
    const { Job } = await this.aws.call('glue', 'get_job', { JobName: this.jobName(step) });
    return Job.Role.split('/').at(-1);
  }

  /** Every object in the account. */
  async objects(): Promise<{ Bucket: string; Key: string }[]> {
    const objects = [];
    for (const { Name: Bucket } of (await this.aws.call('s3', 'list_buckets')).Buckets) {
      const { Contents = [] } = await this.aws.call('s3', 'list_objects_v2', { Bucket, MaxKeys: 100_000 });
      objects.push(...Contents.map(({ Key }) => ({ Bucket, Key })));
    }
    return objects;
  }

  private async cdk(...args: string[]): Promise<void> {
    const { status, stdout, stderr } = await runNode(require.resolve('aws-cdk/bin/cdk'), args, this.aws.env);
    if (status !== 0) throw new Error(`cdk ${args[0]} failed:\n${stdout}${stderr}`);
  }
}
