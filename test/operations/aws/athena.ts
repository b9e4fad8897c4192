import { AthenaEngine } from '../../../lib/operations/aws/athena-engine';
import { inTurn, ServiceError } from '../support/fake-aws';

const status = (State, StateChangeReason?) => ({ QueryExecution: { Status: { State, StateChangeReason } } });
const row = (...cells) => ({ Data: cells.map((VarCharValue) => (VarCharValue === null ? {} : { VarCharValue })) });
const ColumnInfo = [
  { Name: 'name', Type: 'varchar' },
  { Name: 'n', Type: 'bigint' },
];
const page = (Rows, NextToken?) => ({ ResultSet: { Rows, ResultSetMetadata: { ColumnInfo } }, NextToken });

export function athenaTests(aws) {
  const engine = (settings?) => new AthenaEngine(aws.session(settings), { workgroup: 'shop' });

  beforeEach(() =>
    Object.assign(aws.handlers, {
      StartQueryExecution: () => ({ QueryExecutionId: 'q1' }),
      GetQueryExecution: inTurn(status('QUEUED'), status('RUNNING'), status('SUCCEEDED')),
      GetQueryResults: () => page([row('name', 'n'), row('a', '1')]),
      StopQueryExecution: () => ({}),
    }),
  );

  test('reads every page, drops only the first header, and keeps NULL and big numbers', async () => {
    aws.handlers.GetQueryResults = inTurn(
      page([row('name', 'n'), row('007', '7')], 'next'),
      page([row('name', '9007199254740993'), row('', null)]),
    );

    expect(await engine().query('SELECT 1')).toEqual([
      { name: '007', n: 7 },
      { name: 'name', n: '9007199254740993' },
      { name: '', n: null },
    ]);
    expect(aws.inputs('GetQueryResults').map(({ NextToken }) => NextToken)).toEqual([undefined, 'next']);
    expect(aws.inputs('StartQueryExecution')).toMatchObject([{ WorkGroup: 'shop' }]);
  });

  test('stops paging once it has the rows that were asked for', async () => {
    aws.handlers.GetQueryResults = () => page([row('name', 'n'), row('a', '1')], 'more');

    expect(await engine().query('SELECT 1', { maxRows: 1 })).toHaveLength(1);
    expect(aws.inputs('GetQueryResults')).toHaveLength(1);
  });

  test('retries a throttled start under one token, so the query runs once', async () => {
    aws.handlers.StartQueryExecution = inTurn(new ServiceError('TooManyRequestsException'), { QueryExecutionId: 'q1' });

    expect(await engine().query('SELECT 1')).toHaveLength(1);
    const [first, second] = aws.inputs('StartQueryExecution');
    expect(second.ClientRequestToken).toBe(first.ClientRequestToken);
  });

  test('says so when throttling outlasts the retries', async () => {
    aws.handlers.StartQueryExecution = inTurn(new ServiceError('TooManyRequestsException', 'Rate exceeded'));

    await expect(engine({ clientConfig: { maxAttempts: 1 } }).query('SELECT 1')).rejects.toMatchObject({
      passing: true,
      message:
        'Athena StartQueryExecution failed with TooManyRequestsException (Rate exceeded); ' +
        'AWS is throttling this account, so try again in a minute.',
    });
  });

  test.each([
    ['FAILED', 'COLUMN_NOT_FOUND: x', 'Athena query q1 failed: COLUMN_NOT_FOUND: x', false],
    ['FAILED', 'TABLE_NOT_FOUND: t', 'Athena query q1 failed: TABLE_NOT_FOUND: t', true],
    ['CANCELLED', undefined, 'Athena query q1 was cancelled: Athena gave no reason', true],
  ])('reports a %s query (%s)', async (state, reason, message, passing) => {
    aws.handlers.GetQueryExecution = () => status(state, reason);

    await expect(engine().query('SELECT 1')).rejects.toMatchObject({ message, passing });
  });

  test('stops a query that outlasts the wait', async () => {
    aws.handlers.GetQueryExecution = () => status('RUNNING');

    await expect(engine({ maxWaitSeconds: 0 }).query('SELECT 1')).rejects.toThrow(/still RUNNING.*--max-wait-seconds/);
    expect(aws.inputs('StopQueryExecution')).toEqual([{ QueryExecutionId: 'q1' }]);
  });

  test('gives up on a server that never answers', async () => {
    aws.handlers.StartQueryExecution = () => new Promise(() => {});
    const clientConfig = { maxAttempts: 1, requestHandler: { requestTimeout: 20, throwOnRequestTimeout: true } };

    await expect(engine({ clientConfig }).query('SELECT 1')).rejects.toThrow(/TimeoutError.*check your network/);
  });

  test('repeats a write only if it lost a commit', async () => {
    aws.handlers.GetQueryExecution = inTurn(
      status('FAILED', 'ICEBERG_COMMIT_ERROR: conflict'),
      status('FAILED', 'Other'),
    );

    await expect(engine().execute('INSERT')).rejects.toThrow('Other');
    expect(aws.inputs('StartQueryExecution')).toHaveLength(2);
  });

  test('lists tables across pages, and none for a database that is missing', async () => {
    aws.handlers.GetTables = inTurn(
      { TableList: [{ Name: 'a' }], NextToken: 'next' },
      { TableList: [{ Name: 'b' }] },
      new ServiceError('EntityNotFoundException'),
      new ServiceError('AccessDeniedException', 'No glue:GetTables.'),
    );

    expect([await engine().tables('one'), await engine().tables('two')]).toEqual([['a', 'b'], []]);
    await expect(engine().tables('three')).rejects.toThrow('(No glue:GetTables); allow that action to your role');
  });

  test('answers from a loopback endpoint are not evidence from AWS', async () => {
    const athena = engine();
    await athena.query('SELECT 1');

    expect(athena.origin).toBe('emulator');
  });
}
