import type { Stack } from 'aws-cdk-lib';
import { CATALOG } from '../../job-plan';
import { CONSTRUCT_FINDINGS } from '../../plan/findings/construct-findings';
import type { Statement } from '../../plan/policy';
import type { GlueVersion, ProjectPlan } from '../../plan/project-plan';
import type { Reporter } from '../base-context';

export const GET_DATA_ACCESS: Statement = {
  actions: ['lakeformation:GetDataAccess'],
  resources: ['*'],
  reason: "GetDataAccess takes no resource; Lake Formation's own grants decide what it yields.",
};

/** Full table access needs EMRFS. It is the default on Glue 5.0, a choice on 5.1, and gone from 6.0. */
const EMRFS = {
  'spark.hadoop.fs.s3.impl': 'com.amazon.ws.emr.hadoop.fs.EmrFileSystem',
  'spark.hadoop.fs.s3n.impl': 'com.amazon.ws.emr.hadoop.fs.EmrFileSystem',
  'spark.hadoop.fs.AbstractFileSystem.s3.impl': 'org.apache.hadoop.fs.s3.EMRFSDelegate',
};

/** The Spark settings of full table access. */
export function lakeFormationConf({ account, region }: Stack, version: GlueVersion): Record<string, string> {
  const catalog = `spark.sql.catalog.${CATALOG}`;
  return {
    ...(version === '5.1' && EMRFS),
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
      'tables, and SELECT on the tables that it reads. The maintenance, check and state machine roles need theirs too.',
  );
  const unsettled = plan.steps.filter(({ job }) => job?.glue.version === '6.0').map(({ name }) => name);
  if (unsettled.length === 0) return;
  const { code } = CONSTRUCT_FINDINGS.lakeFormationVersion;
  reporter.report(
    CONSTRUCT_FINDINGS.lakeFormationVersion,
    `AWS documents full table access with EMRFS, which Glue 6.0 lacks, and ${unsettled.length} of the jobs run on 6.0, ${unsettled[0]} among them.`,
    `Set glue_version: "5.1", or try it in your account and pass acknowledge: { ${code}: 'your reason' }.`,
  );
}
