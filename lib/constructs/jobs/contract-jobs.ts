import { NestedStack } from 'aws-cdk-lib';
import { Construct, type DependencyGroup } from 'constructs';
import { suggestName } from '../../contract/nearest';
import { CONSTRUCT_FINDINGS } from '../../plan/findings/construct-findings';
import { glueJobs } from '../../plan/pipeline/glue-jobs';
import { appendEvidence, type Statement } from '../../plan/policy';
import type { StepJob, StepPlan } from '../../plan/project-plan';
import { SharedPolicy } from '../iam/shared-policy';
import { guardStackLimits } from '../limits';
import type { ProjectContext } from '../project-context';
import type { ContractForgeProjectProps } from '../project-props';
import { ContractJob, type ContractJobProps } from './contract-job';

export interface ContractJobsProps extends Pick<ContractForgeProjectProps, 'connections' | 'sourceBuckets'> {
  readonly context: ProjectContext;
  readonly alertsOf: (steps: readonly StepPlan[]) => ContractJobProps['alerts'];
  /** The right to publish an alert. */
  readonly publishStatements: readonly Statement[];
  /** Receives what must exist before the pipeline may start. */
  readonly ready: DependencyGroup;
}

/** A job for each contract or `shared_job`: in the project's own stack, or in the nested stack of the contract's group. */
export class ContractJobs extends Construct {
  public readonly byStep = new Map<string, ContractJob>();
  public readonly groups = new Map<string, NestedStack>();

  constructor(
    scope: Construct,
    id: string,
    private readonly props: ContractJobsProps,
  ) {
    super(scope, id);
    const { context, connections = {}, sourceBuckets = [] } = props;
    const connectionsOf = new Map(Object.entries(connections));
    // By job name, so that the lists of roles don't follow step names or dependencies.
    for (const job of glueJobs(context.plan)) {
      const [first] = job.steps;
      const home = first.group === undefined ? this : this.group(first.group);
      const created = new ContractJob(home, job.name, {
        context,
        job,
        shared: this.sharedPolicy(home, first.job),
        connections: job.steps.flatMap(({ name }) => connectionsOf.get(name) ?? []),
        sourceBuckets,
        alerts: props.alertsOf(job.steps),
      });
      for (const step of job.steps)
        this.byStep.set(step.name, step === first ? created : created.forContract(step.job));
      if (home === this) props.ready.add(created.resource);
    }
    for (const name of Object.keys(connections).filter((step) => !this.byStep.has(step))) {
      context.report(
        CONSTRUCT_FINDINGS.invalidProp,
        `connections names the step '${name}', which the project doesn't have.`,
        suggestName(name, [...this.byStep.keys()]),
      );
    }
  }

  private group(name: string): NestedStack {
    const known = this.groups.get(name);
    if (known) return known;
    const group = new NestedStack(this, `Group ${name}`, { suppressTemplateIndentation: true });
    guardStackLimits(group);
    group.nestedStackResource?.addMetadata('contractforge:group', name);
    if (group.nestedStackResource) this.props.ready.add(group.nestedStackResource);
    this.groups.set(name, group);
    return group;
  }

  private sharedPolicy(home: Construct, { plan: { evidence } }: StepJob): SharedPolicy {
    const { context, ready, publishStatements } = this.props;
    const id = `Evidence ${evidence.database}`;
    const known = home.node.tryFindChild(id);
    if (known instanceof SharedPolicy) return known;
    const database = { database: evidence.database, location: context.fill(evidence.location) };
    const policy = new SharedPolicy(home, id, [
      ...context.runtime.statements,
      ...appendEvidence(database),
      ...publishStatements,
    ]);
    if (home === this) ready.add(policy);
    return policy;
  }
}
