import type * as iam from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import { EVIDENCE_TABLES } from '../../evidence/tables';
import { PIPELINE_TAG } from '../../plan/pipeline/alert-settings';
import {
  type EvidenceDatabase,
  listFolders,
  localArn,
  onFolders,
  QUARANTINE,
  READ_OBJECTS,
  READ_TABLE,
  type Statement,
} from '../../plan/policy';
import { decryptWith, grantStatements } from '../iam';
import type { ProjectContext } from '../project-context';
import type { GlueDatabase } from '../project-props';

/** More ARNs than this would crowd the grantee's own policy. */
const MOST_JOBS_NAMED = 20;

/** The record of what each run read, wrote and rejected. */
export class Evidence {
  /** One, unless the contracts fall back on a database of evidence for each target database. */
  public readonly databases: readonly GlueDatabase[];
  private readonly folders: readonly EvidenceDatabase[];

  /** @internal */
  constructor(
    private readonly scope: Construct,
    private readonly context: ProjectContext,
    databases: ReadonlyMap<string, GlueDatabase>,
  ) {
    const planned = context.plan.databases.filter(({ holdsEvidence }) => holdsEvidence);
    this.databases = planned.flatMap(({ name }) => databases.get(name) ?? []);
    this.folders = planned.map(({ name, location }) => ({ database: name, location: context.fill(location) }));
  }

  /**
   * Allows all that `audit-evidence` does: queries in the project's workgroup over every evidence table, the rejected
   * rows included, and a look at the runs of the jobs. It allows no change to any table.
   */
  public grantAudit(auditor: iam.IGrantable): iam.Grant {
    return grantStatements(this.scope, auditor, [
      ...this.context.workgroup.statements,
      ...this.read(Object.keys(EVIDENCE_TABLES)),
      this.watchJobs(),
    ]);
  }

  /**
   * Allows reading the evidence tables, but not the rejected rows. The project's workgroup is left out, because its
   * results may hold such rows.
   */
  public grantReadRuns(reader: iam.IGrantable): iam.Grant {
    return grantStatements(this.scope, reader, this.read(Object.keys(EVIDENCE_TABLES).filter((x) => x !== QUARANTINE)));
  }

  private watchJobs(): Statement {
    const { steps, orchestration } = this.context.plan;
    const actions = ['glue:GetJob', 'glue:GetJobRun', 'glue:GetJobRuns'];
    const jobs = steps.flatMap(({ jobName }) => (jobName ? localArn('glue', `job/${jobName}`) : []));
    if (jobs.length <= MOST_JOBS_NAMED) return { actions, resources: jobs };
    return {
      actions,
      resources: [localArn('glue', 'job/*')],
      conditions: { StringEquals: { [`aws:ResourceTag/${PIPELINE_TAG}`]: orchestration.stateMachineName } },
      reason: "A condition holds it to the project's jobs, which are too many to name.",
    };
  }

  private read(tables: readonly string[]): Statement[] {
    const statements = this.folders.flatMap(({ database, location }) => [
      {
        actions: [...READ_TABLE, 'glue:GetTables'],
        resources: ['catalog', `database/${database}`, `table/${database}/ctrl_*`].map((x) => localArn('glue', x)),
        reason: 'The definitions of all evidence tables, which hold no rows.',
      },
      onFolders(
        READ_OBJECTS,
        tables.map((table) => `${location}/${table}`),
      ),
      ...listFolders([location]),
    ]);
    return [...statements, decryptWith(this.context.dataKeyStatements.flatMap(({ resources }) => resources))];
  }
}
