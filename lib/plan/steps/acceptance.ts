import { dirname, resolve } from 'node:path';
import {
  type AcceptanceContract,
  LOAD_FINDINGS,
  type LoadedProject,
  type Located,
  ProjectFolder,
  suggestName,
} from '../../contract';
import { CATALOG, type TableName } from '../../job-plan';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import { type Report, reporter } from '../findings/report';
import { checkCredentials } from '../placeholders/credentials';
import type { AcceptancePlan, Finding } from '../project-plan';
import { athenaToSpark } from '../sql/athena-to-spark';
import { bindSql } from '../tables/bind-sql';
import type { ProjectTables } from '../tables/project-tables';
import { TableReads } from '../tables/table-reads';
import type { Draft, PlacedContract } from './draft';

const SQL_PATH = ['pending_count_sql'];
const LOG_PATH = ['on_violation_log_path'];
const MAX_ATHENA_QUERY_BYTES = 262_144;

/** Adds each acceptance contract to its step. `findings` gets those that name no step. */
export function planAcceptance(
  { acceptance: contracts, root }: Pick<LoadedProject, 'acceptance' | 'root'>,
  drafts: readonly Draft[],
  tables: ProjectTables,
  findings: Finding[],
): void {
  const byName = new Map(drafts.map((draft) => [draft.step.name, draft]));
  for (const contract of contracts) {
    const step = contract.value.task_key;
    const draft = byName.get(step);
    const report = reporter(draft?.findings ?? findings, contract);
    if (!draft) {
      report(
        PROJECT_FINDINGS.unknownStep,
        ['task_key'],
        `'${step}' is not a step.`,
        suggestName(step, [...byName.keys()]),
      );
    } else if (draft.acceptance) {
      const fix = 'Add the two counts in one query.';
      report(PROJECT_FINDINGS.acceptance, ['task_key'], `Step '${step}' has an acceptance contract already.`, fix);
    } else if (draft.placed) {
      draft.credentials.push(...checkCredentials(contract.value, report));
      checkProbe(contract.value, report);
      draft.acceptance = {
        ...planProbe(contract.value, draft.placed, tables, report),
        violationLogPath: violationLog(contract, root, report),
      };
    }
  }
}

function checkProbe(probe: AcceptanceContract, report: Report): void {
  const { zero_window: zeros, max_attempts: attempts } = probe;
  if (zeros > attempts) {
    const message = `${attempts} probes can't give ${zeros} zeros in a row.`;
    report(PROJECT_FINDINGS.acceptance, ['max_attempts'], message, `Allow at least ${zeros}.`);
  }
  if (Buffer.byteLength(probe.pending_count_sql) > MAX_ATHENA_QUERY_BYTES) {
    const message = `Athena takes queries of up to ${MAX_ATHENA_QUERY_BYTES} bytes.`;
    report(PROJECT_FINDINGS.acceptance, SQL_PATH, message, 'Shorten it.');
  }
  if (probe.cluster_id !== undefined) {
    report(LOAD_FINDINGS.ignored, ['cluster_id'], 'Probes run in Athena, which has no clusters.', 'Set it to null.');
  }
}

/** The path starts at the acceptance file's folder, which is outside the project only if the caller named that file. */
function violationLog(contract: Located<AcceptanceContract>, root: string, report: Report): string | undefined {
  const path = contract.value.on_violation_log_path;
  if (path === undefined) return undefined;
  if (/^[a-z][a-z0-9+]+:/i.test(path)) {
    const fix = 'Give a path within the project folder. The verdict is in the evidence either way.';
    report(LOAD_FINDINGS.ignored, LOG_PATH, 'The log can only be a local file.', fix);
    return undefined;
  }
  const base = resolve(dirname(contract.place([]).file));
  const file = resolve(base, path);
  if ([root, base].some((folder) => new ProjectFolder(folder).holdsOutput(file))) return file;
  const fix = "Give a path within it, such as 'logs/violation.json'.";
  report(LOAD_FINDINGS.outsideProject, LOG_PATH, 'The log would be written outside the project folder.', fix);
  return undefined;
}

function planProbe(
  probe: AcceptanceContract,
  { contract, placement, report: reportContract }: PlacedContract,
  tables: ProjectTables,
  report: Report,
): AcceptancePlan {
  const reads = new TableReads(contract, tables, placement.namePrefix, report);
  const sql = bindSql(probe.pending_count_sql, 'query', 'athena', SQL_PATH, reads);
  if (!sql.isParsed) reads.readStated(reportContract);

  const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;
  const athenaName = ({ database, table }: TableName, metadata: string): string =>
    `${quoted(database)}.${quoted(table + metadata)}`;
  return {
    description: probe.description,
    sql: sql.render(athenaName),
    sparkSql: athenaToSpark(sql.render((table, metadata) => `${CATALOG}.${athenaName(table, metadata)}`)),
    reads: reads.tables(),
    zeroWindow: probe.zero_window,
    sleepSeconds: probe.sleep_between_s,
    maxAttempts: probe.max_attempts,
  };
}
