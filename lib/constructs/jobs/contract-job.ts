import type * as iam from 'aws-cdk-lib/aws-iam';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import { serializeJobPlan, type TableName } from '../../job-plan';
import { listFolders, readsHiveTables, readTables, type Statement } from '../../plan/policy';
import type { StepJob } from '../../plan/project-plan';
import { decryptWith, grantStatements } from '../iam';
import type { SharedPolicy } from '../iam/shared-policy';
import type { ProjectContext } from '../project-context';
import type { GlueConnection } from '../project-props';
import { warehouseOf } from '../storage/project-storage';
import { deployedStatements } from './contract-statements';
import { RunnerJob, type RunnerJobProps } from './runner-job';

export interface ContractJobProps {
  readonly context: ProjectContext;
  readonly job: StepJob;
  readonly shared: SharedPolicy;
  readonly connections: readonly GlueConnection[];
  readonly sourceBuckets: readonly s3.IBucket[];
  /** What the contract's alerts add to its job. */
  readonly alerts: Pick<RunnerJobProps, 'arguments' | 'statements' | 'tags'>;
}

/** The Glue job of one contract. */
export class ContractJob extends RunnerJob {
  /** The table that the job writes, and its folder. */
  public readonly target: TableName & { readonly location: string };
  private readonly dataKeyArns: readonly string[];

  /** @internal */
  constructor(scope: Construct, id: string, props: ContractJobProps) {
    const { context, job, alerts } = props;
    const { database, table, location } = job.plan.target;
    const connectionNames = [...job.glue.connectionNames, ...props.connections.map((x) => x.connectionName)];
    super(scope, id, {
      tags: alerts.tags,
      // Spark's Hive client creates a `default` database if it finds none, so only the jobs that need it get it.
      arguments: { ...alerts.arguments, ...(readsHiveTables(job.plan) && { '--enable-glue-datacatalog': 'true' }) },
      context,
      jobName: job.plan.job,
      glue: { ...job.glue, connectionNames },
      plan: serializeJobPlan(job.plan),
      statements: [...deployedStatements(context, job, props.sourceBuckets), ...alerts.statements],
      shared: props.shared,
      warehouse: context.fill(warehouseOf({ location: warehouseOf({ location }) })),
    });
    this.target = { database, table, location: context.fill(location) };
    this.dataKeyArns = context.dataKeyStatements.flatMap(({ resources }) => resources);
  }

  /** Allows reading the job's target table, as Athena and Spark do. */
  public grantReadTarget(reader: iam.IGrantable): iam.Grant {
    const statements: Statement[] = [
      ...readTables([this.target]),
      ...listFolders([this.target.location]),
      decryptWith(this.dataKeyArns),
    ];
    return grantStatements(this, reader, statements);
  }

  /** Allows starting, watching and stopping runs. Whoever starts a run can change its arguments, and so act as its role. */
  public grantRun(operator: iam.IGrantable): iam.Grant {
    const actions = ['glue:StartJobRun', 'glue:GetJobRun', 'glue:GetJobRuns', 'glue:BatchStopJobRun'];
    return grantStatements(this, operator, [{ actions, resources: [this.jobArn] }]);
  }
}
