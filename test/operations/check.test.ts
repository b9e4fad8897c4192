import { GlueClient } from '@aws-sdk/client-glue';
import { AwsLake } from '../../lib/operations/check/aws-lake';
import { checkStep } from '../../lib/operations/check/check-step';
import { answer } from '../../lib/operations/check/handler';
import { sharesOf } from '../../lib/operations/cost/shares';
import { decodeArgument, encodeArgument } from '../../lib/plan/glue/job-arguments';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const START = Date.UTC(2026, 0, 1);

/** S3 and Glue in memory, behind the SDK's commands. */
class Account {
  objects = new Map();
  job = { DefaultArguments: {}, CreatedOn: new Date(START) };
  runs = [];
  triggered = [];
  tables = {};

  put(key, body = '') {
    this.objects.set(key, { body: typeof body === 'string' ? body : JSON.stringify(body), ETag: `${Math.random()}` });
  }

  /** Commits a snapshot to a table, and returns its metadata. */
  commit(name, summary = { operation: 'append' }, at = START) {
    this.tables[name] ??= { 'table-uuid': name, 'current-schema-id': 0, snapshots: [], properties: {} };
    const table = this.tables[name];
    const id = table.snapshots.length + 1;
    const parent = { 'parent-snapshot-id': table['current-snapshot-id'] };
    table.snapshots.push({ 'snapshot-id': id, 'sequence-number': id, 'timestamp-ms': at, ...parent, summary });
    return Object.assign(table, { 'current-snapshot-id': id, 'last-updated-ms': at });
  }

  mark(name) {
    const { 'current-snapshot-id': id, snapshots } = this.tables[name];
    return { uuid: name, snapshot: `${id}`, sequence: snapshots.length, schema: 0, stage: null };
  }

  session = { client: () => ({ send: async (command) => this.api[command.constructor.name](command.input) }) };

  api = {
    ListObjectsV2Command: ({ Prefix, StartAfter = '', ContinuationToken = StartAfter, MaxKeys = 1000 }) => {
      const keys = [...this.objects.keys()].filter((key) => key.startsWith(Prefix) && key > ContinuationToken).sort();
      const Contents = keys.slice(0, MaxKeys).map((Key) => ({ Key, ETag: this.objects.get(Key).ETag }));
      return { Contents, NextContinuationToken: keys.length > MaxKeys ? keys[MaxKeys - 1] : undefined };
    },
    GetObjectCommand: ({ Key }) => {
      const body = Key in this.tables ? JSON.stringify(this.tables[Key]) : this.objects.get(Key)?.body;
      return { Body: body && { transformToByteArray: async () => Buffer.from(body) } };
    },
    PutObjectCommand: ({ Key }) => this.put(Key),
    GetTableCommand: ({ Name }) =>
      this.tables[Name] && { Table: { Parameters: { metadata_location: `s3://b/${Name}` } } },
    GetJobCommand: () => ({ Job: this.job }),
    GetJobRunsCommand: () => ({ JobRuns: this.runs }),
    StartTriggerCommand: ({ Name }) => this.triggered.push(Name),
  };
}

const table = (name) => ({ database: 'shop', table: name });
const CHECK = {
  step: 'silver',
  id: 'load_silver',
  state: 's3://b/state',
  target: table('silver'),
  evidence: 'ops',
  inputs: { files: 's3://b/in', tables: [table('bronze')] },
};

function leaveReceipt(account, ticket, fields = {}) {
  const marks = { tables: [account.mark('bronze')], target: account.mark('silver') };
  const row = { target_table: 'glue_catalog.shop.silver', contract_owner: "o'hara" };
  account.put('state/_receipt.json', { format: 1, ticket, complete: true, ...marks, runId: 'last', row, ...fields });
}

function loaded() {
  const account = new Account();
  account.put('in/1.csv');
  account.commit('bronze');
  account.commit('silver');
  return account;
}

/** Checks, runs, lets `happen` happen, and checks again an hour later. */
async function after(happen, { check = CHECK, receipt = {}, ...request } = {}) {
  const account = loaded();
  const lake = new AwsLake(account.session);
  leaveReceipt(account, (await checkStep(lake, { check, plan: 'p', now: new Date(START) })).ticket, receipt);
  happen(account);
  return (await checkStep(lake, { check, plan: 'p', now: new Date(START + HOUR), ...request })).ticket.skip;
}

const nothing = () => {};
const compact = (account, name) => account.commit(name, { operation: 'replace' });

describe('the check', () => {
  test.each(
    Object.entries({
      'nothing has happened': nothing,
      'both tables were compacted': (account) => ['bronze', 'bronze', 'silver'].map((name) => compact(account, name)),
      'a table was compacted and its history expired': (account) => compact(account, 'bronze').snapshots.shift(),
      "only its upstream's progress moved": ({ tables }) => (tables.bronze.properties['contractforge.stage'] = '2'),
      'a file landed in a folder with a like name': (account) => account.put('inbox/1.csv'),
    }),
  )('skips when %s', async (_, happen) => expect(await after(happen)).toBe('no_new_input'));

  test.each(
    Object.entries({
      'a file landed': (account) => account.put('in/deep/2.csv'),
      'a file was rewritten': (account) => account.put('in/1.csv'),
      'a file was removed': (account) => account.objects.delete('in/1.csv'),
      'its upstream has new rows, since compacted': (account) => account.commit('bronze') && compact(account, 'bronze'),
      'its upstream had a commit that was rolled back': (account) =>
        (account.commit('bronze')['current-snapshot-id'] = 1),
      'its upstream has other columns': ({ tables }) => (tables.bronze['current-schema-id'] = 1),
      'its upstream was made anew': ({ tables }) => (tables.bronze['table-uuid'] = 'other'),
      'its own table was written': (account) => account.commit('silver', { operation: 'delete' }),
      'its own table was dropped': ({ tables }) => delete tables.silver,
      'its own table was repaired': ({ tables }) => (tables.silver.properties['contractforge.stage'] = '2'),
      'a later run failed': (account) => account.objects.delete('state/_receipt.json'),
      'its receipt is damaged': (account) => account.put('state/_receipt.json', '{"form'),
      "its files can't be listed": ({ api }) => delete api.ListObjectsV2Command,
      "the catalog can't be read": ({ api }) => delete api.GetTableCommand,
    }),
  )('runs when %s', async (_, happen) => expect(await after(happen)).toBeUndefined());

  test.each([
    { plan: 'edited' },
    { force: true },
    { receipt: { complete: false } },
    { receipt: { until: START + 1 } },
    { check: { ...CHECK, inputs: undefined } },
  ])('runs with %j', async (request) => expect(await after(nothing, request)).toBeUndefined());

  test('runs a step that reads a name which is no table, as a view is not', async () => {
    expect(await after(({ tables }) => delete tables.bronze, { receipt: { tables: [null] } })).toBeUndefined();
  });

  test('at_most_every holds a step back for its time, and a daily schedule still runs it daily', async () => {
    const check = { ...CHECK, inputs: undefined, atMostEverySeconds: 86_400 };
    const at = (elapsed, more = {}) => after(nothing, { check, now: new Date(START + elapsed), ...more });
    expect([await at(23 * HOUR), await at(DAY - 60_000)]).toEqual(['at_most_every', undefined]);
    expect([await at(HOUR, { force: true }), await at(HOUR, { plan: 'edited' })]).toEqual([undefined, undefined]);
  });

  test('lists the same files in parts as in one go, and a path that is itself a file', async () => {
    const account = loaded();
    for (let n = 0; n < 2500; n++) account.put(`in/f${n}`);
    const lake = new AwsLake(account.session);
    const whole = await lake.list('s3://b/in', []);
    expect(whole).toHaveLength(2501);
    expect(await lake.list('s3://b/in', ['in/f1200', 'in/f12000-gone', 'in/f9'])).toEqual(whole);
    expect(await lake.list('s3://b/in/f1', [])).toMatchObject([{ name: 'in/f1' }]);
  });
});

describe("the check's function", () => {
  test('hands a job its ticket, and after that run answers with a row to record', async () => {
    const account = loaded();
    account.job.DefaultArguments = {
      '--CONTRACTFORGE_CHECK': encodeArgument([{ ...CHECK, state: '{{ deploy:lake }}/state', watched: true }]),
      '--CONTRACTFORGE_VALUE_1': 'lake=s3://b',
    };
    const call = {
      ask: 'check',
      job: 'j',
      steps: ['load_silver'],
      ancestry: { '--CONTRACTFORGE_MASTER_RUN_ID': 'run2' },
    };
    const ask = () => answer(account.session, call, new Date());
    jest.spyOn(console, 'log').mockImplementation(nothing);

    const first = await ask();
    expect(first.runs).toBeUndefined();
    leaveReceipt(account, decodeArgument(first.arguments['--CONTRACTFORGE_TICKETS']).load_silver);
    const { runs, statements } = await ask();
    expect(runs).toMatchObject({ load_silver: { JobRunState: 'SUCCEEDED', skipped: 'no_new_input' } });
    for (const part of ['"ops"."ctrl_ingestion_runs"', `'load_silver:${runs.load_silver.Id}'`, "'o''hara'", "'run2'"]) {
      expect(statements).toEqual([expect.stringContaining(part)]);
    }
    expect(account.objects.has('state/_fresh')).toBe(true);

    account.job.DefaultArguments['--CONTRACTFORGE_VALUE_2'] = 'region=north';
    expect((await ask()).runs).toBeUndefined();
  });

  /** The days of a month on which upkeep starts, when `daily` happens before each. */
  async function upkeepDays(daily) {
    const account = new Account();
    // The paginator takes only a real client.
    const client = Object.assign(Object.create(GlueClient.prototype), account.session.client());
    account.job.DefaultArguments = { '--CONTRACTFORGE_PLAN': 's3://b/plan' };
    account.put('plan', { tables: [table('orders'), table('ctrl_ingestion_runs'), table('never_loaded')] });
    const days = [];
    for (let day = 1; day <= 30; day++) {
      const now = START + day * DAY;
      const add = (name, files, more = {}) =>
        account.commit(name, { operation: 'append', 'added-data-files': `${files}`, ...more }, now - HOUR);
      daily(add, day);
      await answer({ client: () => client }, { ask: 'upkeep', job: 'j', trigger: 't' }, new Date(now));
      if (!account.triggered.pop()) continue;
      days.push(day);
      account.runs.unshift({ JobRunState: 'SUCCEEDED', StartedOn: new Date(now + 60_000) });
    }
    return days;
  }

  test('starts upkeep when a target needs it, weekly for the evidence alone, and never for tables at rest', async () => {
    expect(await upkeepDays(nothing)).toEqual([]);
    expect(await upkeepDays((add, day) => day < 11 && add('ctrl_ingestion_runs', 200))).toEqual([7, 14, 21]);
    expect(await upkeepDays((add, day) => day === 2 && add('orders', 24))).toEqual([2, 9, 16]);
    expect(await upkeepDays((add, day) => day < 7 && add('orders', 24, { 'deleted-data-files': '24' }))).toEqual([
      7, 14,
    ]);
  });
});

test("a shared job's cost goes to its steps by their time, and a timeout to the step that left no row", () => {
  expect(sharesOf({ JobRunState: 'FAILED', ExecutionTime: 60 }, [10, 30, undefined])).toEqual([0.25, 0.75, 0]);
  expect(sharesOf({ JobRunState: 'TIMEOUT', ExecutionTime: 100 }, [10, undefined])).toEqual([0.1, 0.9]);
  expect(sharesOf({ JobRunState: 'FAILED', ExecutionTime: 60 }, [undefined, undefined])).toEqual([0.5, 0.5]);
});
