import type { Stack } from 'aws-cdk-lib';
import { CATALOG } from '../../job-plan';
import { CONSTRUCT_FINDINGS } from '../../plan/findings/construct-findings';
import type { Statement } from '../../plan/policy';
import type { ProjectPlan } from '../../plan/project-plan';
import type { Reporter } from '../base-context';

export const GET_DATA_ACCESS: Statement = {
  actions: ['lakeformation:GetDataAccess'],
  resources: ['*'],
  reason: "GetDataAccess takes no resource; Lake Formation's own grants decide what it yields.",
};

/** The Spark settings of full table access. */
export function lakeFormationConf({ account, region }: Stack): Record<string, string> {
  const catalog = `spark.sql.catalog.${CATALOG}`;
  return {
    [`${catalog}.glue.lakeformation-enabled`]: 'true',
    [`${catalog}.glue.account-id`]: account,
    [`${catalog}.client.region`]: region,
    'spark.hadoop.fs.s3.credentialsResolverClass':
      'com.amazonaws.glue.accesscontrol.AWSLakeFormationCredentialResolver',
    'spark.hadoop.fs.s3.useDirectoryHeaderAsFolderObject': 'true',
    'spark.hadoop.fs.s3.folderObject.autoAction.disabled': 'true',
    'spark.sql.catalog.skipLocationValidationOnCreateTable.enabled': 'true',
    'spark.sql.catalog.createDirectoryAfterTable.enabled': 'true',
    'spark.sql.catalog.dropDirectoryBeforeTable.enabled': 'true',
  };
}

/** Says what the mode leaves to people. A table can't be granted before its job has created it. */
export function reportLakeFormation(plan: ProjectPlan, reporter: Reporter): void {
  reporter.report(
    CONSTRUCT_FINDINGS.lakeFormationGrants,
    'The stack makes no Lake Formation grants.',
    "Grant each job's role CREATE_TABLE on its target and evidence databases, ALL on its target and the evidence " +
      'tables, and SELECT on the tables that it reads. The maintenance and state machine roles need theirs too.',
  );
  const unsettled = plan.steps.filter(({ job }) => job && job.glue.version !== '5.0').map(({ name }) => name);
  if (unsettled.length === 0) return;
  const { code } = CONSTRUCT_FINDINGS.lakeFormationVersion;
  reporter.report(
    CONSTRUCT_FINDINGS.lakeFormationVersion,
    `AWS documents the settings of full table access for Glue 5.0 only, and ${unsettled.length} of the jobs run on a later version, ${unsettled[0]} among them.`,
    `Set glue_version: "5.0", or try it in your account and pass acknowledge: { ${code}: 'your reason' }.`,
  );
}
