import { applyLakeFormation } from '../../../lib/operations';
import { planOne } from '../../plan/support';
import { ACCOUNT, inTurn, ServiceError } from '../support/fake-aws';
import { fakeStore } from '../support/fake-engine';

const role = (name) => `arn:aws:iam::${ACCOUNT}:role/${name}`;
const table = { DatabaseName: 'shop_bronze', Name: 'orders' };
const held = (principal, Permissions, Resource = { TableWithColumns: { ...table, ColumnWildcard: {} } }) => ({
  Principal: { DataLakePrincipalIdentifier: principal },
  Permissions,
  Resource,
});
const grants = ['analyst', 'auditor'].map((name) => ({ principal: role(name), privileges: ['select'] }));

export function lakeFormationTests(aws) {
  const apply = async (access, options?, store = fakeStore()) =>
    (await applyLakeFormation(planOne({ access }), aws.session(), store, options))[0];
  const principals = (operation) =>
    aws.inputs(operation).map(({ Principal }) => Principal.DataLakePrincipalIdentifier.split('/').at(-1));

  beforeEach(() =>
    Object.assign(aws.handlers, {
      GetJob: () => ({ Job: { Role: role('job') } }),
      DescribeStateMachine: inTurn(new ServiceError('StateMachineDoesNotExist')),
      ListPermissions: inTurn(
        {
          PrincipalResourcePermissions: [
            held(role('auditor'), ['SELECT']),
            held(role('job'), ['ALL'], { Table: table }),
          ],
          NextToken: 'n',
        },
        { PrincipalResourcePermissions: [held(role('stranger'), ['SELECT'])] },
      ),
      GrantPermissions: () => ({}),
      RevokePermissions: () => ({}),
      CreateDataCellsFilter: () => ({}),
    }),
  );

  test.each([
    [{}, 'WARNED', ['analyst'], []],
    [{ on_drift: 'reconcile', revoke_unmanaged: true }, 'SUCCESS', ['analyst'], ['stranger']],
    [{ on_drift: 'fail', revoke_unmanaged: true }, 'FAILED', [], []],
    [{ mode: 'validate_only', revoke_unmanaged: true }, 'WARNED', [], []],
    [{ mode: 'ignore' }, 'IGNORED', [], []],
  ])('the policy %j gives %s, grants %j and revokes %j', async (access_policy, status, granted, revoked) => {
    expect(await apply({ access_policy, grants })).toMatchObject({ status });
    expect([principals('GrantPermissions'), principals('RevokePermissions')]).toEqual([granted, revoked]);
  });

  test('no role of the project is revoked', async () => {
    const definition = JSON.stringify({
      States: { part: { Arguments: { StateMachineArn: 'arn:aws:states:::part' } } },
    });
    const own = ['job', 'upkeep', 'machine', 'part', 'check'];
    Object.assign(aws.handlers, {
      GetJob: ({ JobName }) => ({ Job: { Role: role(JobName.endsWith('_maintenance') ? 'upkeep' : 'job') } }),
      DescribeStateMachine: inTurn({ roleArn: role('machine'), definition }, { roleArn: role('part') }),
      ListTagsForResource: inTurn({ tags: [{ key: 'contractforge:check-role', value: role('check') }] }, {}),
      ListPermissions: () => ({
        PrincipalResourcePermissions: [...own, 'stranger'].map((name) => held(role(name), ['SELECT'])),
      }),
    });
    await apply({ access_policy: { on_drift: 'reconcile', revoke_unmanaged: true } });

    expect(principals('RevokePermissions')).toEqual(['stranger']);
  });

  test("IAM's default access is reported, and never revoked", async () => {
    aws.handlers.ListPermissions = () => ({
      PrincipalResourcePermissions: [held('IAM_ALLOWED_PRINCIPALS', ['ALL'], { Table: table })],
    });

    expect(await apply({ revoke_unmanaged: true })).toMatchObject({ status: 'WARNED', changes: [{ status: 'DRIFT' }] });
  });

  test('a refused grant is recorded, and the others are still made', async () => {
    aws.handlers.ListPermissions = () => ({});
    aws.handlers.GrantPermissions = inTurn(new ServiceError('InvalidInputException', 'Invalid principal'), {});
    const store = fakeStore();

    expect(await apply({ grants }, {}, store)).toMatchObject({
      status: 'FAILED',
      changes: [{ status: 'FAILED' }, { status: 'APPLIED' }],
    });
    expect(store.executed).toEqual([expect.stringMatching(/ctrl_ingestion_access.*Invalid principal/s)]);
  });

  test("a row filter that shows nothing tests a column that Lake Formation's grammar allows", async () => {
    const Columns = [
      { Name: 'day', Type: 'date' },
      { Name: 'dropped', Type: 'string', Parameters: { 'iceberg.field.current': 'false' } },
      { Name: 'order', Type: 'bigint' },
    ];
    aws.handlers.GetTable = () => ({ Table: { StorageDescriptor: { Columns } } });
    const row_filters = [{ name: 'recent', function: 'is_recent', columns: ['day'] }];
    await apply({ row_filters }, { allowDataCellsFilters: true, accountId: ACCOUNT });

    expect(aws.inputs('CreateDataCellsFilter').map(({ TableData }) => TableData.RowFilter)).toEqual([
      { FilterExpression: '("order" IS NULL) AND ("order" IS NOT NULL)' },
    ]);
  });

  describe('with two masks for one principal', () => {
    const mask = { function: 'mask', applies_to: { principals: [role('analyst')] } };
    const access = { grants, column_masks: { email: mask, phone: mask } };

    test('no filter is created without the opt-in, and no grant that would bypass one', async () => {
      const { changes } = await apply(access);

      expect(changes.filter(({ principal }) => principal === role('analyst')).map(({ status }) => status)).toEqual(
        Array(3).fill('REVIEW_REQUIRED'),
      );
      expect([aws.inputs('CreateDataCellsFilter'), aws.inputs('GrantPermissions')]).toEqual([[], []]);
    });

    test('the opt-in needs an account', () =>
      expect(apply(access, { allowDataCellsFilters: true })).rejects.toThrow('--account-id'));

    test('each filter hides both columns, since a principal sees their union', async () => {
      await apply(access, { allowDataCellsFilters: true, accountId: ACCOUNT });
      const hiding = { ColumnWildcard: { ExcludedColumnNames: ['email', 'phone'] } };

      expect(aws.inputs('CreateDataCellsFilter').map(({ TableData }) => TableData)).toMatchObject([
        { Name: 'email_mask', ...hiding },
        { Name: 'phone_mask', ...hiding },
      ]);
      expect(aws.inputs('GrantPermissions').map(({ Resource }) => Resource.DataCellsFilter.Name)).toEqual([
        'email_mask',
        'phone_mask',
      ]);
    });
  });
}
