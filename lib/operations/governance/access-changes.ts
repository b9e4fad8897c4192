import type { Permission, PrincipalResourcePermissions, Resource } from '@aws-sdk/client-lakeformation';
import type { Contract } from '../../contract';

export type AccessRules = NonNullable<Contract['access']>;

export interface AccessChange {
  readonly action: 'grant_permissions' | 'revoke_permissions' | 'create_data_cells_filter';
  readonly access_type: 'grant' | 'row_filter' | 'column_mask';
  /** Several are joined by `|`, as are privileges and columns. */
  readonly principal: string;
  readonly privilege: string;
  /** `PLANNED` is a change yet to be made; `DRIFT` is a difference that the policy leaves in place. */
  readonly status: 'PLANNED' | 'APPLIED' | 'UNCHANGED' | 'DRIFT' | 'REVIEW_REQUIRED' | 'FAILED';
  readonly message?: string;
  readonly column_name?: string;
  readonly function_name?: string;
  readonly object_name?: string;
  /** What a revocation names. */
  readonly resource?: Resource;
  readonly filter?: { readonly hidesRows: boolean; readonly hiddenColumns: readonly string[] };
}

const TABLE_PRIVILEGES: readonly string[] = ['ALL', 'ALTER', 'DELETE', 'DESCRIBE', 'DROP', 'INSERT', 'SELECT'];
const READS = ['ALL', 'SELECT'];
const EVERYONE_IN_IAM = 'IAM_ALLOWED_PRINCIPALS';

/** How a table's grants differ from its contract. `projectRoles` are the pipeline's own, and no one else's business. */
export function accessChanges(
  rules: AccessRules,
  actual: readonly PrincipalResourcePermissions[],
  projectRoles: readonly string[],
): AccessChange[] {
  const held = actual.flatMap(({ Principal, Resource: resource, Permissions = [] }) =>
    Permissions.map((privilege: Permission) => ({
      principal: Principal?.DataLakePrincipalIdentifier ?? '',
      privilege,
      resource,
    })),
  );
  const wanted = rules.grants.flatMap(({ principal, privileges }) =>
    privileges.map((privilege) => ({ principal, privilege: privilege.toUpperCase() })),
  );
  const protections = protectionsOf(rules);
  const restricted = (grant: Grant) =>
    READS.includes(grant.privilege) && protections.some((each) => overlap(each.principals, [grant.principal]));

  const grants = wanted.map((grant): AccessChange => {
    const change = { action: 'grant_permissions', access_type: 'grant', ...grant } as const;
    if (!TABLE_PRIVILEGES.includes(grant.privilege)) {
      return { ...change, status: 'FAILED', message: `Use one of Lake Formation's: ${TABLE_PRIVILEGES.join(', ')}.` };
    }
    // Lake Formation adds grants up, so reading the table would undo the filter.
    if (restricted(grant)) {
      return {
        ...change,
        status: 'REVIEW_REQUIRED',
        message: 'Withheld: it would bypass a row filter or column mask.',
      };
    }
    const has = held.some((each) => coversTable(each.resource) && includes(each, grant));
    return { ...change, status: has ? 'UNCHANGED' : 'PLANNED' };
  });

  const unmanaged = held
    .filter((grant) => !projectRoles.includes(grant.principal) && !grant.resource?.DataCellsFilter)
    .filter((grant) => restricted(grant) || !wanted.some((each) => includes(each, grant)))
    .map((grant): AccessChange => {
      const change = { action: 'revoke_permissions', access_type: 'grant', ...grant } as const;
      if (grant.principal !== EVERYONE_IN_IAM) return { ...change, status: 'PLANNED' };
      const message =
        'IAM alone still admits callers. Revoking this locks out every role without a grant, so do it by hand.';
      return { ...change, status: 'DRIFT', message };
    });
  return [...grants, ...unmanaged, ...protections.map((each) => filterChange(each, protections))];
}

interface Grant {
  readonly principal: string;
  readonly privilege: string;
}

function includes(wider: Grant, grant: Grant): boolean {
  return wider.principal === grant.principal && [grant.privilege, 'ALL'].includes(wider.privilege);
}

/** Lake Formation lists SELECT on a table as SELECT on all its columns. */
function coversTable(resource: Resource | undefined): boolean {
  const wildcard = resource?.TableWithColumns?.ColumnWildcard;
  return resource?.Table !== undefined || (wildcard !== undefined && !wildcard.ExcludedColumnNames?.length);
}

interface Protection {
  readonly type: 'row_filter' | 'column_mask';
  readonly name: string;
  readonly function: string;
  readonly columns: readonly string[];
  /** None means everyone. */
  readonly principals: readonly string[];
}

function protectionsOf({ row_filters, column_masks }: AccessRules): Protection[] {
  return [
    ...row_filters.map((rule) => ({ ...rule, type: 'row_filter' as const })),
    ...column_masks.map((rule) => ({
      ...rule,
      type: 'column_mask' as const,
      name: `${rule.column}_mask`,
      columns: [rule.column],
    })),
  ].map((rule) => ({ ...rule, principals: rule.applies_to?.principals ?? [] }));
}

function overlap(some: readonly string[], others: readonly string[]): boolean {
  return some.length === 0 || others.length === 0 || some.some((principal) => others.includes(principal));
}

/**
 * Lake Formation can't call the contract's function, so the filter shows no rows, or hides the column. A principal
 * sees the union of its filters, so each filter also carries the other rules that bind any of its principals.
 */
function filterChange(rule: Protection, all: readonly Protection[]): AccessChange {
  const binding = all.filter((other) => overlap(other.principals, rule.principals));
  const hidden = binding.flatMap((other) => (other.type === 'column_mask' ? other.columns : []));
  return {
    action: 'create_data_cells_filter',
    access_type: rule.type,
    principal: rule.principals.join('|'),
    privilege: 'SELECT',
    status: 'REVIEW_REQUIRED',
    message: 'Not created; that takes --allow-data-cells-filters and --account-id.',
    column_name: rule.columns.join('|'),
    function_name: rule.function,
    object_name: rule.name.replace(/[^\w-]/g, '_'),
    filter: {
      hidesRows: binding.some((other) => other.type === 'row_filter'),
      hiddenColumns: hidden.map((column) => column.toLowerCase()),
    },
  };
}
