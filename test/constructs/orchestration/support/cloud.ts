import { definePipeline } from '../../../../lib/constructs/orchestration/definition/pipeline';
import { Clock } from './clock';
import { Interpreter, StatesError } from './interpreter';

export const machineArn = (name) => `arn:aws:states:eu-west-1:111122223333:stateMachine:${name}`;

export const WIRING = {
  partition: 'aws',
  workgroup: 'shop',
  alertTopicArn: 'arn:aws:sns:eu-west-1:111122223333:alerts',
  checkFunction: 'check',
  fill: (text) => text,
  stateMachineArn: machineArn,
};

/** A step whose job has the step's own name. */
export function step(name, dependsOn = [], fields = {}) {
  const evidence = { database: 'ops', location: 's3://lake/ops.db' };
  return { name, dependsOn, jobName: name, id: name, evidence, expectedResult: 'succeeded', glueRetries: 0, ...fields };
}

export function probe(fields = {}) {
  const record = { database: 'ops', location: 's3://lake/ops.db', targetTable: 'glue_catalog.shop.orders' };
  const acceptance = { sql: 'SELECT 1', reads: [], zeroWindow: 2, sleepSeconds: 30, maxAttempts: 5, record, ...fields };
  return { acceptance };
}

export function define(steps, orchestration = {}) {
  const plan = { stateMachineName: 'shop', maxConcurrentRuns: 1, queue: false, ...orchestration };
  return definePipeline(plan, steps, WIRING);
}

export const allMachines = (machine) => [machine, ...machine.parts.flatMap(allMachines)];

/** The services that a pipeline calls, with the answers' shapes as their API references give them. */
export class Cloud {
  public readonly clock = new Clock();
  public readonly runs = [];
  public readonly executions = [];
  public readonly queries = [];
  public readonly alerts = [];
  /** By job: how long it runs, the errors that refuse its first starts, and how each attempt ends. */
  public jobs = {};
  /** What each probe gets: rows, header first, or an error. */
  public answers = [];
  public failsToWrite = false;
  /** Stands for the check's function. By default it finds that every job has work. */
  public check = (call) => (call.ask === 'check' ? { arguments: {} } : {});
  /** How long a new execution stays out of the listing. */
  public listingLag = 0;

  constructor(private readonly main) {}

  public run(input = {}) {
    return this.clock.run(this.start(input));
  }

  public async start(input = {}, machine = this.main) {
    const Name = `run${this.executions.length + 1}`;
    const StateMachineArn = machineArn(machine.name);
    const ExecutionArn = `${StateMachineArn.replace('stateMachine', 'execution')}:${Name}`;
    const execution = { Name, ExecutionArn, StateMachineArn, StartDate: this.clock.iso, Input: JSON.stringify(input) };
    const record = Object.assign(execution, { Status: 'RUNNING', started: this.clock.seconds });
    this.executions.push(record);
    const context = { Execution: { Id: ExecutionArn, Input: input }, StateMachine: { Id: StateMachineArn } };
    const interpreter = new Interpreter(this.clock, context, async (api, request) => this.api[api](request));
    try {
      const report = await interpreter.run(machine.definition, input);
      return Object.assign(record, { Status: 'SUCCEEDED', Output: report, report, events: interpreter.events });
    } catch (error) {
      if (!(error instanceof StatesError)) throw error;
      const report = error.cause.startsWith('{') ? JSON.parse(error.cause) : undefined;
      return Object.assign(record, {
        Status: 'FAILED',
        Error: error.error,
        Cause: error.cause,
        report,
        events: interpreter.events,
      });
    }
  }

  private async attempt(JobName, Arguments, previous?) {
    const { seconds = 60, endings = [], retries = 0, message = `${JobName} broke` } = this.jobs[JobName] ?? {};
    const Attempt = previous ? previous.Attempt + 1 : 0;
    const Id = `jr_${String(this.runs.length).padStart(64, '0')}`;
    const run = {
      Id,
      JobName,
      Arguments,
      Attempt,
      PreviousRunId: previous?.Id,
      JobRunState: 'RUNNING',
      started: this.clock.seconds,
    };
    this.runs.push(run);
    await this.clock.sleep(seconds);
    const JobRunState = endings.shift() ?? 'SUCCEEDED';
    Object.assign(
      run,
      { JobRunState, ended: this.clock.seconds },
      JobRunState === 'FAILED' && { ErrorMessage: message },
    );
    if (JobRunState === 'FAILED' && Attempt < retries)
      this.clock.sleep(40).then(() => this.attempt(JobName, Arguments, run));
    return run;
  }

  private readonly api = {
    'glue:startJobRun.sync': async ({ JobName, Arguments }) => {
      const busy = this.runs.some((run) => run.JobName === JobName && run.JobRunState === 'RUNNING');
      const refusal = busy ? 'Glue.ConcurrentRunsExceededException' : this.jobs[JobName]?.refusals?.shift();
      if (refusal) throw new StatesError(refusal, 'Refused (Service: AWSGlue; Status Code: 400)');
      const run = await this.attempt(JobName, Arguments);
      if (['SUCCEEDED', 'STOPPED'].includes(run.JobRunState)) return run;
      throw new StatesError('States.TaskFailed', JSON.stringify(run));
    },
    'lambda:invoke': async ({ Payload }) => ({ Payload: JSON.parse(JSON.stringify(await this.check(Payload))) }),
    'aws-sdk:glue:getJobRuns': ({ JobName }) => ({
      JobRuns: this.runs.filter((run) => run.JobName === JobName).reverse(),
    }),
    'aws-sdk:glue:getJob': ({ JobName }) => {
      const settings = JSON.stringify({ contract: JobName, runbook: this.jobs[JobName]?.runbook });
      return { Job: { DefaultArguments: { '--CONTRACTFORGE_ALERTS': btoa(settings) } } };
    },
    'aws-sdk:sfn:listExecutions': ({ StateMachineArn, StatusFilter }) => ({
      Executions: this.executions
        .filter((each) => each.StateMachineArn === StateMachineArn && each.Status === StatusFilter)
        .filter(({ started }) => started + this.listingLag <= this.clock.seconds)
        .reverse(),
    }),
    'aws-sdk:sfn:describeExecution': ({ ExecutionArn }) => {
      const { report: _, ...found } = this.executions.find((each) => each.ExecutionArn === ExecutionArn) ?? {};
      if (!found.Status) throw new StatesError('Sfn.ExecutionDoesNotExistException', `No ${ExecutionArn}`);
      return found;
    },
    'states:startExecution.sync:2': async ({ StateMachineArn, Input }) => {
      const part = allMachines(this.main).find(({ name }) => machineArn(name) === StateMachineArn);
      if (this.jobs[part.name]?.aborted) throw new StatesError('States.TaskFailed', '{"Status":"ABORTED"}');
      const { Output } = await this.start(Input, part);
      return { Input, Output };
    },
    'athena:startQueryExecution.sync': ({ QueryString }) => {
      this.queries.push(QueryString);
      const writes = /^(CREATE|INSERT)/.test(QueryString);
      const answer = writes ? this.failsToWrite && 'ICEBERG_COMMIT_ERROR' : this.answers[0];
      if (typeof answer !== 'string' && !(answer instanceof StatesError))
        return { QueryExecution: { QueryExecutionId: 'q' } };
      if (!writes) this.answers.shift();
      if (answer instanceof StatesError) throw answer;
      const QueryExecution = { Query: QueryString, Status: { State: 'FAILED', StateChangeReason: answer } };
      throw new StatesError('States.TaskFailed', JSON.stringify({ QueryExecution }));
    },
    'athena:getQueryResults': () => {
      const cell = (value) => (value === null ? {} : { VarCharValue: String(value) });
      const rows = this.answers.shift() ?? [['pending'], [0]];
      return { ResultSet: { Rows: rows.map((row) => ({ Data: row.map(cell) })) } };
    },
    'sns:publish': (message) => ({ MessageId: String(this.alerts.push(message)) }),
  };
}

/** Each step's status, by name. */
export const statuses = ({ report }) => Object.fromEntries(report.steps.map(({ name, status }) => [name, status]));
