import type { Job } from '@aws-sdk/client-glue';
import {
  CHECK_ARGUMENT,
  FRESH_FILE,
  OUTCOME_FILE,
  type SharedOutcome,
  type StepCheck,
  TICKETS_ARGUMENT,
} from '../../job-plan/check';
import { decodeArgument, encodeArgument, VALUE_ARGUMENT } from '../../plan/glue/job-arguments';
import { glueJob } from '../aws/glue-jobs';
import type { AwsSession } from '../aws/session';
import { AwsLake } from './aws-lake';
import { checkStep, digestOf, type Verdict } from './check-step';
import { readJson } from './lake';
import { ticketsOf } from './skipped-run';

/** A Glue job as it is deployed, which is what the check must judge, whatever the YAML at hand says. */
export class DeployedJob {
  public static async load(session: AwsSession, name: string): Promise<DeployedJob> {
    const job = await glueJob(session, name);
    if (!job) throw new Error(`Glue has no job named ${name}.`);
    return new DeployedJob(job, new AwsLake(session));
  }

  private constructor(
    public readonly definition: Job,
    public readonly lake: AwsLake,
  ) {}

  /** A verdict for each of these steps, by id, that the job has a check for. */
  public check(steps: readonly string[], force: boolean, now = new Date()): Promise<Verdict[]> {
    const { Command, DefaultArguments = {}, GlueVersion, LastModifiedOn } = this.definition;
    // The time tells a deployment that was rolled back from one that never changed.
    const plan = digestOf([
      Command?.ScriptLocation,
      Object.entries(DefaultArguments).sort(),
      GlueVersion,
      LastModifiedOn,
    ]);
    return Promise.all(this.checksOf(steps).map((check) => checkStep(this.lake, { check, plan, force, now })));
  }

  /** Tells the monitor that these skipped steps are up to date. */
  public async markFresh(verdicts: readonly Verdict[]): Promise<void> {
    const watched = verdicts.filter(({ check }) => check.watched);
    await Promise.all(watched.map(({ check }) => this.lake.touch(`${check.state}/${FRESH_FILE}`)));
  }

  /** By id, how the steps of a shared job ended in this run. A step that the run never finished is left out. */
  public async outcomes(steps: readonly string[], runId: string): Promise<Record<string, SharedOutcome>> {
    const found = this.checksOf(steps).map(async ({ id, state }) => {
      const outcome = await readJson<SharedOutcome>(this.lake, `${state}/${OUTCOME_FILE}`);
      return outcome?.run === runId ? [[id, outcome] as const] : [];
    });
    return Object.fromEntries((await Promise.all(found)).flat());
  }

  /** A copy of plain data, with the job's deploy-time values in place of their placeholders. */
  public bind<T>(data: T): T {
    let text = JSON.stringify(data);
    for (const [argument, pair] of Object.entries(this.definition.DefaultArguments ?? {})) {
      if (!argument.startsWith(VALUE_ARGUMENT)) continue;
      const [name, ...value] = pair.split('=');
      text = text.replaceAll(`{{ deploy:${name} }}`, () => JSON.stringify(value.join('=')).slice(1, -1));
    }
    return JSON.parse(text);
  }

  private checksOf(steps: readonly string[]): StepCheck[] {
    const text = this.definition.DefaultArguments?.[CHECK_ARGUMENT];
    return text ? this.bind(decodeArgument<StepCheck[]>(text)).filter(({ id }) => steps.includes(id)) : [];
  }
}

/** The run arguments that hand the check's findings to the job. */
export function ticketArguments(verdicts: readonly Verdict[]): Record<string, string> {
  return verdicts.length > 0 ? { [TICKETS_ARGUMENT]: encodeArgument(ticketsOf(verdicts)) } : {};
}
