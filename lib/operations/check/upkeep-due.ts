import { EVIDENCE_TABLES } from '../../evidence/tables';
import type { MaintenancePlan } from '../../job-plan';
import { LEFTOVER_DAYS, MIN_FILES, SNAPSHOT_DAYS, SNAPSHOTS_KEPT } from '../../job-plan/upkeep';
import { isCompaction, type Lake, type Snapshot, type TableMetadata, tableMetadata } from './lake';

const DAY = 86_400_000;

/** A week, less the time by which a daily start can come before that of the last run. */
const WEEK = 7 * DAY - DAY / 24;

const TABLES_AT_ONCE = 20;

/**
 * Why upkeep should run now, or undefined if it needn't. `since` is when it last began a run that succeeded.
 *
 * A target with enough new files or old snapshots to be worth a job gets one at once. Whatever else there is to tidy,
 * and all of the evidence, waits for a run a week.
 */
export async function upkeepDue(
  lake: Lake,
  plan: MaintenancePlan,
  since: Date,
  now: Date,
): Promise<string | undefined> {
  const weekly = now.getTime() - since.getTime() >= WEEK;
  const tables = plan.tables.filter(({ table }) => weekly || !Object.hasOwn(EVIDENCE_TABLES, table));
  const reasonFor = async (name: (typeof tables)[number]) => {
    const metadata = await tableMetadata(lake, name);
    if (!metadata) return [];
    const expired = expirable(metadata, plan, now);
    const needs = [
      newFiles(metadata, since) >= MIN_FILES && 'files to compact',
      expired >= (weekly ? 1 : SNAPSHOTS_KEPT) && 'snapshots to expire',
      // What a commit or a dead run leaves behind can be removed only once it is this old.
      weekly && metadata['last-updated-ms'] > since.getTime() - LEFTOVER_DAYS * DAY && 'recent changes',
    ];
    return needs.flatMap((need) => (need ? `${name.database}.${name.table} has ${need}` : []));
  };
  for (let at = 0; at < tables.length; at += TABLES_AT_ONCE) {
    const [reason] = (await Promise.all(tables.slice(at, at + TABLES_AT_ONCE).map(reasonFor))).flat();
    if (reason) return reason;
  }
  return undefined;
}

/** How many more files the table has than at its last upkeep. An overwrite adds none. */
function newFiles({ snapshots = [] }: TableMetadata, since: Date): number {
  const count = ({ summary = {} }: Snapshot, name: string) => Number(summary[name] ?? 0);
  const gained = (each: Snapshot) =>
    count(each, 'added-data-files') + count(each, 'added-delete-files') - count(each, 'deleted-data-files');
  const recent = snapshots.filter((each) => each['timestamp-ms'] > since.getTime() && !isCompaction(each));
  return recent.reduce((sum, each) => sum + gained(each), 0);
}

function expirable({ snapshots = [], properties = {} }: TableMetadata, plan: MaintenancePlan, now: Date): number {
  if (properties['gc.enabled']?.toLowerCase() === 'false') return 0;
  const age = Number(properties['history.expire.max-snapshot-age-ms'] ?? (plan.snapshotDays ?? SNAPSHOT_DAYS) * DAY);
  const kept = Number(properties['history.expire.min-snapshots-to-keep'] ?? SNAPSHOTS_KEPT);
  const old = snapshots.filter((each) => each['timestamp-ms'] < now.getTime() - age).length;
  return Math.min(old, snapshots.length - kept);
}
