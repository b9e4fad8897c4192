import {
  AthenaClient,
  type ColumnInfo,
  GetQueryExecutionCommand,
  paginateGetQueryResults,
  type QueryExecutionStatus,
  StartQueryExecutionCommand,
  StopQueryExecutionCommand,
} from '@aws-sdk/client-athena';
import { GetDatabaseCommand, GlueClient, paginateGetTables } from '@aws-sdk/client-glue';
import pLimit from 'p-limit';
import pRetry from 'p-retry';
import { ATHENA, type EvidenceTableName, evidenceTableDdl } from '../../evidence';
import { PERMANENT_PROBE_ERRORS } from '../../plan/pipeline/execution';
import { type Origin, QueryError, type QueryOptions, type Row, type SqlEngine } from '../evidence/sql-engine';
import { AwsError, unlessMissing } from './errors';
import type { AwsSession } from './session';
import { WaitTimeoutError, waitFor } from './wait';

export interface AthenaSettings {
  /** @default - Athena's `primary` */
  readonly workgroup?: string;
  /** @default - the workgroup's */
  readonly outputLocation?: string;
}

const MAX_PAGE_ROWS = 1000;
/** Well under the smallest default quota of active queries, which the whole account shares. */
const MAX_ACTIVE_QUERIES = 6;

/** Runs SQL on Athena, and finds tables in the Glue Data Catalog. */
export class AthenaEngine implements SqlEngine {
  public readonly dialect = ATHENA;
  private readonly limit = pLimit(MAX_ACTIVE_QUERIES);

  constructor(
    private readonly session: AwsSession,
    private readonly settings: AthenaSettings = {},
  ) {}

  public get origin(): Origin {
    return this.session.origin;
  }

  /** For SELECT statements, whose results begin with a header row. */
  public async query(sql: string, { maxRows = Number.POSITIVE_INFINITY }: QueryOptions = {}): Promise<Row[]> {
    try {
      return await this.limit(async () => this.rows(await this.run(sql), maxRows));
    } catch (error) {
      throw error instanceof AwsError && error.passing ? new QueryError(error.message, true) : error;
    }
  }

  /** Repeats a write that lost an Iceberg commit to another writer, and so changed nothing. */
  public async execute(sql: string): Promise<void> {
    await pRetry(() => this.limit(() => this.run(sql)), {
      retries: 4,
      minTimeout: Math.min(1, this.session.pollSeconds) * 1000,
      randomize: true,
      shouldRetry: ({ error }) => error.message.includes('ICEBERG_COMMIT_ERROR'),
    });
  }

  public async tables(database: string): Promise<string[]> {
    const list = async () => {
      const names: string[] = [];
      for await (const page of paginateGetTables(
        { client: this.session.client(GlueClient) },
        { DatabaseName: database },
      )) {
        names.push(...(page.TableList ?? []).flatMap((table) => table.Name ?? []));
      }
      return names;
    };
    return (await unlessMissing(list())) ?? [];
  }

  public async createEvidenceTable(database: string, table: EvidenceTableName, location?: string): Promise<void> {
    await this.execute(evidenceTableDdl(database, location ?? (await this.databaseLocation(database)), table));
  }

  private async databaseLocation(database: string): Promise<string> {
    const { Database } = await this.session.client(GlueClient).send(new GetDatabaseCommand({ Name: database }));
    if (Database?.LocationUri) return Database.LocationUri;
    throw new Error(`Database ${database} has no location; run \`ensure-evidence-tables\` with --warehouse-uri.`);
  }

  private async run(sql: string): Promise<string | undefined> {
    const athena = this.session.client(AthenaClient);
    const { workgroup, outputLocation } = this.settings;
    const { QueryExecutionId } = await athena.send(
      new StartQueryExecutionCommand({
        QueryString: sql,
        WorkGroup: workgroup,
        ResultConfiguration: outputLocation ? { OutputLocation: outputLocation } : undefined,
      }),
    );
    const subject = `Athena query ${QueryExecutionId}`;
    const status = await waitFor<QueryExecutionStatus>(subject, this.session, async () => {
      const found = (await athena.send(new GetQueryExecutionCommand({ QueryExecutionId }))).QueryExecution?.Status;
      const state = found?.State ?? 'QUEUED';
      return found && state !== 'QUEUED' && state !== 'RUNNING' ? { done: found } : { state };
    }).catch(async (error: Error) => {
      if (!(error instanceof WaitTimeoutError)) throw error;
      // A query that nobody waits for would go on scanning, and be billed.
      await athena.send(new StopQueryExecutionCommand({ QueryExecutionId }));
      throw new QueryError(`${error.message} It has been stopped.`, true);
    });
    if (status.State === 'SUCCEEDED') return QueryExecutionId;
    const reason = status.StateChangeReason ?? status.AthenaError?.ErrorMessage ?? 'Athena gave no reason';
    const ending = status.State === 'CANCELLED' ? 'was cancelled' : 'failed';
    throw new QueryError(`${subject} ${ending}: ${reason.replace(/\s+/g, ' ')}`, !PERMANENT_PROBE_ERRORS.test(reason));
  }

  private async rows(QueryExecutionId: string | undefined, maxRows: number): Promise<Row[]> {
    const paging = { client: this.session.client(AthenaClient), pageSize: Math.min(MAX_PAGE_ROWS, maxRows + 1) };
    const rows: Row[] = [];
    let header: readonly ColumnInfo[] | undefined;
    for await (const { ResultSet } of paginateGetQueryResults(paging, { QueryExecutionId })) {
      const page = (ResultSet?.Rows ?? []).slice(header ? 0 : 1);
      header ??= ResultSet?.ResultSetMetadata?.ColumnInfo ?? [];
      for (const { Data = [] } of page) {
        rows.push(Object.fromEntries(header.map(({ Name, Type }, at) => [Name, typed(Data[at]?.VarCharValue, Type)])));
      }
      if (rows.length >= maxRows) break;
    }
    return rows.slice(0, maxRows);
  }
}

/** Athena sends every value as text, and NULL as no value. */
function typed(text: string | undefined, type = ''): unknown {
  if (text === undefined) return null;
  if (type === 'boolean') return text === 'true';
  const number = Number(text);
  if (/^(tinyint|smallint|integer|bigint)$/.test(type)) return Number.isSafeInteger(number) ? number : text;
  return /^(float|real|double)$/.test(type) && Number.isFinite(number) ? number : text;
}
