import { mkdtempSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  type ColumnCheck,
  type DatabaseSchema,
  type JobPlan,
  type RepairRequest,
  type SampleProfile,
  type SharedOutcome,
  type SharedPlan,
  type SparkColumn,
  serializeJobPlan,
  type TableName,
  type Ticket,
} from '../job-plan';
import { deployValue } from '../plan/placeholders/deploy-values';
import { type GlueVersion, WAREHOUSE_VALUE } from '../plan/project-plan';
import type { Progress } from './cache';
import { ClassArchive } from './class-archive';
import { provision } from './provision';
import { readSecrets } from './secrets-file';
import { sparkEnvironment } from './spark-environment';
import { SparkProcess } from './spark-process';
import { openStateFolder } from './state-folder';

/** Stands for the bucket that the project creates. Like every bucket, it is a folder in the state folder. */
const LOCAL_WAREHOUSE = 's3://warehouse';

const withLocalValues = (plan: JobPlan) => ({
  plan: serializeJobPlan(plan),
  deploy_values: { [WAREHOUSE_VALUE]: LOCAL_WAREHOUSE },
});

export type Row = Record<string, unknown>;

export interface SharedEnd {
  readonly outcome: SharedOutcome;
  /** Null for a step that never came to have a run row. */
  readonly run: Row | null;
}

export interface LocalSparkOptions {
  readonly stateDir: string;
  /** @default - that of the folder's last run, else 5.1 */
  readonly glueVersion?: GlueVersion;
  /** The plans that will be run, so that the connectors and drivers they need are there. */
  readonly plans?: readonly JobPlan[];
  /** An `s3://` or `https://` prefix, to the folder or file that is read instead. */
  readonly maps?: Readonly<Record<string, string>>;
  /** A JSON map of secret id to value. */
  readonly secretsFile?: string;
  readonly onProgress?: Progress;
}

/** One SparkSession over the tables of a state folder. It serves one request at a time, in the order they are made. */
export class LocalSpark {
  private hasWritten = false;

  static async start(options: LocalSparkOptions): Promise<LocalSpark> {
    const { onProgress } = options;
    const secrets = options.secretsFile ? readSecrets(options.secretsFile) : {};
    const mapped = Object.fromEntries(Object.entries(options.maps ?? {}).map(([from, to]) => [from, resolve(to)]));
    const state = openStateFolder(options.stateDir, options.glueVersion);
    const sources = options.plans?.map((plan) => plan.source);
    const provisioned = await provision({ glueVersion: state.glueVersion, sources, onProgress });

    const logFile = join(state.path, 'spark.log');
    onProgress?.(`Starting Spark as in Glue ${provisioned.engine.glueVersion}; its log is ${logFile}`);
    const scratch = mkdtempSync(join(state.path, 'tmp-'));
    const archive = new ClassArchive(provisioned);
    // Only a job that writes loads enough of Spark to be worth recording.
    const records = archive.isWanted && options.plans !== undefined;
    const sharing = records ? archive.recordOptions(scratch) : archive.useOptions();
    const env = { ...sparkEnvironment(provisioned, [`-Djava.io.tmpdir=${scratch}`, ...sharing]), TMPDIR: scratch };
    const spark = new SparkProcess(provisioned.python, scratch, env, logFile);
    try {
      await spark.request('start', {
        state_dir: state.path,
        log_file: logFile,
        jars: provisioned.jars,
        mapped,
        secrets,
      });
    } catch (error) {
      await spark.close();
      throw error;
    }
    const saveClasses = async () => {
      onProgress?.('Saving the loaded classes, so that Spark starts sooner next time');
      await spark.request('stop', {});
      await archive.keep(scratch);
    };
    return new LocalSpark(spark, records ? saveClasses : undefined);
  }

  private constructor(
    private readonly spark: SparkProcess,
    private readonly saveClasses?: () => Promise<void>,
  ) {}

  /**
   * Runs one contract and gives its row of `ctrl_ingestion_runs`, for a failed run too.
   *
   * @param ancestry any of `parent_run_id`, `run_group_id`, `master_job_id` and `master_run_id`
   */
  async runJob(plan: JobPlan, ancestry: Readonly<Record<string, string>> = {}, ticket?: Ticket): Promise<Row> {
    const run = await this.spark.request<Row>('run_job', { ...withLocalValues(plan), ancestry, ticket });
    this.hasWritten ||= run.status === 'SUCCESS';
    return run;
  }

  /** Makes a repair, or shows what it would do, and gives the run's row. */
  repair(plan: JobPlan, request: RepairRequest): Promise<Row> {
    return this.spark.request('run_job', { ...withLocalValues(plan), ancestry: {}, request });
  }

  /**
   * Has Spark resolve a contract on no rows.
   *
   * @param source undefined for a query, whose tables must exist
   * @param createsTable whether to leave an empty target for later checks
   */
  checkColumns(plan: JobPlan, source: readonly SparkColumn[] | undefined, createsTable: boolean): Promise<ColumnCheck> {
    return this.spark.request('check_columns', {
      ...withLocalValues(plan),
      source: source ?? null,
      creates_table: createsTable,
    });
  }

  /** The columns that a contract's reader finds in its source. */
  sourceColumns(plan: JobPlan): Promise<SparkColumn[]> {
    return this.spark.request('source_columns', withLocalValues(plan));
  }

  /** The same, with what the first rows show of each. */
  profileSource(plan: JobPlan): Promise<SampleProfile> {
    return this.spark.request('profile_source', withLocalValues(plan));
  }

  /** The tables of a schema in the database that a contract reads. */
  databaseSchema(plan: JobPlan, schema: string | undefined): Promise<DatabaseSchema> {
    return this.spark.request('database_schema', { ...withLocalValues(plan), schema: schema ?? null });
  }

  /** Null if there is no such table. */
  tableColumns(name: string): Promise<SparkColumn[] | null> {
    return this.spark.request('table_columns', { name });
  }

  /** Runs those steps of a shared job whose ids are chosen, and gives the end of each by its name. */
  async runShared(
    plan: SharedPlan,
    chosen: readonly string[],
    ancestry: Readonly<Record<string, string>>,
    tickets: Readonly<Record<string, Ticket>>,
  ): Promise<Record<string, SharedEnd>> {
    const parameters = { plan, chosen, ancestry, tickets, deploy_values: { [WAREHOUSE_VALUE]: LOCAL_WAREHOUSE } };
    const ends = await this.spark.request<Record<string, SharedEnd>>('run_shared', parameters);
    this.hasWritten ||= Object.values(ends).some(({ outcome }) => outcome.status === 'SUCCESS');
    return ends;
  }

  /** Where a job would read a source's address, or keep a table's or a state folder's. */
  locate(kind: 'source' | 'storage', uri: string): Promise<string> {
    return this.spark.request('locate', { kind, uri: uri.replace(deployValue(WAREHOUSE_VALUE), LOCAL_WAREHOUSE) });
  }

  /** The table's current metadata file; undefined if there is no such table. */
  async metadataLocation({ database, table }: TableName): Promise<string | undefined> {
    return (await this.spark.request<string | null>('metadata_location', { database, table })) ?? undefined;
  }

  /** The result of one Spark SQL statement, in which a table is `database.table` or `glue_catalog.database.table`. */
  select(sql: string): Promise<{ columns: string[]; rows: Row[] }> {
    return this.spark.request('query', { sql });
  }

  /** The rows of `select`. */
  async query(sql: string): Promise<Row[]> {
    return (await this.select(sql)).rows;
  }

  /** Runs a statement for its effect. */
  async execute(sql: string): Promise<void> {
    await this.select(sql);
  }

  async close(): Promise<void> {
    // The archive only saves time, so a failure to make it fails nothing.
    if (this.hasWritten) await this.saveClasses?.().catch(() => {});
    await this.spark.close();
  }
}
