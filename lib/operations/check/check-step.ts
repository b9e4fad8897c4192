import { createHash } from 'node:crypto';
import {
  type Listing,
  RECEIPT_FILE,
  RECEIPT_FORMAT,
  type Receipt,
  type SkipReason,
  type StepCheck,
  type TableMark,
  type Ticket,
} from '../../job-plan/check';
import { isCompaction, type Lake, readJson, type TableMetadata, tableMetadata } from './lake';

export interface CheckRequest {
  readonly check: StepCheck;
  /** A digest of the plan, the parameters and the runner. */
  readonly plan: string;
  /** Run the step whatever the check finds. It still gets a ticket, so that the next run can be skipped. */
  readonly force?: boolean;
  readonly now: Date;
}

export interface Verdict {
  readonly check: StepCheck;
  readonly ticket: Ticket;
  /** That of the last run, when the ticket says to skip. */
  readonly receipt?: Receipt;
  /** Why the check could not tell. */
  readonly doubt?: string;
}

/** A schedule's starts reach a step a little earlier or later each time, which must not cost it a whole period. */
const EARLY_SHARE = 0.05;
const MOST_SECONDS_EARLY = 1800;

const FILES_PER_PART = 2000;
const MOST_PARTS = 16;

export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

/** Says whether a step may be skipped. It never throws: whatever it can't find out is a reason to run. */
export async function checkStep(lake: Lake, { check, plan, force, now }: CheckRequest): Promise<Verdict> {
  const { inputs } = check;
  let ticket: Ticket = { plan, at: now.getTime(), tables: inputs?.tables ?? [] };
  if (!inputs && !check.atMostEverySeconds) return { check, ticket };
  let doubt: string | undefined;
  const doubting = (error: Error): undefined => {
    doubt = error.message;
  };
  const last = await readJson<Receipt>(lake, `${check.state}/${RECEIPT_FILE}`).catch(doubting);
  const current = last?.format === RECEIPT_FORMAT && !(last.until && last.until <= now.getTime());
  const comparable = !force && current && last.ticket?.plan === plan;
  const receipt = comparable && (await isAsLeft(lake, check, last).catch(doubting)) ? last : undefined;
  const skip = (reason: SkipReason): Verdict => ({ check, ticket: { ...ticket, skip: reason }, receipt });
  if (receipt && isTooSoon(check, receipt, now)) return skip('at_most_every');

  if (inputs?.files !== undefined) {
    const files = await listing(lake, inputs.files, last?.ticket?.files?.cuts ?? []).catch(doubting);
    if (!files) return { check, ticket, doubt };
    ticket = { ...ticket, files };
  }
  const idle = inputs && receipt && (await hasSameInputs(lake, ticket, receipt).catch(doubting));
  return idle ? skip('no_new_input') : { check, ticket, doubt };
}

/** A repair commits a new stage, and a rollback or another writer moves the table's snapshot. */
async function isAsLeft(lake: Lake, check: StepCheck, { target }: Receipt): Promise<boolean> {
  const metadata = await tableMetadata(lake, check.target);
  return (
    holdsSameRows(metadata, target) && metadata?.properties?.['contractforge.stage'] === (target?.stage ?? undefined)
  );
}

function isTooSoon({ atMostEverySeconds: seconds }: StepCheck, { ticket }: Receipt, now: Date): boolean {
  const elapsed = (now.getTime() - ticket.at) / 1000;
  return (
    seconds !== undefined && elapsed >= 0 && elapsed < seconds - Math.min(seconds * EARLY_SHARE, MOST_SECONDS_EARLY)
  );
}

async function hasSameInputs(lake: Lake, ticket: Ticket, receipt: Receipt): Promise<boolean> {
  if (!receipt.complete || ticket.files?.digest !== receipt.ticket.files?.digest) return false;
  const tables = await Promise.all(ticket.tables.map((table) => tableMetadata(lake, table)));
  // A name that a run could read, and that is no table, is a view over tables that the check doesn't know.
  return tables.every((metadata, at) => metadata && holdsSameRows(metadata, receipt.tables[at]));
}

/** Whether nothing but compaction has happened to the table's rows and columns since the mark was taken. */
function holdsSameRows(metadata: TableMetadata | undefined, mark: TableMark | null | undefined): boolean {
  if (!metadata || !mark) return !metadata && mark === null;
  if (metadata['table-uuid'] !== mark.uuid || metadata['current-schema-id'] !== mark.schema) return false;
  const snapshots = metadata.snapshots ?? [];
  // The run may have read a commit that has been rolled back since.
  if (snapshots.some((each) => (each['sequence-number'] ?? 0) > mark.sequence && !isCompaction(each))) return false;
  const byId = new Map(snapshots.map((each) => [each['snapshot-id'], each]));
  const marked = Number(mark.snapshot ?? -1);
  for (let id = metadata['current-snapshot-id'] ?? -1; id !== marked;) {
    const snapshot = byId.get(id);
    if (!isCompaction(snapshot)) return false;
    id = snapshot['parent-snapshot-id'] ?? -1;
  }
  return true;
}

/** Covers every file under the root, whether or not the source would select it. */
async function listing(lake: Lake, root: string, cuts: readonly string[]): Promise<Listing> {
  const files = await lake.list(root, cuts);
  const step = Math.max(FILES_PER_PART, Math.ceil(files.length / MOST_PARTS));
  return {
    digest: digestOf(files),
    count: files.length,
    cuts: files.filter((_, at) => at > 0 && at % step === 0).map(({ name }) => name),
  };
}
