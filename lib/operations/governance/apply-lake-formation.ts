import { randomUUID } from 'node:crypto';
import { dotted } from '../../plan/names/names';
import type { ProjectPlan } from '../../plan/project-plan';
import { projectRoles } from '../aws/project-roles';
import type { AwsSession } from '../aws/session';
import type { EvidenceStore } from '../evidence/evidence-store';
import { InvalidRequestError } from '../invalid-request';
import { type JobStep, jobSteps, targetTable } from '../steps';
import { type AccessChange, type AccessRules, accessChanges } from './access-changes';
import { LakeFormationTable } from './lake-formation-table';
import { failureText, type GovernanceOptions, type GovernanceResult } from './results';

export interface LakeFormationOptions extends GovernanceOptions {
  /** The catalog's account. @default - the caller's */
  readonly accountId?: string;
  /** Creates filters that show no rows, or hide the masked column, for a reviewer to complete. Needs `accountId`. */
  readonly allowDataCellsFilters?: boolean;
}

type Policy = Required<AccessRules['access_policy']>;

/** Applies each contract's grants under its `access_policy`, reports drift, and records both. */
export async function applyLakeFormation(
  plan: ProjectPlan,
  session: AwsSession,
  store: EvidenceStore,
  options: LakeFormationOptions = {},
): Promise<GovernanceResult<AccessChange>[]> {
  if ((options.allowDataCellsFilters || options.accountId !== undefined) && !/^\d{12}$/.test(options.accountId ?? '')) {
    throw new InvalidRequestError("Give the catalog's twelve-digit account with --account-id.");
  }
  const steps = jobSteps(plan, options.steps);
  const roles = steps.some(({ job }) => job.contract.access) ? await projectRoles(plan, session) : [];
  const applied: { step: JobStep; result: GovernanceResult<AccessChange> }[] = [];
  // One table at a time: Lake Formation answers concurrent changes with conflicts.
  for (const step of steps) applied.push({ step, result: await govern(step, session, roles, options) });

  const run_id = `apply-lakeformation:${randomUUID()}`;
  const entries = applied.map(({ step, result }) => ({
    step,
    rows: result.changes.map((change) => evidenceRow(run_id, step, change)),
  }));
  if (!options.dryRun) await store.writeForSteps({ table: 'ctrl_ingestion_access' }, entries);
  return applied.map(({ result }) => result);
}

function policyOf({ job }: JobStep): Policy {
  const { mode = 'apply', on_drift = 'warn', revoke_unmanaged = false } = job.contract.access?.access_policy ?? {};
  return { mode, on_drift, revoke_unmanaged };
}

async function govern(
  step: JobStep,
  session: AwsSession,
  roles: readonly string[],
  options: LakeFormationOptions,
): Promise<GovernanceResult<AccessChange>> {
  const rules = step.job.contract.access;
  const about = { name: step.name, target_table: dotted(step.job.plan.target) };
  const policy = policyOf(step);
  if (!rules) return { ...about, status: 'NOT_CONFIGURED', changes: [] };
  if (policy.mode === 'ignore') return { ...about, status: 'IGNORED', changes: [] };

  const table = new LakeFormationTable(session, step.job.plan.target, options.accountId);
  const failed = (change: AccessChange, error: unknown): AccessChange => ({
    ...change,
    status: 'FAILED',
    message: failureText(error),
  });
  let changes: AccessChange[];
  try {
    changes = accessChanges(rules, await table.permissions(), roles).map((change) => underPolicy(change, policy));
  } catch (error) {
    return {
      ...about,
      status: 'FAILED',
      changes: accessChanges(rules, [], roles).map((change) => failed(change, error)),
    };
  }
  const any = (...statuses: AccessChange['status'][]) => changes.some(({ status }) => statuses.includes(status));
  const refused = policy.on_drift === 'fail' && any('DRIFT');
  if (policy.mode === 'apply' && !refused && !options.dryRun) {
    for (const [at, change] of changes.entries()) {
      changes[at] = await make(change, table, options).catch((error) => failed(change, error));
    }
  }
  const status = refused || any('FAILED') ? 'FAILED' : any('DRIFT', 'REVIEW_REQUIRED') ? 'WARNED' : 'SUCCESS';
  return { ...about, status, changes };
}

/** Turns the changes that the policy forbids into drift. */
function underPolicy(change: AccessChange, { mode, on_drift, revoke_unmanaged }: Policy): AccessChange {
  if (change.status !== 'PLANNED') return change;
  const revokes = change.action === 'revoke_permissions';
  if (mode === 'apply' && (!revokes || (revoke_unmanaged && on_drift !== 'fail'))) return change;
  return {
    ...change,
    status: 'DRIFT',
    message: revokes ? 'Granted, but the contract does not allow it.' : 'Not granted.',
  };
}

async function make(
  change: AccessChange,
  table: LakeFormationTable,
  options: LakeFormationOptions,
): Promise<AccessChange> {
  if (change.action === 'create_data_cells_filter') {
    if (!options.allowDataCellsFilters) return change;
    const created = (await table.createFilter(change)) === 'created';
    const state = created ? 'Created without the function' : 'Exists, and was left as it is';
    return { ...change, message: `${state}; review it in Lake Formation.` };
  }
  if (change.status !== 'PLANNED') return change;
  await (change.action === 'grant_permissions' ? table.grant(change) : table.revoke(change));
  return { ...change, status: 'APPLIED' };
}

const API_ACTIONS = {
  grant_permissions: 'lakeformation:GrantPermissions',
  revoke_permissions: 'lakeformation:RevokePermissions',
  create_data_cells_filter: 'lakeformation:CreateDataCellsFilter',
};

function evidenceRow(run_id: string, step: JobStep, change: AccessChange) {
  const { resource: _resource, filter: _filter, message, ...columns } = change;
  const { mode, on_drift, revoke_unmanaged } = policyOf(step);
  const now = new Date();
  return {
    ...columns,
    access_run_id: run_id,
    run_id,
    target_table: targetTable(step),
    error_message: change.status === 'FAILED' ? message : null,
    applied_sql: API_ACTIONS[change.action],
    mode,
    drift_policy: on_drift,
    revoke_unmanaged,
    access_ts_utc: now,
    access_date: now,
    payload_json: JSON.stringify(change),
    applied_at_utc: change.status === 'APPLIED' ? now : null,
  };
}
