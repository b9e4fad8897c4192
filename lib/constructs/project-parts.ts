import { Stack, Token } from 'aws-cdk-lib';
import { type Construct, DependencyGroup } from 'constructs';
import { CONSTRUCT_FINDINGS } from '../plan/findings/construct-findings';
import { athenaWorkgroupName } from '../plan/names/workgroup-name';
import { publishText } from './assets/publish';
import { publishReviewCopies } from './assets/review-copies';
import type { BaseContext } from './base-context';
import type { Findings } from './findings';
import { useKeys } from './iam';
import { GivenRoles } from './iam/given-roles';
import { ContractJobs } from './jobs/contract-jobs';
import { JobRuntime } from './jobs/job-runtime';
import { reportLakeFormation } from './jobs/lake-formation';
import { checkLength, guardStackLimits } from './limits';
import { AlertTopic, Operations } from './monitoring';
import { Orchestration } from './orchestration';
import type { PlannedProject } from './planned-project';
import type { ProjectContext } from './project-context';
import type { ContractForgeProjectProps } from './project-props';
import { Databases } from './storage/databases';
import { Evidence } from './storage/evidence';
import { createStorage, type ProjectStorage } from './storage/project-storage';
import { QueryWorkgroup } from './storage/query-workgroup';

export interface ProjectParts {
  readonly storage: ProjectStorage;
  readonly workgroup: QueryWorkgroup;
  readonly databases: Databases;
  readonly evidence: Evidence;
  readonly alerts: AlertTopic;
  readonly jobs: ContractJobs;
  readonly orchestration: Orchestration;
  readonly operations: Operations;
}

/** Creates the resources of a project whose plan was accepted. The ids here are part of the logical ids. */
export function createParts(
  scope: Construct,
  planned: PlannedProject,
  props: ContractForgeProjectProps,
  findings: Findings,
): ProjectParts {
  const { plan, values } = planned;
  const base: BaseContext = {
    plan,
    values,
    fill: (data) => values.fill(data),
    report: (kind, message, fix) => findings.report(kind, message, fix),
    publish: (name, text, extension) => publishText(scope, name, text, extension),
  };
  const storage = createStorage(scope, planned, props, base);
  const { encryptionKey, warehouseLocation, removalPolicy } = storage;
  const workgroup = new QueryWorkgroup(scope, 'Queries', { name: athenaWorkgroupName(plan), ...storage });
  const ready = new DependencyGroup();
  const context: ProjectContext = {
    ...base,
    encryptionKey,
    warehouseLocation,
    workgroup,
    dataKeyStatements: [useKeys(storage.dataKeys.map(({ keyArn }) => keyArn))],
    runtime: new JobRuntime(scope, storage, props),
    givenRoles: new GivenRoles(scope, 'GivenRoles', base),
    jobsReady: ready,
  };

  const databases = new Databases(scope, 'Databases', {
    context,
    existing: props.existingDatabases ?? [],
    removalPolicy,
  });
  ready.add(databases);
  const alerts = new AlertTopic(scope, 'Alerts', { context, topic: props.alertTopic });
  const { connections, sourceBuckets } = props;
  const jobs = new ContractJobs(scope, 'Jobs', {
    context,
    connections,
    sourceBuckets,
    ready,
    alertsOf: (steps) => alerts.forJob(steps),
    publishStatements: alerts.publishStatements,
  });
  const orchestration = new Orchestration(scope, 'Orchestration', { context, alerts, timeout: props.pipelineTimeout });
  const operations = new Operations(scope, 'Operations', {
    context,
    alerts,
    orchestration,
    maintenance: props.maintenance,
  });
  context.givenRoles.admit(encryptionKey, storage.createdBucket);

  publishReviewCopies(context);
  checkPlacement(Stack.of(scope), context);
  checkLength(context, 'workgroupName', workgroup.name, workgroup.name);
  if (props.lakeFormation) reportLakeFormation(plan, context);
  guardStackLimits(Stack.of(scope));
  const evidence = new Evidence(scope, context, databases.byName);
  return { storage, workgroup, databases, evidence, alerts, jobs, orchestration, operations };
}

/** The environment's region and `artifacts.uri` are settings of the stack, which a construct can't change. */
function checkPlacement({ region }: Stack, { plan, runtime, report }: ProjectContext): void {
  if (plan.region && plan.region !== region) {
    report(
      CONSTRUCT_FINDINGS.regionDiffers,
      `The environment names ${plan.region}, but the stack deploys to ${Token.isUnresolved(region) ? 'any region' : region}.`,
      `Give the stack env: { region: '${plan.region}' }, or use ContractForgeStack.`,
    );
  }
  const { uri } = plan.artifacts;
  if (uri && !runtime.scriptUrl.startsWith(uri.replace(/\/?$/, '/'))) {
    report(
      CONSTRUCT_FINDINGS.artifactsElsewhere,
      `artifacts.uri is ${uri}, but the assets go where this stack's synthesizer puts them.`,
      'Use ContractForgeStack without a synthesizer of your own, or remove artifacts.uri.',
    );
  }
}
