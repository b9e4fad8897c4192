import type { Contract, Environment } from '../../contract';
import type { TableName } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import type { Report } from '../findings/report';
import { checkKnownAtSynth, checkName, checkS3Location, NAME_RULES } from '../names/aws-values';
import { defaultJobName, glueName, prefixed, prefixedDatabase, prefixedFolder, tableName } from '../names/names';
import { deployValue } from '../placeholders/deploy-values';
import { WAREHOUSE_VALUE } from '../project-plan';

export const WAREHOUSE_PATH = ['extensions', 'aws', 'iceberg', 'warehouse'];
export const JOB_NAME_PATH = ['extensions', 'aws', 'glue_job', 'name'];

/** What a contract's job and table are called in one environment, and where they are kept. */
export interface Placement
  extends Pick<ContractContext, 'jobName' | 'target' | 'targetLocation' | 'stateLocation' | 'evidence' | 'namePrefix'> {
  readonly databaseLocation: string;
  /** The names without the environment's prefix, which are what contracts write in their SQL. */
  readonly declaredTarget: TableName;
  readonly declaredEvidenceDatabase: string;
}

/** Depends on nothing but the contract and the environment, so that adding a step moves no other. */
export function placeContract(contract: Contract, environment: Environment, report: Report): Placement {
  const { name_prefix: namePrefix = '', iceberg: sharedIceberg } = environment.parameters.aws;
  const { iceberg, glue_job: job } = contract.extensions.aws;
  const folder = (uri: string | undefined): string => prefixedFolder(namePrefix, uri ?? deployValue(WAREHOUSE_VALUE));

  const declaredTarget = tableName(contract.target);
  const target = { database: prefixedDatabase(namePrefix, declaredTarget.database), table: declaredTarget.table };
  const warehouse = folder(iceberg?.warehouse);
  const databaseLocation = `${warehouse}/${target.database}.db`;

  const statedEvidence = environment.evidence.database ?? environment.evidence.schema;
  const declaredEvidenceDatabase = glueName(statedEvidence ?? `${declaredTarget.database}_ops`);
  const evidenceDatabase = prefixedDatabase(namePrefix, declaredEvidenceDatabase);
  // Contracts with warehouses of their own may share one evidence database.
  const evidenceWarehouse = folder(sharedIceberg?.warehouse ?? iceberg?.warehouse);
  const jobName = prefixed(namePrefix, job?.name ?? defaultJobName(contract.target));

  for (const part of ['catalog', 'schema', 'table'] as const) {
    checkKnownAtSynth(contract.target[part], ['target', part], report);
  }
  checkName(NAME_RULES.database, target.database, ['target', 'schema'], report);
  checkName(NAME_RULES.table, target.table, ['target', 'table'], report);
  checkName(NAME_RULES.job, jobName, job?.name ? JOB_NAME_PATH : ['target'], report);
  if (iceberg?.warehouse) checkS3Location(iceberg.warehouse, WAREHOUSE_PATH, report);

  return {
    namePrefix,
    jobName,
    target,
    declaredTarget,
    declaredEvidenceDatabase,
    databaseLocation,
    targetLocation: `${databaseLocation}/${target.table}`,
    stateLocation: `${warehouse}/_contractforge/state/${target.database}/${target.table}`,
    evidence: { database: evidenceDatabase, location: `${evidenceWarehouse}/${evidenceDatabase}.db` },
  };
}
