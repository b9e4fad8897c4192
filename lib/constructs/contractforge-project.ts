import { type NestedStack, Tags } from 'aws-cdk-lib';
import type * as athena from 'aws-cdk-lib/aws-athena';
import type * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import type * as events from 'aws-cdk-lib/aws-events';
import type * as glue from 'aws-cdk-lib/aws-glue';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import type * as sns from 'aws-cdk-lib/aws-sns';
import type * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { suggestName } from '../contract/nearest';
import type { ProjectPlan } from '../plan/project-plan';
import { Findings } from './findings';
import type { ContractJob } from './jobs/contract-job';
import type { Operations } from './monitoring';
import type { Orchestration } from './orchestration';
import { plannedProject } from './planned-project';
import { createParts, type ProjectParts } from './project-parts';
import type { ContractForgeProjectProps, GlueDatabase } from './project-props';
import type { Evidence } from './storage/evidence';

/**
 * A ContractForge project on AWS: a Glue job and a role for each contract, their databases, and the pipeline that runs
 * them. A project that the planner refuses creates nothing and fails synthesis with its findings.
 */
export class ContractForgeProject extends Construct {
  /** What the planner made of the YAML, findings included. */
  public readonly plan: ProjectPlan;
  private readonly findings: Findings;
  private readonly created?: ProjectParts;

  constructor(scope: Construct, id: string, props: ContractForgeProjectProps) {
    super(scope, id);
    const planned = plannedProject(props);
    this.plan = planned.plan;
    this.findings = new Findings(this, this.plan, props.acknowledge);
    if (this.refusals.length > 0) return;

    this.created = createParts(this, planned, props, this.findings);
    if (props.permissionsBoundary) iam.PermissionsBoundary.of(this).apply(props.permissionsBoundary);
    for (const [key, value] of Object.entries(props.tags ?? {})) Tags.of(this).add(key, value);
  }

  /** The findings that stop synthesis, each as text. Empty when the project can be deployed. */
  public get refusals(): readonly string[] {
    return this.findings.refusals;
  }

  /** The job of the step with this name. */
  public job(step: string): ContractJob {
    return lookUp(this.jobs, step, 'step');
  }

  /** The target or evidence database with this name. */
  public database(name: string): GlueDatabase {
    return lookUp(this.parts.databases.byName, name, 'database');
  }

  /** Every job, by step name. */
  public get jobs(): ReadonlyMap<string, ContractJob> {
    return this.parts.jobs.byStep;
  }

  /** The nested stack of each `extensions.aws.group`. */
  public get groups(): ReadonlyMap<string, NestedStack> {
    return this.parts.jobs.groups;
  }

  /** The evidence databases, and the grants that let people read them. */
  public get evidence(): Evidence {
    return this.parts.evidence;
  }

  /** The key that encrypts the warehouse, logs, alerts and query results. */
  public get encryptionKey(): kms.IKey {
    return this.parts.storage.encryptionKey;
  }

  /** Undefined when the YAML names every warehouse. */
  public get warehouseBucket(): s3.IBucket | undefined {
    return this.parts.storage.warehouseBucket;
  }

  /** The Athena workgroup for acceptance probes and reports. */
  public get workgroup(): athena.CfnWorkGroup {
    return this.parts.workgroup.resource;
  }

  /** The pipeline, which runs the steps in dependency order. */
  public get stateMachine(): sfn.IStateMachine {
    return this.parts.orchestration.stateMachine;
  }

  /** Undefined when the project has no `schedule`. */
  public get schedule(): Orchestration['schedule'] {
    return this.parts.orchestration.schedule;
  }

  /** The topic that receives every alert of the project. */
  public get alertTopic(): sns.ITopic {
    return this.parts.alerts.topic;
  }

  /** The state machine's other parts: its log group, roles and the schedule's dead-letter queue. */
  public get orchestration(): Orchestration {
    return this.parts.orchestration;
  }

  /** The monitor, its alarms and table maintenance. */
  public get operations(): Operations {
    return this.parts.operations;
  }

  /** The dashboard of the pipeline's executions and jobs. */
  public get dashboard(): cloudwatch.Dashboard {
    return this.parts.operations.dashboard;
  }

  /** Undefined when maintenance is off. */
  public get maintenanceJob(): glue.Job | undefined {
    return this.parts.operations.maintenanceJob;
  }

  /**
   * Starts the pipeline when files land under the paths that its contracts read in this bucket. It turns on the bucket's
   * EventBridge notifications. A file that lands during a run starts another, which waits its turn.
   */
  public startOnFiles(bucket: s3.IBucket): events.Rule {
    return this.orchestration.eventStarts.onFiles(bucket);
  }

  /** Starts the pipeline whenever another project's pipeline, or any state machine, succeeds. */
  public startAfter(upstream: ContractForgeProject | sfn.IStateMachine): events.Rule {
    return this.orchestration.eventStarts.after(
      upstream instanceof ContractForgeProject ? upstream.stateMachine : upstream,
    );
  }

  /** Allows starting the pipeline. */
  public grantStartExecution(grantee: iam.IGrantable): iam.Grant {
    return this.stateMachine.grantStartExecution(grantee);
  }

  /** The executions of the pipeline that succeeded. */
  public metricSucceeded(props?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.stateMachine.metricSucceeded(props);
  }

  /** The executions of the pipeline that failed. */
  public metricFailed(props?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.stateMachine.metricFailed(props);
  }

  /** How long executions of the pipeline took, in milliseconds. */
  public metricDuration(props?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.stateMachine.metricTime(props);
  }

  private get parts(): ProjectParts {
    if (this.created) return this.created;
    throw new Error(`${this.node.path} has no resources, because the project is refused:\n${this.refusals.join('\n')}`);
  }
}

function lookUp<T>(known: ReadonlyMap<string, T>, name: string, what: string): T {
  const found = known.get(name);
  if (found) return found;
  throw new Error(`The project has no ${what} named '${name}'. ${suggestName(name, [...known.keys()])}`);
}
