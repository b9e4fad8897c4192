import type * as iam from 'aws-cdk-lib/aws-iam';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import { CHECK_ARGUMENT, type TableName } from '../../job-plan';
import { encodeArgument } from '../../plan/glue/job-arguments';
import { type GlueJobPlan, planText } from '../../plan/pipeline/glue-jobs';
import { appendEvidence, listFolders, readsHiveTables, readTables, type Statement } from '../../plan/policy';
import type { StepJob } from '../../plan/project-plan';
import { decryptWith, grantStatements } from '../iam';
import type { SharedPolicy } from '../iam/shared-policy';
import type { ProjectContext } from '../project-context';
import type { GlueConnection } from '../project-props';
import { warehouseOf } from '../storage/project-storage';
import { deployedStatements } from './contract-statements';
import { askForRepairs, readKeptRecords } from './repair-grants';
import { RunnerJob, type RunnerJobProps } from './runner-job';

export interface ContractJobProps {
  readonly context: ProjectContext;
  readonly job: GlueJobPlan;
  readonly shared: SharedPolicy;
  readonly connections: readonly GlueConnection[];
  readonly sourceBuckets: readonly s3.IBucket[];
  /** What the contracts' alerts add to their job. */
  readonly alerts: Pick<RunnerJobProps, 'arguments' | 'tags'>;
}

/** The Glue job of one contract. The contracts of a `shared_job` have the same job and role, and each its own `target`. */
export class ContractJob extends RunnerJob {
  /** The table that the contract writes, and its folder. */
  public readonly target: TableName & { readonly location: string };
  private readonly context: ProjectContext;
  private readonly repairFolder: string;

  /** @internal */
  constructor(scope: Construct, id: string, props: ContractJobProps) {
    const { context, job, alerts } = props;
    const [{ job: first }] = job.steps;
    const jobs = job.steps.map((step) => step.job);
    const connectionNames = [...job.glue.connectionNames, ...new Set(props.connections.map((x) => x.connectionName))];
    const checks = job.steps.flatMap(({ check, sharedJob }) =>
      check && (check.inputs || check.atMostEverySeconds || sharedJob) ? check : [],
    );
    const otherEvidence = jobs
      .map(({ plan }) => plan.evidence)
      .filter((x) => x.database !== first.plan.evidence.database);
    super(scope, id, {
      tags: alerts.tags,
      arguments: {
        ...alerts.arguments,
        // Spark's Hive client creates a `default` database if it finds none, so only the jobs that need it get it.
        ...(jobs.some(({ plan }) => readsHiveTables(plan)) && { '--enable-glue-datacatalog': 'true' }),
        ...(checks.length > 0 && { [CHECK_ARGUMENT]: encodeArgument(checks) }),
      },
      context,
      jobName: job.name,
      glue: { ...job.glue, connectionNames },
      plan: planText(job),
      statements: [
        ...jobs.flatMap((each) => deployedStatements(context, each, props.sourceBuckets)),
        ...otherEvidence.flatMap(({ database, location }) =>
          appendEvidence({ database, location: context.fill(location) }),
        ),
      ],
      shared: props.shared,
      warehouse: context.fill(warehouseOf({ location: warehouseOf(first.plan.target) })),
    });
    this.context = context;
    this.target = this.targetOf(first);
    this.repairFolder = context.fill(first.plan.repair.location);
  }

  /** @internal The same construct, as one of the contracts that share it sees it. */
  public forContract(job: StepJob): ContractJob {
    return Object.create(this, {
      target: { value: this.targetOf(job), enumerable: true },
      repairFolder: { value: this.context.fill(job.plan.repair.location) },
    });
  }

  /** Allows reading the contract's target table, as Athena and Spark do. */
  public grantReadTarget(reader: iam.IGrantable): iam.Grant {
    const statements: Statement[] = [
      ...readTables([this.target]),
      ...listFolders([this.target.location]),
      decryptWith(this.context.dataKeyStatements.flatMap(({ resources }) => resources)),
    ];
    return grantStatements(this, reader, statements);
  }

  /** Allows starting, watching and stopping runs. Whoever starts a run can change its arguments, and so act as its role. */
  public grantRun(operator: iam.IGrantable): iam.Grant {
    const actions = ['glue:StartJobRun', 'glue:GetJobRun', 'glue:GetJobRuns', 'glue:BatchStopJobRun'];
    return grantStatements(this, operator, [{ actions, resources: [this.jobArn] }]);
  }

  /**
   * Allows `repair` on this contract's table: `s3:PutObject`, `s3:GetObject` and `s3:DeleteObject` on its folder of
   * requests, and `glue:GetJob`, `glue:StartJobRun` and `glue:GetJobRun`. As with `grantRun`, the operator can act as the job's role.
   */
  public grantRepair(operator: iam.IGrantable): iam.Grant {
    return grantStatements(this, operator, [
      ...askForRepairs(this.repairFolder, this.jobArn),
      ...this.context.dataKeyStatements,
    ]);
  }

  /** Allows `s3:GetObject` and `s3:ListBucket` on the contract's rejected records as they were read, with nothing masked. */
  public grantReadRejected(reader: iam.IGrantable): iam.Grant {
    const keys = this.context.dataKeyStatements.flatMap(({ resources }) => resources);
    return grantStatements(this, reader, [...readKeptRecords(this.repairFolder), decryptWith(keys)]);
  }

  private targetOf({ plan: { target } }: StepJob): ContractJob['target'] {
    return { database: target.database, table: target.table, location: this.context.fill(target.location) };
  }
}
