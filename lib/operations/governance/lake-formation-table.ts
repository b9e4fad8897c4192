import { GetTableCommand, GlueClient } from '@aws-sdk/client-glue';
import {
  CreateDataCellsFilterCommand,
  GrantPermissionsCommand,
  LakeFormationClient,
  type Permission,
  type PrincipalResourcePermissions,
  paginateListPermissions,
  type Resource,
  RevokePermissionsCommand,
} from '@aws-sdk/client-lakeformation';
import type { TableName } from '../../job-plan';
import { isAwsError } from '../aws/errors';
import type { AwsSession } from '../aws/session';
import type { AccessChange } from './access-changes';

const FILTERABLE = /^(string|(var)?char|int|long|bigint|float|double|decimal|boolean)\b/i;

/** One table's permissions in Lake Formation. */
export class LakeFormationTable {
  private readonly client: LakeFormationClient;
  private readonly resource: Resource;

  constructor(
    private readonly session: AwsSession,
    private readonly name: TableName,
    private readonly CatalogId: string | undefined,
  ) {
    this.client = session.client(LakeFormationClient);
    this.resource = { Table: { CatalogId, DatabaseName: name.database, Name: name.table } };
  }

  public async permissions(): Promise<PrincipalResourcePermissions[]> {
    const found: PrincipalResourcePermissions[] = [];
    const request = { CatalogId: this.CatalogId, Resource: this.resource };
    for await (const page of paginateListPermissions({ client: this.client }, request)) {
      found.push(...(page.PrincipalResourcePermissions ?? []));
    }
    // A grant on all of a database's tables is not this table's to manage.
    return found.filter(
      ({ Resource }) => !Resource?.Table?.TableWildcard && Resource?.TableWithColumns?.Name !== 'ALL_TABLES',
    );
  }

  public async grant(
    { principal, privilege }: Pick<AccessChange, 'principal' | 'privilege'>,
    on = this.resource,
  ): Promise<void> {
    await this.client.send(new GrantPermissionsCommand(this.request(principal, privilege, on)));
  }

  public async revoke({ principal, privilege, resource = this.resource }: AccessChange): Promise<void> {
    await this.client.send(new RevokePermissionsCommand(this.request(principal, privilege, resource)));
  }

  /** Creates a filter and grants it. One that exists is left as it is, since a reviewer may have completed it. */
  public async createFilter({ object_name: Name, filter, principal }: AccessChange): Promise<'created' | 'exists'> {
    const { CatalogId, name } = this;
    const identity = { TableCatalogId: CatalogId, DatabaseName: name.database, TableName: name.table, Name };
    let outcome: 'created' | 'exists' = 'created';
    const TableData = {
      ...identity,
      RowFilter: filter?.hidesRows ? { FilterExpression: await this.noRow() } : { AllRowsWildcard: {} },
      ColumnWildcard: { ExcludedColumnNames: [...(filter?.hiddenColumns ?? [])] },
    };
    try {
      await this.client.send(new CreateDataCellsFilterCommand({ TableData }));
    } catch (error) {
      if (!isAwsError(error, 'AlreadyExistsException')) throw error;
      outcome = 'exists';
    }
    for (const each of principal.split('|').filter(Boolean)) {
      await this.grant({ principal: each, privilege: 'SELECT' }, { DataCellsFilter: identity });
    }
    return outcome;
  }

  /** A filter has no constants of its own: it can only test a column, and only one of certain types. */
  private async noRow(): Promise<string> {
    const { CatalogId, name } = this;
    const request = new GetTableCommand({ CatalogId, DatabaseName: name.database, Name: name.table });
    const { Table } = await this.session.client(GlueClient).send(request);
    const tested = Table?.StorageDescriptor?.Columns?.find(
      ({ Type = '', Parameters }) => FILTERABLE.test(Type) && Parameters?.['iceberg.field.current'] !== 'false',
    );
    if (!tested?.Name) throw new Error('A row filter needs a text, number or boolean column, and the table has none.');
    const column = `"${tested.Name.replaceAll('"', '""')}"`;
    return `(${column} IS NULL) AND (${column} IS NOT NULL)`;
  }

  private request(principal: string, privilege: string, resource: Resource) {
    return {
      CatalogId: this.CatalogId,
      Principal: { DataLakePrincipalIdentifier: principal },
      Resource: resource,
      Permissions: [privilege as Permission],
    };
  }
}
