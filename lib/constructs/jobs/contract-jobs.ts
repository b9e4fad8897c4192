import { NestedStack } from 'aws-cdk-lib';
import { Construct, type DependencyGroup } from 'constructs';
import { suggestName } from '../../contract/nearest';
import { CONSTRUCT_FINDINGS } from '../../plan/findings/construct-findings';
import { appendEvidence } from '../../plan/policy';
import type { StepJob, StepPlan } from '../../plan/project-plan';
import { SharedPolicy } from '../iam/shared-policy';
import { guardStackLimits } from '../limits';
import type { ProjectContext } from '../project-context';
import type { ContractForgeProjectProps } from '../project-props';
import { ContractJob, type ContractJobProps } from './contract-job';

export interface ContractJobsProps extends Pick<ContractForgeProjectProps, 'connections' | 'sourceBuckets'> {
  readonly context: ProjectContext;
  readonly alertsOf: (step: StepPlan) => ContractJobProps['alerts'];
  /** Receives what must exist before the pipeline may start. */
  readonly ready: DependencyGroup;
}

/** A job for each contract: in the project's own stack, or in the nested stack of the contract's group. */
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
    const steps = context.plan.steps.flatMap((step) => (step.job ? [{ step, job: step.job }] : []));
    const connectionsOf = new Map(Object.entries(connections));
    // By job name, so that the lists of roles don't follow step names or dependencies.
    for (const { step, job } of steps.sort((a, b) => (a.job.plan.job < b.job.plan.job ? -1 : 1))) {
      const home = step.group === undefined ? this : this.group(step.group);
      const created = new ContractJob(home, job.plan.job, {
        context,
        job,
        shared: this.sharedPolicy(home, job),
        connections: connectionsOf.get(step.name) ?? [],
        sourceBuckets,
        alerts: props.alertsOf(step),
      });
      this.byStep.set(step.name, created);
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
    const { context, ready } = this.props;
    const id = `Evidence ${evidence.database}`;
    const known = home.node.tryFindChild(id);
    if (known instanceof SharedPolicy) return known;
    const database = { database: evidence.database, location: context.fill(evidence.location) };
    const policy = new SharedPolicy(home, id, [...context.runtime.statements, ...appendEvidence(database)]);
    if (home === this) ready.add(policy);
    return policy;
  }
}
